"""
The log-linear model behind every decision of the splitter.

A candidate, such as a place where a sentence might end, is described by named cues. A template such
as "word next_shape" joins some cues into a feature, and the candidate's score is the sum of its
features' weights. Candidates compete with each other and with doing nothing, which scores 0.
A template whose first cue ends in `?` gives no feature where that cue is 0.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.text.hashing import Table, distinct, find_slot, hash_strings, mix, short_key

# For each name, a whole number or Boolean for each candidate.
Cues = Mapping[str, np.ndarray]
Templates = tuple[str, ...]

_BATCH = 512
_LEARNING_RATE = 0.25
# A feature's first steps are damped as if it had already made errors of this squared size.
_DAMPING = 0.3
# Choices that are this nearly right teach nothing, which keeps the weights few.
_TOLERANCE = 0.01


def templates(text: str) -> Templates:
    """Read templates that are separated by commas or line breaks."""
    return tuple(" ".join(part.split()) for part in text.replace("\n", ",").split(",") if part.strip())


class Examples(NamedTuple):
    """Choices to learn from. If none of a choice's candidates is right, doing nothing is."""

    features: np.ndarray  # (candidate, template) keys
    priors: np.ndarray  # (candidate,) a part of the score that is not learnt
    is_right: np.ndarray  # (candidate,)
    sizes: np.ndarray  # (choice,) how many consecutive candidates each has


def yes_or_no(features: np.ndarray, is_right: np.ndarray, priors: np.ndarray | float = 0) -> Examples:
    """Examples with one candidate each."""
    ones = np.ones(len(features), np.int64)
    return Examples(features, ones * priors, is_right, ones)


def features(cues: Cues, templates: Templates) -> np.ndarray:
    """Shape: (candidate, template). The key 0 stands for no feature, and never has a weight."""
    names, seeds, rows, is_optional = _compile(templates)
    values = np.empty((len(names), len(cues[names[0]])), np.uint64)
    for row, name in enumerate(names):
        values[row] = cues[name]
    keys = np.empty((values.shape[1], len(templates)), np.uint32)
    _hash_features(values, seeds, rows, is_optional, keys)
    return keys


def scores(weights: Table, features: np.ndarray) -> np.ndarray:
    totals = np.empty(len(features), np.float32)
    _add_weights(features, *weights.slots, totals)
    return totals


def train(base: Table, examples: Sequence[Examples], epochs: int) -> Table:
    """What must be added to `base` to mend its errors on `examples`."""
    if not sum(len(part.sizes) for part in examples):
        return Table()
    keys, priors, is_right, sizes = map(np.concatenate, zip(*examples, strict=True))
    priors = (priors + scores(base, keys)).astype(np.float32)
    ids, firsts = distinct(keys.ravel().astype(np.uint64))
    ids = ids.astype(np.int32).reshape(keys.shape)
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    weights, mean = np.zeros((2, len(firsts)), np.float32)
    squares = np.where(keys.ravel()[firsts] == 0, np.inf, _DAMPING).astype(np.float32)
    random = np.random.default_rng(0)
    for epoch in range(epochs):
        order = random.permutation(len(sizes))
        _descend(ids, priors, is_right, offsets, order, weights, squares)
        # An average in which later epochs count more.
        mean += (weights - mean) * 2 / (epoch + 2)
    return Table(keys.ravel()[firsts[mean != 0]], mean[mean != 0])


@lru_cache
def _compile(templates: Templates) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The cues in use, and each template's hash, its cues' places padded with -1, and whether it has `?`."""
    parts = [template.replace("?", "").split() for template in templates]
    names = sorted({name for part in parts for name in part})
    rows = np.full((len(parts), max(map(len, parts))), -1, np.int64)
    for row, part in zip(rows, parts, strict=True):
        row[: len(part)] = [names.index(name) for name in part]
    return names, hash_strings(templates), rows, np.array(["?" in template for template in templates])


@compiled(nogil=True)
def _hash_features(
    values: np.ndarray, seeds: np.ndarray, rows: np.ndarray, is_optional: np.ndarray, keys: np.ndarray
) -> None:
    states = np.empty(_BATCH, np.uint64)
    for start in range(0, len(keys), _BATCH):
        count = min(_BATCH, len(keys) - start)
        for template in range(len(seeds)):
            for index in range(count):
                states[index] = seeds[template]
            for row in rows[template]:
                if row >= 0:
                    cue = values[row, start:]
                    for index in range(count):
                        states[index] = mix(states[index], cue[index])
            first = values[rows[template, 0], start:]
            for index in range(count):
                is_absent = is_optional[template] and first[index] == 0
                keys[np.uint64(start + index), template] = 0 if is_absent else short_key(states[index])


@compiled(nogil=True)
def _add_weights(features: np.ndarray, keys: np.ndarray, values: np.ndarray, totals: np.ndarray) -> None:
    for candidate in range(len(features)):
        total = np.float32(0)
        for template in range(features.shape[1]):
            total += values[find_slot(features[candidate, template], keys)]
        totals[candidate] = total


@compiled(nogil=True)
def _descend(
    ids: np.ndarray,
    priors: np.ndarray,
    is_right: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
) -> None:
    """One pass of AdaGrad on the log loss."""
    odds = np.empty(len(ids), np.float64)
    for choice in order:
        total, right = 1.0, 0.0
        for candidate in range(offsets[choice], offsets[choice + 1]):
            score = priors[candidate]
            for feature in ids[candidate]:
                score += weights[feature]
            odds[candidate] = np.exp(min(max(score, -50.0), 50.0))
            total += odds[candidate]
            right += odds[candidate] * is_right[candidate]
        for candidate in range(offsets[choice], offsets[choice + 1]):
            error = odds[candidate] / total - (odds[candidate] / right if is_right[candidate] else 0.0)
            if abs(error) > _TOLERANCE:
                for feature in ids[candidate]:
                    squares[feature] += error * error
                    weights[feature] -= _LEARNING_RATE * error / np.sqrt(squares[feature])
