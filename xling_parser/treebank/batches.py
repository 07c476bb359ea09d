"""Grouping sequences of like length, and indexing sequences that lie end to end."""

from collections.abc import Iterator

import numpy as np


def batches(lengths: np.ndarray, budget: int, most_padding: int | None = None) -> Iterator[np.ndarray]:
    """The indices of each batch, shortest first. A batch has at most `budget` positions, or one sequence."""
    order = np.argsort(lengths, kind="stable")
    ascending, start = lengths[order], 0
    while start < len(order):
        candidates = ascending[start : start + budget // int(ascending[start])]
        count = len(candidates)
        if count and candidates[-1] != candidates[0]:
            sizes = candidates * np.arange(1, count + 1)
            count = int(((sizes <= budget) & (sizes - candidates.cumsum() <= (most_padding or budget))).sum())
        yield order[start : start + max(1, count)]
        start += max(1, count)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges from each start, joined."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts + lengths - ends, lengths)


def to_offsets(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
