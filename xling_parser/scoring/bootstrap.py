"""The paired bootstrap over sentences: how much of a difference in scores is luck of the test set."""

from typing import NamedTuple

import numpy as np

from xling_parser.treebank.errors import UsageError

SAMPLES = 2000
# Draws held in memory at once.
_CHUNK = 1 << 21


class Difference(NamedTuple):
    """An observed difference, its 95% percentile interval, and the two-sided p-value against zero."""

    mean: float
    low: float
    high: float
    p: float

    @classmethod
    def of(cls, replicates: np.ndarray) -> "Difference":
        """`replicates` holds the observed value and then one for each resample. NaNs are left out."""
        samples = replicates[1:][~np.isnan(replicates[1:])]
        low, high = np.percentile(samples, [2.5, 97.5])
        # Counting the observation itself keeps p above zero, which no finite number of samples can show.
        tail = (min(np.sum(samples <= 0), np.sum(samples >= 0)) + 1) / (len(samples) + 1)
        return cls(float(replicates[0]), float(low), float(high), min(1.0, float(2 * tail)))


def resampled_scores(
    words: np.ndarray, right: np.ndarray, *, samples: int = SAMPLES, seed: int = 0
) -> np.ndarray:
    """
    Percentages as observed, and then on each resample of the sentences. Shape: (1 + sample, system)

    `words` has shape (sentence,) and `right` (sentence, system). All systems meet the same resamples.
    """
    count = len(words)
    if not count or len(right) != count or samples < 1:
        raise UsageError("the bootstrap needs samples, and counts for the same one or more sentences")
    counts = np.column_stack([words, right]).astype(np.float64)
    random, step = np.random.default_rng(seed), max(1, _CHUNK // count)
    parts = [counts.sum(axis=0, keepdims=True)]
    for start in range(0, samples, step):
        rows = min(step, samples - start)
        draws = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        parts.append(np.bincount(draws.ravel(), minlength=rows * count).reshape(rows, count) @ counts)
    totals = np.concatenate(parts)
    return 100 * totals[:, 1:] / np.maximum(totals[:, :1], 1)


def paired_bootstrap(
    words: np.ndarray, right_a: np.ndarray, right_b: np.ndarray, *, samples: int = SAMPLES, seed: int = 0
) -> Difference:
    """A's score minus B's, in points, from each sentence's number of scored words and of right ones."""
    gains = np.subtract(right_a, right_b, dtype=np.float64)
    return Difference.of(resampled_scores(words, gains[:, None], samples=samples, seed=seed)[:, 0])
