"""A cell's result: counts of words and of right answers, with none of a treebank's text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from xling_parser.scoring.attachment import is_scored_by_paper, word_outcomes
from xling_parser.study.corpora import Treebank
from xling_parser.study.plan import Cell
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import read_pieces, write_whole
from xling_parser.word_order.distance import arc_types, count_directions

FORMAT, VERSION = "xling-study-result", 1
LONGEST_ARC = 10
_ADVICE = "delete the file to run the cell again"

Count = Annotated[int, Meta(ge=0)]
# Scored words, right heads, and right heads with right labels.
Outcomes = Annotated[list[Count], Meta(min_length=3, max_length=3)]
Record = TypeVar("Record")


class Counts(Struct, frozen=True):
    """One test file."""

    language: str
    is_substitute: bool
    fingerprint: str
    directions: list[list[Count]]  # as `count_directions` gives them
    sentences: tuple[list[Count], list[Count], list[Count]]  # (outcome, sentence)
    types: dict[str, tuple[Outcomes, Outcomes]]  # dependents before their head, and after it
    lengths: list[Outcomes]  # by dependent minus head, clipped to LONGEST_ARC; roots at 0

    def __post_init__(self) -> None:
        if (
            np.shape(self.directions) != count_directions([]).shape
            or len(self.lengths) != 2 * LONGEST_ARC + 1
        ):
            raise ValueError("`directions` or `lengths` has the wrong size")
        if len(set(map(len, self.sentences))) > 1:
            raise ValueError("the rows of `sentences` differ in length")


class Training(Struct):
    """What a model was trained from, and what it cost. An attempt that was killed outright adds no time."""

    # Fingerprints.
    config: str
    data: str
    attempts: int = 0
    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    threads: int = 0
    device: str = ""
    is_finished: bool = False


class _Heading(Struct, frozen=True):
    """What every version of the format has."""

    format: str
    version: int
    cell: str


class Result(Struct, frozen=True):
    training: Training
    treebanks: dict[str, Counts]


def count_outcomes(treebank: Treebank, pairs: Iterable[tuple[Block, Block]]) -> Counts:
    """`pairs` holds the treebank's test file as given and as parsed."""
    sentences, lengths = [np.zeros((0, 3), np.int64)], np.zeros((2 * LONGEST_ARC + 1, 3), np.int64)
    types: dict[str, np.ndarray] = {}
    for gold, parsed in pairs:
        outcomes = word_outcomes(gold, parsed.heads, parsed.deprels) * is_scored_by_paper(gold)[:, None]
        sentences.append(np.add.reduceat(outcomes, gold.offsets[:-1]))
        signed = np.where(gold.heads, gold.positions - gold.heads, 0)
        np.add.at(lengths, signed.clip(-LONGEST_ARC, LONGEST_ARC) + LONGEST_ARC, outcomes)
        ids, names = arc_types(gold)
        by_type = np.zeros((len(names), 2, 3), np.int64)
        np.add.at(by_type, (ids, (signed >= 0).astype(np.int64)), outcomes)
        for name, counts in zip(names, by_type, strict=True):
            types[name] = types.get(name, 0) + counts
    if not lengths.any():
        raise InputError(treebank.splits["test"].path, None, "there are no words to score")
    return Counts(
        language=treebank.language,
        is_substitute=treebank.is_substitute,
        fingerprint=treebank.splits["test"].fingerprint,
        directions=treebank.directions.tolist(),
        sentences=tuple(np.concatenate(sentences).T.tolist()),
        types={name: tuple(counts.tolist()) for name, counts in sorted(types.items()) if counts.any()},
        lengths=lengths.tolist(),
    )


def _path(folder: Path, cell: Cell) -> Path:
    return folder / f"{cell.name}.json.xz"


def save_result(folder: Path, cell: Cell, result: Result) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    document = msgspec.structs.asdict(_Heading(FORMAT, VERSION, cell.name)) | msgspec.structs.asdict(result)
    with write_whole(_path(folder, cell)) as file:
        file.write(msgspec.json.encode(document))


def load_result(folder: Path, cell: Cell) -> Result | None:
    path = _path(folder, cell)
    if not path.exists():
        return None
    text = b"".join(read_pieces(path))
    heading = _decode(path, text, _Heading)
    if (heading.format, heading.cell) != (FORMAT, cell.name):
        raise InputError(path, None, f"this is not a result of {cell.name}; {_ADVICE}")
    if heading.version != VERSION:
        cause = f"the result has version {heading.version}, but this program reads {VERSION}"
        raise InputError(path, None, f"{cause}; upgrade xling_parser")
    return _decode(path, text, Result)


def save_training(path: Path, training: Training) -> None:
    """The record of a cell that has been started, which is kept beside its folder."""
    with write_whole(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(training)))


def load_training(path: Path) -> Training | None:
    return _decode(path, b"".join(read_pieces(path)), Training) if path.exists() else None


def _decode(path: Path, text: bytes, record: type[Record]) -> Record:
    try:
        return msgspec.json.decode(text, type=record)
    except msgspec.DecodeError as error:
        raise InputError(path, None, f"the file is damaged: {error}; {_ADVICE}") from None
