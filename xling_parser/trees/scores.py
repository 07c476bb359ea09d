"""
The arc scores that every tree algorithm takes.

`scores` has shape (batch, dependent, head) and holds logits, with the root at position 0 on both axes.
`lengths` has shape (batch,) and counts words without the root. Row 0, the diagonal and padding may hold
anything. Heads come back with shape (batch, position), and are 0 for the root and for padding.
"""

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled

# Far beyond any logit, yet small enough that float64 sums which include it keep a logit's digits.
SCORE_LIMIT = 1e9


@compiled(nogil=True)
def bounded(score: float) -> float:
    """Clip `score` to the limit on either side. NaN counts as the lowest score."""
    return min(score, SCORE_LIMIT) if score > -SCORE_LIMIT else -SCORE_LIMIT


def checked_lengths(lengths: np.ndarray, batch_size: int, width: int) -> NDArray[np.int64]:
    """Return `lengths` as int64, having made sure that they fit: compiled code checks no bounds."""
    lengths = np.array(lengths, dtype=np.int64)
    if lengths.shape != (batch_size,):
        raise ValueError(f"expected {batch_size} sentence lengths, got shape {lengths.shape}")
    if batch_size and not 0 <= lengths.min() <= lengths.max() < width:
        raise ValueError(f"expected sentence lengths from 0 to {width - 1}, not counting the root")
    return lengths


def checked_batch(scores: np.ndarray, lengths: np.ndarray) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Return the batch in the one layout that the kernels are compiled for."""
    scores = np.ascontiguousarray(scores, dtype=np.float32)
    if scores.ndim != 3 or scores.shape[1] != scores.shape[2]:
        raise ValueError(f"expected square scores of shape (batch, dependent, head), got {scores.shape}")
    return scores, checked_lengths(lengths, scores.shape[0], scores.shape[1])
