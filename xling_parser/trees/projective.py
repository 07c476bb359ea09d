"""The best projective tree with a single root (Eisner 1996)."""

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import bounded, checked_batch

# Spans are filled for this many right ends at a time, so that their chart rows stay in the cache.
_TILE = 16


def projective_trees(scores: np.ndarray, lengths: np.ndarray) -> NDArray[np.int64]:
    """
    Return the heads of each sentence's best tree with no crossing arcs and one dependent of the root.

    `scores` has shape (batch, dependent, head) and the result (batch, position). Time is cubic in the
    sentence length. The result is a tree whatever the scores hold, NaN included.
    """
    scores, lengths = checked_batch(scores, lengths)
    batch_size, width, _ = scores.shape
    heads = np.zeros((batch_size, width), dtype=np.int64)
    pending = np.empty((2 * width, 2), dtype=np.int64)
    _decode_batch(scores, lengths, heads, np.empty((3, width, width)), pending)
    return heads


@compiled(nogil=True)
def _decode_batch(
    scores: np.ndarray, lengths: np.ndarray, heads: np.ndarray, charts: np.ndarray, pending: np.ndarray
) -> None:
    for sentence in range(len(lengths)):
        if lengths[sentence] > 0:
            _fill_charts(scores[sentence], lengths[sentence], charts)
            _read_tree(scores[sentence], lengths[sentence], charts, pending, heads[sentence])


@compiled(nogil=True)
def _fill_charts(scores: np.ndarray, length: int, charts: np.ndarray) -> None:
    """
    Score every span of words, in either direction.

    `complete[head, end]` covers a head and its descendants as far as `end`. `by_end` is its transpose, kept
    so that every maximum runs along two rows. `incomplete[head, dependent]` covers an arc and the words
    under it.
    """
    complete, by_end, incomplete = charts[0], charts[1], charts[2]
    for word in range(1, length + 1):
        complete[word, word] = by_end[word, word] = 0.0
    for tile_start in range(2, length + 1, _TILE):
        tile_stop = min(tile_start + _TILE, length + 1)
        for left in range(tile_stop - 2, 0, -1):
            for right in range(max(tile_start, left + 1), tile_stop):
                size = right - left
                under_arc = _best_sum(complete, left, left, complete, right, left + 1, size)
                incomplete[left, right] = under_arc + bounded(scores[right, left])
                incomplete[right, left] = under_arc + bounded(scores[left, right])
                rightward = _best_sum(incomplete, left, left + 1, by_end, right, left + 1, size)
                leftward = _best_sum(incomplete, right, left, by_end, left, left, size)
                complete[left, right] = by_end[right, left] = rightward
                complete[right, left] = by_end[left, right] = leftward


# The charts are finite, so fast math is safe. With unsigned indices it lets the loop vectorise.
@compiled(nogil=True, fastmath=True)
def _best_sum(
    first: np.ndarray,
    first_row: int,
    first_start: int,
    second: np.ndarray,
    second_row: int,
    second_start: int,
    size: int,
) -> float:
    best = -1e300
    for step in range(size):
        total = first[first_row, np.uint64(first_start + step)]
        total += second[second_row, np.uint64(second_start + step)]
        best = max(best, total)
    return best


@compiled(nogil=True)
def _read_tree(
    scores: np.ndarray, length: int, charts: np.ndarray, pending: np.ndarray, heads: np.ndarray
) -> None:
    """Find the best splits again from the top down, which costs less than storing them for every span."""
    complete, by_end, incomplete = charts[0], charts[1], charts[2]
    best, root = -np.inf, 1
    for word in range(1, length + 1):
        total = complete[word, 1] + complete[word, length] + bounded(scores[word, 0])
        if total > best:
            best, root = total, word

    # Shape: (span, 2), the head and the end of each complete span still to be split.
    pending[0, 0], pending[0, 1] = root, 1
    pending[1, 0], pending[1, 1] = root, length
    count = 2
    while count > 0:
        count -= 1
        head, end = pending[count, 0], pending[count, 1]
        if head == end:
            continue
        direction = 1 if end > head else -1
        best, dependent = -np.inf, end
        for word in range(head + direction, end + direction, direction):
            total = incomplete[head, word] + by_end[end, word]
            if total > best:
                best, dependent = total, word
        heads[dependent] = head
        best, split = -np.inf, head
        for word in range(head, dependent, direction):
            total = complete[head, word] + complete[dependent, word + direction]
            if total > best:
                best, split = total, word
        pending[count, 0], pending[count, 1] = dependent, end
        pending[count + 1, 0], pending[count + 1, 1] = dependent, split + direction
        pending[count + 2, 0], pending[count + 2, 1] = head, split
        count += 3
