"""Finding treebanks in folders that are laid out as a UD release is."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from xling_parser.study.plan import Collection
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import read_chunks
from xling_parser.word_order.distance import count_directions, nearest_sources

_FILE_NAME = re.compile(r"([a-z]+)_\w+-ud-(train|dev|test)\.conllu(\.xz|\.gz)?")


@dataclass(frozen=True)
class Split:
    path: Path

    @cached_property
    def fingerprint(self) -> str:
        """Of the text, wherever it lies and however it is compressed."""
        digest = hashlib.sha256()
        for chunk in read_chunks(self.path):
            digest.update(chunk)
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Treebank:
    name: str
    language: str
    splits: dict[str, Split]
    is_substitute: bool

    @cached_property
    def directions(self) -> np.ndarray:
        """From dev and test, so that a copy without the train file, which is large, gives the same."""
        names = self.splits.keys() - {"train"} or {"train"}
        return count_directions(block for name in names for block in read_conllu(self.splits[name].path))


def treebanks_in(folders: Iterable[Path], *, is_substitute: bool = False) -> Iterator[Treebank]:
    """The `UD_*` treebanks in each folder. A folder that is not there holds none."""
    for treebank in (path for folder in folders for path in sorted(folder.glob("UD_*"))):
        found = {
            match: path for path in sorted(treebank.glob("*")) if (match := _FILE_NAME.fullmatch(path.name))
        }
        if found:
            splits = {match[2]: Split(path) for match, path in found.items()}
            yield Treebank(treebank.name, next(iter(found))[1], splits, is_substitute)


def find_treebanks(collection: Collection, root: Path) -> list[Treebank]:
    """Each named treebank from the first folder that has it, and substitutes for languages with none."""
    wanted = {name for names in collection.languages.values() for name in names}
    found: dict[str, Treebank] = {}
    for treebank in treebanks_in(root / folder for folder in collection.folders):
        if not wanted or treebank.name in wanted:
            found.setdefault(treebank.name, treebank)
    present = {treebank.language for treebank in found.values()}
    for treebank in treebanks_in((root / folder for folder in collection.substitutes), is_substitute=True):
        if treebank.language not in present and (not wanted or treebank.language in collection.languages):
            found.setdefault(treebank.name, treebank)
    return list(found.values())


def missing_treebanks(collection: Collection, present: Iterable[str]) -> list[str]:
    return sorted({name for names in collection.languages.values() for name in names} - set(present))


def training_splits(treebanks: list[Treebank]) -> tuple[list[Split], list[Split]]:
    """Their train and dev files. Where there is no train file, dev stands in and nothing validates."""
    train, dev = ([one.splits[name] for one in treebanks if name in one.splits] for name in ("train", "dev"))
    return (train, dev) if train else (dev, [])


def rank_sources(target: Path, folders: list[Path]) -> list[tuple[str, float]]:
    """The treebanks in `folders`, each with its distance to the trees in `target`, the nearest first."""
    counts = count_directions(read_conllu(target))
    if not counts.any():
        raise InputError(target, None, "there are no sentences")
    sources = {treebank.name: treebank.directions for treebank in treebanks_in(folders)}
    if not sources:
        raise InputError(
            folders[0], None, "expected treebanks here, such as UD_English-EWT/en_ewt-ud-dev.conllu"
        )
    return nearest_sources(counts, sources)
