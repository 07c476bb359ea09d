"""
Arc probabilities over all single-root trees, by the matrix-tree theorem (Koo et al. 2007).

Inverting the Laplacian fails just where a confident model errs: when the best heads form a cycle, the matrix
is singular to working precision. So its determinant is found by an elimination that never subtracts
(Grassmann, Taksar and Heyman 1985), and the marginals by differentiating that elimination.
"""

import math

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import bounded, checked_batch

# No pivot is below the exponential of this and no gradient above its inverse, so float64 holds them all.
_LOWEST_LOG_WEIGHT = -600.0


def arc_marginals(scores: np.ndarray, lengths: np.ndarray) -> NDArray[np.float64]:
    """
    Return each arc's probability, when a tree's is proportional to the exponential of its score.

    `scores` and the result have shape (batch, dependent, head). Each word's row sums to 1; row 0, the
    diagonal and padding are 0. A score more than 600 below the best of its row counts as 600 below.
    Time is cubic in the sentence length.
    """
    scores, lengths = checked_batch(scores, lengths)
    width = scores.shape[1]
    marginals = np.zeros(scores.shape)
    _fill_batch(scores, lengths, marginals, np.empty((width, width)), np.empty((width, width)))
    return marginals


@compiled(nogil=True)
def _fill_batch(
    scores: np.ndarray, lengths: np.ndarray, marginals: np.ndarray, factors: np.ndarray, gradients: np.ndarray
) -> None:
    for sentence in range(len(lengths)):
        length, weights = lengths[sentence], marginals[sentence]
        if length == 0:
            continue
        _exponentiate(scores[sentence], length, weights)
        _eliminate(weights, length, factors)
        _differentiate(factors, length, gradients)
        for dependent in range(1, length + 1):
            for head in range(length + 1):
                marginal = weights[dependent, head] * gradients[dependent, head]
                marginals[sentence, dependent, head] = min(max(marginal, 0.0), 1.0)


@compiled(nogil=True)
def _exponentiate(scores: np.ndarray, length: int, weights: np.ndarray) -> None:
    for dependent in range(1, length + 1):
        best = -np.inf
        for head in range(length + 1):
            if head != dependent:
                best = max(best, bounded(scores[dependent, head]))
        for head in range(length + 1):
            if head != dependent:
                log_weight = bounded(scores[dependent, head]) - best
                weights[dependent, head] = math.exp(max(log_weight, _LOWEST_LOG_WEIGHT))


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _eliminate(weights: np.ndarray, length: int, factors: np.ndarray) -> None:
    """
    Remove the words from last to first, passing the arcs that a word heads on to its own possible heads.

    Row `word` of `factors` ends up with the pivot on the diagonal; before it, the word's weights for the
    remaining heads over that pivot; after it, its weight for each later word when that was removed.
    Pivots leave out the root, which counts only the trees with a single root arc.
    """
    for word in range(length, 0, -1):
        row = factors[word]
        for head in range(length + 1):
            row[head] = weights[word, head]
        for removed in range(length, word, -1):
            weight, shares = row[removed], factors[removed]
            for head in range(removed):
                row[head] += weight * shares[head]
        # The last word left can only hang from the root.
        pivot = row[0] if word == 1 else 0.0
        for head in range(1, word):
            pivot += row[head]
        for head in range(word):
            row[head] /= pivot
        row[word] = pivot


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _differentiate(factors: np.ndarray, length: int, gradients: np.ndarray) -> None:
    """Put the words back in turn, keeping the gradient of the log-determinant by each arc's weight."""
    gradients[1, 0], gradients[1, 1] = 1.0 / factors[1, 1], 0.0
    for word in range(2, length + 1):
        row, shares = gradients[word], factors[word]
        for head in range(word + 1):
            row[head] = 0.0
        expected_dependents = 0.0
        for dependent in range(1, word):
            weight, known = factors[dependent, word], gradients[dependent]
            gradient = 0.0
            for head in range(word):
                gradient += known[head] * shares[head]
                row[head] += weight * known[head]
            known[word] = gradient
            expected_dependents += weight * gradient
        pivot = factors[word, word]
        row[0] /= pivot
        for head in range(1, word):
            row[head] = (row[head] + 1.0 - expected_dependents) / pivot
