"""A language's word order, as the share of each kind of dependent that comes before its head."""

import csv
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, read_chunks
from xling_parser.treebank.tags import ROOT_TAG
from xling_parser.word_order.function_words import USUAL_RATES, function_word_rates, scaled_rates
from xling_parser.word_order.slots import SLOTS, count_sides

FORMAT, VERSION = "xling-order-profile", 1
# Arcs imagined on each side before any are counted, which keeps a profile from little text near one half.
_PRIOR_ARCS = 2
PROFILE_SIZE = len(SLOTS) + len(USUAL_RATES)
_EXPECTED = (
    f'a relation is one of {", ".join(SLOTS)}, with a share from 0 to 1, as in "obj": {{"before": 0.9}}; '
    f'a function word is one of {", ".join(USUAL_RATES)}, with a rate, as in "ADP": 0.2'
)


class _Relation(msgspec.Struct):
    before: Annotated[float, msgspec.Meta(ge=0, le=1)]
    arcs: Annotated[int, msgspec.Meta(ge=0, le=10**18)] = 0


_Rate = Annotated[float, msgspec.Meta(ge=0, le=1e18)]
# Structs, not dicts, so that a message names the relation or tag that is wrong.
_Relations: Any = msgspec.defstruct(
    "_Relations",
    [
        (f"slot_{at}", _Relation, msgspec.field(default_factory=lambda: _Relation(0.5), name=slot))
        for at, slot in enumerate(SLOTS)
    ],
    forbid_unknown_fields=True,
)
_Rates: Any = msgspec.defstruct(
    "_Rates", [(tag, _Rate, rate) for tag, rate in USUAL_RATES.items()], forbid_unknown_fields=True
)


class _ProfileFile(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    relations: _Relations = msgspec.field(default_factory=_Relations)
    function_words: _Rates = msgspec.field(default_factory=_Rates)


def shares_before(sides: np.ndarray) -> np.ndarray:
    """`sides` is as `count_sides` gives it."""
    return np.asarray((sides[:, 0] + _PRIOR_ARCS) / (sides.sum(axis=1) + 2 * _PRIOR_ARCS))


def profile_vector(before: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """What a network reads of profiles: from -1 to 1, where 0 says nothing. Shape: (..., PROFILE_SIZE)"""
    return np.concatenate([2 * before - 1, scaled_rates(rates)], axis=-1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Profile:
    """
    `before` and `arcs` follow `SLOTS`, and `rates` follows `USUAL_RATES`.

    A share of 0.5 says nothing. Parsing does not read `arcs`.
    """

    before: np.ndarray
    arcs: np.ndarray
    rates: np.ndarray

    @classmethod
    def from_counts(cls, sides: np.ndarray, tag_counts: np.ndarray) -> "Profile":
        return cls(shares_before(sides), sides.sum(axis=1), function_word_rates(tag_counts))

    @classmethod
    def from_trees(cls, blocks: Iterable[Block]) -> "Profile":
        sides, tag_counts = np.zeros((len(SLOTS), 2), np.int64), np.zeros(ROOT_TAG, np.int64)
        for block in blocks:
            sides += count_sides(block.upos, gold_heads(block), block.deprels, np.diff(block.offsets))
            tag_counts += np.bincount(block.upos, minlength=ROOT_TAG)
        return cls.from_counts(sides, tag_counts)

    @property
    def vector(self) -> np.ndarray:
        return profile_vector(self.before, self.rates)

    def to_json(self) -> str:
        """One relation on each line, for editing."""
        rows = ",\n".join(
            f'    "{slot}": {{"before": {before:.3f}, "arcs": {arcs}}}'
            for slot, before, arcs in zip(SLOTS, self.before, self.arcs, strict=True)
        )
        rates = json.dumps(dict(zip(USUAL_RATES, self.rates.round(3).tolist(), strict=True)))
        header = f'  "format": "{FORMAT}",\n  "version": {VERSION}'
        return f'{{\n{header},\n  "relations": {{\n{rows}\n  }},\n  "function_words": {rates}\n}}\n'

    @classmethod
    def load(cls, path: StrPath) -> "Profile":
        """Read a profile. What it leaves out gets the value that says nothing."""
        try:
            stored = msgspec.convert(_read_document(path), _ProfileFile, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(path, None, f"{error}; {_EXPECTED}") from None
        relations = msgspec.structs.astuple(stored.relations)
        return cls(
            np.array([relation.before for relation in relations]),
            np.array([relation.arcs for relation in relations]),
            np.array(msgspec.structs.astuple(stored.function_words)),
        )


def _read_document(path: StrPath) -> dict[str, Any]:
    """Read with `json`, which can give a fault's line and notice a repeated key: people edit these files."""

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            raise InputError(path, None, f"{repeated[0]!r} is given twice")
        return dict(pairs)

    try:
        document = json.loads(b"".join(read_chunks(path)), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(path, error.lineno, f"this is not valid JSON: {error.msg}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(path, None, f'this is not a word-order profile: it lacks "format": "{FORMAT}"')
    if document.get("version") != VERSION:
        cause = f"the profile has version {document.get('version')!r}, but this program reads {VERSION}"
        raise InputError(path, None, f"{cause}; if it is newer, upgrade xling_parser")
    return document


def nearest_languages(profile: Profile) -> list[tuple[str, float]]:
    """The languages that ship with the package, nearest first, each with its shares' mean distance."""
    lines = Path(__file__).with_name("languages.tsv").read_text("utf-8").splitlines()
    # Make each language as cautious as the profile is. A share that was set by hand counts in full.
    weights = np.where(profile.arcs, profile.arcs / (profile.arcs + 2 * _PRIOR_ARCS), profile.before != 0.5)
    distances = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        expected = 0.5 + weights * (np.array([float(row[slot]) for slot in SLOTS]) - 0.5)
        distances[row["language"]] = float(np.abs(profile.before - expected).sum() / (weights.sum() or 1))
    return sorted(distances.items(), key=lambda item: item[1])
