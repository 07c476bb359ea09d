"""The values that a column can take, and scores for those that are open to each word."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.keys import MISSING, inner_loop, starts_of
from xling_parser.treebank.columns import Column


class Layout(NamedTuple):
    """An `Inventory` as arrays. A candidate is a value as one group has it."""

    group_starts: np.ndarray  # (group + 1,) each group's first candidate
    values: np.ndarray  # (candidate,)
    part_starts: np.ndarray  # (candidate + 1,) where each candidate's parts start in `parts`
    parts: np.ndarray
    part_count: int


class Inventory(msgspec.Struct, frozen=True, dict=True):
    """
    A word chooses among the values seen with its group, which is its tag or its main relation.

    Values share parts, so that `Case=Gen|Number=Plur` gains from what is learnt of `Case=Gen|Number=Sing`.
    Each value is a part too: part `i` is value `i`, and the shared parts follow.
    """

    values: list[str]
    shared_parts: list[str]
    parts_of_values: list[list[int]]  # places in `shared_parts`
    groups: dict[str, list[int]]  # places in `values`

    @classmethod
    def of(cls, seen: Iterable[tuple[str, str]], split: Callable[[str], list[str]]) -> "Inventory":
        """`seen` has pairs of a group and a value. The earlier value wins a tie."""
        values: dict[str, int] = {}
        groups: dict[str, list[int]] = {}
        for group, value in dict.fromkeys(seen):
            groups.setdefault(group, []).append(values.setdefault(value, len(values)))
        shared = sorted({part for value in values for part in split(value)})
        places = {part: place for place, part in enumerate(shared)}
        return cls(list(values), shared, [[places[part] for part in split(v)] for v in values], groups)

    def pairs(self) -> list[tuple[str, str]]:
        return [(group, self.values[value]) for group, values in self.groups.items() for value in values]

    @cached_property
    def layout(self) -> Layout:
        values = [value for group in self.groups.values() for value in group]
        first_shared = len(self.values)
        parts = [[value, *(first_shared + part for part in self.parts_of_values[value])] for value in values]
        return Layout(
            # One more group, with no candidates, is for the words whose group was never seen.
            starts_of([*map(len, self.groups.values()), 0]),
            np.array(values, np.int64),
            starts_of([len(some) for some in parts]).astype(np.uint32),
            np.array([part for some in parts for part in some], np.uint32),
            first_shared + len(self.shared_parts),
        )

    def group_ids(self, groups: Column) -> np.ndarray:
        places = {group: place for place, group in enumerate(self.groups)}
        return groups.to_numbers(lambda group: places.get(group, len(places)))

    def places_of_parts(self, smaller: "Inventory") -> np.ndarray:
        """The number here of each part of an inventory that this one includes."""
        values = {value: place for place, value in enumerate(self.values)}
        shared = {part: place for place, part in enumerate(self.shared_parts, len(values))}
        return np.array([*map(values.get, smaller.values), *map(shared.get, smaller.shared_parts)], np.int64)

    def frequent_parts(self, candidates: np.ndarray, fewest: int) -> np.ndarray:
        """The shared parts that at least `fewest` of `candidates` have."""
        layout = self.layout
        uses = np.repeat(np.bincount(candidates, minlength=len(layout.values)), np.diff(layout.part_starts))
        parts = np.flatnonzero(np.bincount(layout.parts, uses) >= fewest)
        return parts[parts >= len(self.values)]


class Scores(NamedTuple):
    """The scores of each word's candidates, one word after another."""

    groups: np.ndarray  # (word,)
    starts: np.ndarray  # (word + 1,)
    scores: np.ndarray

    @classmethod
    def zeros(cls, layout: Layout, groups: np.ndarray) -> "Scores":
        starts = starts_of(np.diff(layout.group_starts)[groups])
        return cls(groups, starts, np.zeros(starts[-1], np.float32))

    def undecided(self) -> np.ndarray:
        """The words that have more than one candidate."""
        return np.flatnonzero(np.diff(self.starts) > 1)


@compiled(nogil=True, inline="always")
def sum_of_parts(layout: Layout, candidate: int, part_scores: np.ndarray) -> np.float32:
    total = np.float32(0)
    for at in range(layout.part_starts[candidate], layout.part_starts[candidate + 1]):
        total += part_scores[layout.parts[at]]
    return total


@compiled(nogil=True, inline="always")
def softmax(scores: np.ndarray, count: int) -> None:
    """Turn the first `count` scores into probabilities. Those that are negligible become 0."""
    best, total = scores[0], np.float32(0)
    for place in range(count):
        best = max(best, scores[place])
    for place in range(count):
        scores[place] = np.exp(scores[place] - best) if scores[place] > best - 8 else 0
        total += scores[place]
    for place in range(count):
        scores[place] /= total


@inner_loop
def loss_gradient(
    layout: Layout, group: int, gold: int, part_scores: np.ndarray, scratch: np.ndarray, gradient: np.ndarray
) -> float:
    """Fill `gradient` (part,) for the cross-entropy of the candidate `gold`, and return its probability."""
    first = layout.group_starts[group]
    count = layout.group_starts[group + 1] - first
    for place in range(count):
        scratch[place] = sum_of_parts(layout, first + place, part_scores)
    softmax(scratch, count)
    probability = scratch[gold - first]
    scratch[gold - first] -= 1
    gradient[:] = 0
    for place in range(count):
        if scratch[place]:
            for at in range(layout.part_starts[first + place], layout.part_starts[first + place + 1]):
                gradient[layout.parts[at]] += scratch[place]
    return probability


@compiled(nogil=True)
def best_values(layout: Layout, scores: Scores) -> np.ndarray:
    """Each word's best value, or `MISSING` if it has no candidate."""
    values = np.full(len(scores.groups), MISSING, np.int64)
    for word in range(len(values)):
        start, stop = scores.starts[word], scores.starts[word + 1]
        if stop > start:
            best = start
            for at in range(start + 1, stop):
                if scores.scores[at] > scores.scores[best]:
                    best = at
            values[word] = layout.values[layout.group_starts[scores.groups[word]] + best - start]
    return values
