"""A sparse linear model from a word's features to the parts of its value."""

from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.choices import Layout, Scores, loss_gradient, sum_of_parts
from xling_parser.morphology.keys import KeyTable, find_all, inner_loop, starts_of
from xling_parser.morphology.words import NO_FEATURE

# Each round's epochs, and the importance that a weight needs to outlast the round.
_ROUNDS = ((3, 0.36), (4, 0.3))
_LEARNING_RATE = 0.15
# Features are hidden at random, so that none is relied on: a head or a neighbour's tag may be wrong.
_DROPOUT = 0.3
_DAMPING = 0.1
_STEP = 1 / 16
_SURE = 0.99


class Rows(NamedTuple):
    """Feature `i` has the weights from `starts[i]` up to `starts[i + 1]`, each for one part."""

    starts: np.ndarray
    parts: np.ndarray
    weights: np.ndarray


class Weights(msgspec.Struct, frozen=True, dict=True):
    """Only a feature and a part that were seen together have a weight."""

    key_gaps: np.ndarray  # (feature,) the differences between sorted keys, which compress better
    sizes: np.ndarray  # (feature,)
    parts: np.ndarray  # (weight,)
    steps: np.ndarray  # (weight,) int8

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(np.cumsum(self.key_gaps, dtype=np.uint32))

    @cached_property
    def _rows(self) -> Rows:
        weights = self.steps.astype(np.float32) * np.float32(_STEP)
        return Rows(starts_of(self.sizes).astype(np.uint32), self.parts.astype(np.uint32), weights)

    def add_scores(self, layout: Layout, features: np.ndarray, words: np.ndarray, scores: Scores) -> None:
        """`features` has a row for each of `words`."""
        places = find_all(self._table, features)
        _add_scores(layout, self._rows, places, words, scores, np.empty(layout.part_count, np.float32))

    def entries(self, new_parts: np.ndarray) -> "Entries":
        """The weights, for an inventory in which part `i` is numbered `new_parts[i]`."""
        return Entries(
            _codes(np.repeat(self._table.keys[: len(self.sizes)], self.sizes), new_parts[self.parts]),
            self._rows.weights,
        )


class Entries(NamedTuple):
    codes: np.ndarray  # a feature's key in the high half, a part in the low half
    weights: np.ndarray


def _codes(keys: np.ndarray, parts: np.ndarray) -> np.ndarray:
    return keys.astype(np.uint64) << np.uint64(32) | parts.astype(np.uint64)


def _without_repeats(codes: np.ndarray) -> np.ndarray:
    """Sorted. For millions of integers this is several times faster than `np.unique`."""
    codes = np.sort(codes, axis=None)
    return codes[np.append(True, codes[1:] != codes[:-1])[: len(codes)]]


def _keys_and_sizes(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique((codes >> np.uint64(32)).astype(np.uint32), return_counts=True)


def fit_weights(
    layout: Layout,
    features: np.ndarray,
    groups: np.ndarray,
    gold: np.ndarray,
    start: Entries | None,
    random: np.random.Generator,
) -> Weights:
    """Logistic regression by AdaGrad. `features` is (word, template); `gold` has each word's candidate."""
    # Shape: (pair of a word and a part of its value,)
    counts = np.diff(layout.part_starts).astype(np.int64)[gold]
    words = np.repeat(np.arange(len(gold)), counts)
    parts = layout.parts[layout.part_starts[gold][words] + np.arange(len(words)) - starts_of(counts)[words]]
    seen = [_without_repeats(_codes(keys[words], parts)) for keys in features.T]
    codes = _without_repeats(np.concatenate([*seen, start.codes] if start else seen))
    codes = codes[codes >> np.uint64(32) != NO_FEATURE]

    weights = np.zeros(len(codes), np.float32)
    is_inherited = np.zeros(len(codes), np.bool_)
    if start:
        inherited = np.searchsorted(codes, start.codes)
        weights[inherited], is_inherited[inherited] = start.weights, True
    # After each round the weights that matter least are dropped, and the next round makes up for them.
    for epochs, threshold in _ROUNDS:
        keys, sizes = _keys_and_sizes(codes)
        rows = Rows(starts_of(sizes).astype(np.uint32), codes.astype(np.uint32), weights)
        squares = np.full(len(codes), _DAMPING, np.float32)
        places = find_all(KeyTable.of(keys), features)
        for _ in range(epochs):
            is_shown = random.random(places.shape, np.float32) >= _DROPOUT
            order = random.permutation(len(gold))
            _train(layout, rows, squares, places, is_shown, groups, gold, order)
        importance = np.abs(weights) * (squares / _DAMPING) ** 0.25
        is_kept = is_inherited | (importance >= threshold)
        codes, weights, is_inherited = codes[is_kept], weights[is_kept], is_inherited[is_kept]

    keys, sizes = _keys_and_sizes(codes)
    steps = np.rint(weights / _STEP).clip(-127, 127).astype(np.int8)
    small = np.min_scalar_type(layout.part_count)
    return Weights(np.diff(keys, prepend=np.uint32(0)), sizes.astype(small), codes.astype(small), steps)


@compiled(nogil=True, inline="always")
def _add_row(rows: Rows, row: int, part_scores: np.ndarray) -> None:
    for at in range(rows.starts[row], rows.starts[row + 1]):
        part_scores[rows.parts[at]] += rows.weights[at]


@inner_loop
def _add_scores(
    layout: Layout, rows: Rows, places: np.ndarray, words: np.ndarray, scores: Scores, part_scores: np.ndarray
) -> None:
    for index, word in enumerate(words):
        part_scores[:] = 0
        for template in range(places.shape[1]):
            if places[index, template] >= 0:
                _add_row(rows, places[index, template], part_scores)
        first, start = layout.group_starts[scores.groups[word]], scores.starts[word]
        for place in range(scores.starts[word + 1] - start):
            scores.scores[start + place] += sum_of_parts(layout, first + place, part_scores)


@compiled(nogil=True, fastmath=True)
def _train(
    layout: Layout,
    rows: Rows,
    squares: np.ndarray,
    places: np.ndarray,
    is_shown: np.ndarray,
    groups: np.ndarray,
    gold: np.ndarray,
    order: np.ndarray,
) -> None:
    part_scores = np.empty(layout.part_count, np.float32)
    gradient = np.empty(layout.part_count, np.float32)
    scratch = np.empty(len(layout.values), np.float32)
    for word in order:
        part_scores[:] = 0
        for template in range(places.shape[1]):
            if is_shown[word, template] and places[word, template] >= 0:
                _add_row(rows, places[word, template], part_scores)
        if loss_gradient(layout, groups[word], gold[word], part_scores, scratch, gradient) > _SURE:
            continue
        for template in range(places.shape[1]):
            row = places[word, template]
            if is_shown[word, template] and row >= 0:
                for at in range(rows.starts[row], rows.starts[row + 1]):
                    slope = gradient[rows.parts[at]]
                    squares[at] += slope * slope
                    rows.weights[at] -= np.float32(_LEARNING_RATE) * slope / np.sqrt(squares[at])
