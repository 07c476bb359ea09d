"""A cell's result: counts of words and of right answers, with none of a treebank's text."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from xling_parser.scoring.attachment import is_scored_by_paper, word_outcomes
from xling_parser.study.corpora import Treebank
from xling_parser.study.plan import Cell
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import read_chunks, write_whole
from xling_parser.word_order.distance import arc_types

FORMAT, VERSION = "xling-study-result", 1
LONGEST_ARC = 10


class Counts(TypedDict):
    """One test file. An outcome is three counts: scored words, right heads, and right heads with labels."""

    language: str
    is_substitute: bool
    fingerprint: str
    directions: list[list[int]]  # as `count_directions` gives them
    sentences: list[list[int]]  # (outcome, sentence)
    types: dict[str, list[list[int]]]  # (side, outcome), dependents before their head first
    lengths: list[list[int]]  # (length, outcome) by dependent minus head, clipped to LONGEST_ARC; roots at 0


class Training(TypedDict):
    """What a model was trained from, and what it cost. An attempt that was killed outright adds no time."""

    config: str
    data: str
    attempts: int
    wall_seconds: float
    cpu_seconds: float
    threads: int
    device: str
    is_finished: bool


class Result(NamedTuple):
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
        sentences=np.concatenate(sentences).T.tolist(),
        types={name: counts.tolist() for name, counts in sorted(types.items()) if counts.any()},
        lengths=lengths.tolist(),
    )


def _path(folder: Path, cell: Cell) -> Path:
    return folder / f"{cell.name}.json.xz"


def save_result(folder: Path, cell: Cell, result: Result) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    document = {"format": FORMAT, "version": VERSION, "cell": cell.name, **result._asdict()}
    with write_whole(_path(folder, cell)) as file:
        file.write(json.dumps(document, separators=(",", ":")).encode())


def load_result(folder: Path, cell: Cell) -> Result | None:
    path = _path(folder, cell)
    if not path.exists():
        return None
    try:
        document = json.loads(b"".join(read_chunks(path)))
        if (document["format"], document["version"], document["cell"]) == (FORMAT, VERSION, cell.name):
            return Result(document["training"], document["treebanks"])
    except (json.JSONDecodeError, KeyError, TypeError):
        pass
    cause = f"this is not a result of {cell.name} in version {VERSION} of the format"
    raise InputError(path, None, f"{cause}; upgrade xling_parser, or delete the file to run the cell again")
