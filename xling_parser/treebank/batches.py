"""Grouping sequences of like length, and indexing sequences that lie end to end."""

from collections.abc import Iterator

import numpy as np


def group_by_length(sorted_lengths: np.ndarray, budget: int) -> Iterator[slice]:
    """Cut ascending lengths into runs of at most `budget` padded positions, or of one sequence."""
    start = 0
    while start < len(sorted_lengths):
        candidates = sorted_lengths[start : start + budget // int(sorted_lengths[start])]
        padded_sizes = candidates * np.arange(1, len(candidates) + 1)
        count = max(1, int(np.searchsorted(padded_sizes, budget, side="right")))
        yield slice(start, start + count)
        start += count


def batches(lengths: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """The indices of each batch, shortest first."""
    order = np.argsort(lengths, kind="stable")
    return (order[run] for run in group_by_length(lengths[order], budget))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges from each start, joined."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts + lengths - ends, lengths)


def to_offsets(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
