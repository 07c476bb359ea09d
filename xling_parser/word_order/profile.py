"""A language's word order, as the share of each kind of dependent that comes before its head."""

import csv
import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
        document = _read_document(path)
        before, arcs, rates = np.full(len(SLOTS), 0.5), np.zeros(len(SLOTS), np.int64), dict(USUAL_RATES)
        for slot, entry in _section(path, document, "relations", SLOTS).items():
            fields = entry if isinstance(entry, dict) else {}
            share, count = fields.get("before"), fields.get("arcs", 0)
            if not (_is_within(share, 1) and _is_within(count, 1e18)):
                cause = (
                    f'{slot!r} is {json.dumps(entry)}; expected a share from 0 to 1, as in {{"before": 0.9}}'
                )
                raise InputError(path, None, cause)
            before[SLOTS.index(slot)], arcs[SLOTS.index(slot)] = share, count
        for tag, rate in _section(path, document, "function_words", USUAL_RATES).items():
            if not _is_within(rate, 1e18):
                raise InputError(path, None, f"{tag!r} is {json.dumps(rate)}; expected a rate such as 0.2")
            rates[tag] = rate
        return cls(before, arcs, np.array(list(rates.values())))


def _is_within(value: object, highest: float) -> bool:
    return isinstance(value, int | float) and 0 <= value <= highest


def _read_document(path: StrPath) -> dict[str, Any]:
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
    return _section(
        path, {"the top": document}, "the top", ("format", "version", "relations", "function_words")
    )


def _section(path: StrPath, document: dict[str, Any], name: str, keys: Collection[str]) -> dict[str, Any]:
    section = document.get(name, {})
    if not isinstance(section, dict):
        raise InputError(path, None, f"expected an object under {name!r}")
    if unknown := [key for key in section if key not in keys]:
        raise InputError(path, None, f"{unknown[0]!r} is not one of {', '.join(keys)}")
    return section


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
