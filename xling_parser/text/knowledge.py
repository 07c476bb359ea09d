"""What a splitter knows of one language: how it is applied to a text, and how it is stored."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from xling_parser.text import ends
from xling_parser.text.boundaries import Boundaries
from xling_parser.text.characters import Characters
from xling_parser.text.conventions import Conventions
from xling_parser.text.cuts import cut_tokens
from xling_parser.text.hashing import Spans, Table
from xling_parser.text.multiwords import Expansions, Rewrite, Rewrites, Rules, expand
from xling_parser.text.vocabulary import Vocabulary
from xling_parser.treebank.errors import InputError

VERSION = 1
# Values are stored as whole numbers of these steps to the unit.
_STEPS = 64


class SplitText(NamedTuple):
    tokens: Spans
    is_end: np.ndarray  # (token,) whether it ends a sentence
    expansions: Expansions


class Weights(NamedTuple):
    """The weights of each decision."""

    cuts: Table = Table()
    ends: Table = Table()
    pauses: Table = Table()
    stops: Table = Table()
    spaces: Table = Table()
    multiwords: Table = Table()


class _Header(msgspec.Struct):
    version: int
    conventions: Conventions = Conventions()
    rewrites: tuple[list[Rewrite], list[Rewrite], list[Rewrite]] = ([], [], [])
    common_letters: str = ""


@dataclass(frozen=True)
class Knowledge:
    weights: Weights = Weights()
    conventions: Conventions = Conventions()
    rules: Rules = Rules()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    habits: Table = field(default_factory=Table)  # see `Boundaries.habits`

    def split(self, text: Characters) -> SplitText:
        """The text must hold something besides spacing."""
        weights, conventions = self.weights, self.conventions
        tokens = cut_tokens(text, weights.cuts, self.vocabulary, conventions)
        kept = ends.without_footnotes(text, tokens)
        boundaries = Boundaries(text, tokens.at(kept), self.vocabulary, self.habits)
        is_end = ends.find_ends(boundaries, weights.ends)
        ends.add_pauses(boundaries, is_end, weights.pauses, conventions.sentence_length)
        stops = ends.find_stop_joins(boundaries, is_end, weights.stops)
        spaces = ends.find_space_joins(boundaries, is_end, weights.spaces, conventions.joins_letters)
        # A sentence keeps the footnotes that follow its last token.
        is_last = np.zeros(len(tokens.starts), bool)
        is_last[np.append(kept[1:], len(is_last))[is_end] - 1] = True
        tokens, is_last = ends.join(tokens, is_last, kept[np.concatenate([stops, spaces])])
        return SplitText(
            tokens, is_last, expand(text, tokens, weights.multiwords, self.rules, self.vocabulary)
        )

    def plus_weights(self, other: "Knowledge", times: float = 1) -> "Knowledge":
        pairs = zip(self.weights, other.weights, strict=True)
        return replace(self, weights=Weights(*(own.plus(added, times) for own, added in pairs)))

    def to_bytes(self) -> bytes:
        """A NumPy archive with each table's keys and values, and the rest as JSON in `header`."""
        rules = self.rules
        rewrites = (rules.wholes.all, rules.prefixes.all, rules.suffixes.all)
        header = msgspec.json.encode(_Header(VERSION, self.conventions, rewrites, rules.common_letters))
        arrays: dict[str, Any] = {"header": np.frombuffer(header, np.uint8)}
        for name, table in {**self.weights._asdict(), "habits": self.habits}.items():
            table = table.compact()
            steps = np.rint(table.values * _STEPS).astype(np.int32)
            arrays[f"{name}.keys"] = _pack(np.diff(table.keys, prepend=np.uint32(0)))
            arrays[f"{name}.values"] = _pack(abs(steps) * 2 + (steps < 0))
        # The vocabulary's tables share their keys.
        tables = [getattr(self.vocabulary, part.name).compact() for part in fields(Vocabulary)]
        keys = np.unique(np.concatenate([table.keys for table in tables]))
        values = [np.minimum(table[keys.astype(np.uint64)], 255) for table in tables]
        arrays["words.keys"] = _pack(np.diff(keys, prepend=np.uint32(0)))
        arrays["words.values"] = np.stack(values).astype(np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()

    @staticmethod
    def from_bytes(data: bytes, name: str) -> "Knowledge":
        try:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(data)))
            version = msgspec.json.decode(arrays["header"].tobytes())["version"]
        except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, KeyError) as error:
            raise InputError(name, None, f"it is damaged: {error}") from None
        if version > VERSION:
            raise InputError(name, None, f"it has version {version}; upgrade xling_parser to read it")
        header = msgspec.json.decode(arrays["header"].tobytes(), type=_Header)

        def table(part: str) -> Table:
            steps = _unpack(arrays[f"{part}.values"])
            values = (steps // 2) * np.where(steps % 2, -1, 1) / _STEPS
            return Table(np.cumsum(_unpack(arrays[f"{part}.keys"])), values)

        keys = np.cumsum(_unpack(arrays["words.keys"]))
        vocabulary = Vocabulary(*(Table(keys[row > 0], row[row > 0]) for row in arrays["words.values"]))
        wholes, prefixes, suffixes = map(Rewrites, header.rewrites)
        rules = Rules(wholes, prefixes, suffixes, header.common_letters)
        weights = Weights(*map(table, Weights._fields))
        return Knowledge(weights, header.conventions, rules, vocabulary, table("habits"))


def _pack(numbers: np.ndarray) -> np.ndarray:
    """Shape: (byte of a number, number). The high bytes of small numbers then compress to nothing."""
    return numbers.astype("<u4").view(np.uint8).reshape(-1, 4).T.copy()


def _unpack(packed: np.ndarray) -> np.ndarray:
    return packed.T.flatten().view("<u4")
