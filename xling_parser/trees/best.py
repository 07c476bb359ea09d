"""The k best trees with a single root, by partitioning the trees that are left (Lawler 1972)."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xling_parser.trees.constraints import FREE_SCORE_LIMIT
from xling_parser.trees.projective import projective_trees
from xling_parser.trees.scores import SCORE_LIMIT, checked_batch
from xling_parser.trees.spanning import spanning_trees


class ScoredTree(NamedTuple):
    heads: NDArray[np.int64]  # (position,) with the root's 0 in front
    score: float


class _Part(NamedTuple):
    """The trees of a larger set that have `heads` before `word`, and another head for `word`."""

    is_allowed: np.ndarray  # (dependent, head) the arcs of the larger set, shared by all its parts
    heads: np.ndarray
    word: int

    def allowed_arcs(self) -> np.ndarray:
        is_allowed = self.is_allowed.copy()
        is_allowed[: self.word] = False
        is_allowed[np.arange(self.word), self.heads[: self.word]] = True
        is_allowed[self.word, self.heads[self.word]] = False
        return is_allowed


class _Solved(NamedTuple):
    """A set of trees, given by the arcs that they may use, and the best of them."""

    is_allowed: np.ndarray
    heads: np.ndarray


def best_trees(scores: np.ndarray, count: int, *, projective: bool = False) -> list[ScoredTree]:
    """
    Return a sentence's `count` best trees, best first, or all of them if there are fewer.

    `scores` has shape (dependent, head), with the root at position 0 and no padding. A tree's score is the
    sum of its arcs'. No tree uses an arc that is NaN, minus infinity or ruled out by `constrain`. Where
    that leaves none, the result is the one tree that the plain decoder gives.
    """
    if count < 0:
        raise ValueError(f"expected a count of trees of at least 0, got {count}")
    lengths = np.array([len(scores) - 1])
    [scores], _ = checked_batch(scores[None], lengths)
    scores = np.minimum(np.fmax(scores, -SCORE_LIMIT), SCORE_LIMIT)
    return list(itertools.islice(_trees_in_order(scores, projective), count))


def _trees_in_order(scores: np.ndarray, projective: bool) -> Iterator[ScoredTree]:
    """A part waits in the queue under an upper bound, and is decoded only if that reaches the front."""
    decode = projective_trees if projective else spanning_trees
    words, lengths = np.arange(1, len(scores)), np.array([len(scores) - 1])

    def total(heads: np.ndarray) -> float:
        return float(scores[words, heads[words]].sum(dtype=np.float64))

    def solve(is_allowed: np.ndarray) -> _Solved | None:
        [heads] = decode(np.where(is_allowed, scores, -np.inf)[None], lengths)
        return _Solved(is_allowed, heads) if is_allowed[words, heads[words]].all() else None

    first = solve((scores > -FREE_SCORE_LIMIT) & ~np.eye(len(scores), dtype=bool))
    if first is None:
        [heads] = decode(scores[None], lengths)
        yield ScoredTree(heads, total(heads))
        return

    # Among equal scores the latest entry goes first, so that ties do not get every part decoded.
    arrivals = itertools.count(0, -1)
    queue: list[tuple[float, int, _Part | _Solved]] = [(-total(first.heads), next(arrivals), first)]
    while queue:
        negated_score, _, entry = heapq.heappop(queue)
        if isinstance(entry, _Solved):
            yield ScoredTree(entry.heads.copy(), -negated_score)
            bounds = np.minimum(_upper_bounds(scores, entry), -negated_score)
            for word, bound in zip(words.tolist(), bounds.tolist(), strict=True):
                if bound > -np.inf:
                    part = _Part(entry.is_allowed, entry.heads, word)
                    heapq.heappush(queue, (-bound, next(arrivals), part))
        elif solved := solve(entry.allowed_arcs()):
            heapq.heappush(queue, (-total(solved.heads), next(arrivals), solved))


def _upper_bounds(scores: np.ndarray, solved: _Solved) -> np.ndarray:
    """For each word's part, the score if every word took its best allowed head, tree or no tree."""
    # Shape: (word, head)
    allowed = np.where(solved.is_allowed, scores, -np.inf)[1:].astype(np.float64)
    arcs = np.arange(len(allowed)), solved.heads[1:]
    chosen, best = allowed[arcs], allowed.max(1)
    allowed[arcs] = -np.inf
    before, after = np.cumsum(chosen) - chosen, best.sum() - np.cumsum(best)
    return before + allowed.max(1) + after
