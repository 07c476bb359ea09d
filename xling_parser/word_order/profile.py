"""A language's word order, as the share of each kind of dependent that comes before its head."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, read_chunks
from xling_parser.word_order.slots import SLOTS, count_sides, slot_table

FORMAT, VERSION = "xling-order-profile", 1
# Arcs imagined on each side before any are counted, which keeps a profile from little text near one half.
_PRIOR_ARCS = 2


@dataclass(frozen=True, eq=False)
class Profile:
    """`before` and `arcs` follow `SLOTS`. A share of 0.5 says nothing. `arcs` is only for the reader."""

    before: np.ndarray
    arcs: np.ndarray

    @classmethod
    def from_counts(cls, counts: np.ndarray) -> "Profile":
        """`counts` is as `count_sides` gives it."""
        arcs = counts.sum(axis=1)
        return cls((counts[:, 0] + _PRIOR_ARCS) / (arcs + 2 * _PRIOR_ARCS), arcs)

    @classmethod
    def from_trees(cls, blocks: Iterable[Block]) -> "Profile":
        counts = np.zeros((len(SLOTS), 2), np.int64)
        for block in blocks:
            slots = slot_table(block.deprels.values)[block.deprels.ids, block.upos]
            counts += count_sides(slots, block.positions < gold_heads(block))
        return cls.from_counts(counts)

    @property
    def leanings(self) -> np.ndarray:
        """What a network reads: from -1 for always after, through 0, to 1 for always before."""
        return (2 * self.before - 1).astype(np.float32)

    def distance(self, other: "Profile") -> float:
        """The mean difference between the shares."""
        return float(np.abs(self.before - other.before).mean())

    def to_json(self) -> str:
        """One relation on each line, for editing."""
        rows = ",\n".join(
            f'    "{slot}": {{"before": {before:.3f}, "arcs": {arcs}}}'
            for slot, before, arcs in zip(SLOTS, self.before, self.arcs, strict=True)
        )
        return f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "relations": {{\n{rows}\n  }}\n}}\n'

    @classmethod
    def load(cls, path: StrPath) -> "Profile":
        """Read a profile. A relation that it leaves out gets 0.5."""

        def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
            keys = [key for key, _ in pairs]
            if repeated := [key for key in keys if keys.count(key) > 1]:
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
        if not isinstance(document.get("relations"), dict):
            raise InputError(path, None, 'expected an object under "relations"')
        before, arcs = np.full(len(SLOTS), 0.5), np.zeros(len(SLOTS), np.int64)
        for slot, entry in document["relations"].items():
            if slot not in SLOTS:
                raise InputError(path, None, f"{slot!r} is not one of the relations {', '.join(SLOTS)}")
            share, count = (
                (entry.get("before"), entry.get("arcs", 0)) if isinstance(entry, dict) else (None, 0)
            )
            if not isinstance(share, int | float) or not 0 <= share <= 1 or type(count) is not int:
                cause = (
                    f'{slot!r} is {json.dumps(entry)}; expected a share from 0 to 1, as in {{"before": 0.9}}'
                )
                raise InputError(path, None, cause)
            before[SLOTS.index(slot)], arcs[SLOTS.index(slot)] = share, min(max(count, 0), 2**62)
        return cls(before, arcs)


def nearest_languages(profile: Profile) -> list[tuple[str, float]]:
    """The languages whose profiles ship with the package, each with its distance, the nearest first."""
    header, *rows = Path(__file__).with_name("languages.tsv").read_text("utf-8").splitlines()
    columns = [header.split("\t").index(slot) for slot in SLOTS]
    distances = {
        cells[0]: profile.distance(Profile(np.array([float(cells[i]) for i in columns]), profile.arcs))
        for cells in (row.split("\t") for row in rows)
    }
    return sorted(distances.items(), key=lambda item: item[1])
