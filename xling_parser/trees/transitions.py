"""
The stack-pointer transitions that build a given tree (Ma et al. 2018).

The stack starts as the root. Each step points at a position: pointing at the top of the stack pops it, and
pointing at any other word attaches that word to the top and pushes it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import checked_lengths


class Transitions(NamedTuple):
    """Arrays of shape (batch, step). A sentence of n words takes 2n + 1 steps; later ones hold 0."""

    tops: NDArray[np.int64]
    # The root counts as its own head.
    top_heads: NDArray[np.int64]
    pointers: NDArray[np.int64]


def oracle(heads: np.ndarray, lengths: np.ndarray) -> Transitions:
    """
    Return the steps that build each tree depth first, taking a word's dependents from left to right.

    `heads` has shape (batch, position); the root's entry and padding are ignored.
    """
    heads = np.array(heads, dtype=np.int64, order="C")
    batch_size, width = heads.shape
    lengths = checked_lengths(lengths, batch_size, width)
    steps = np.zeros((3, batch_size, 2 * width - 1), dtype=np.int64)
    faulty = _walk_trees(heads, lengths, steps, np.empty((2, width), dtype=np.int64))
    if faulty >= 0:
        raise ValueError(f"expected heads that form a tree, got {heads[faulty, 1 : lengths[faulty] + 1]}")
    return Transitions(*steps)


@compiled(nogil=True)
def _walk_trees(heads: np.ndarray, lengths: np.ndarray, steps: np.ndarray, links: np.ndarray) -> int:
    """Fill in `steps`. Return the first sentence with a word that the root does not reach, or -1."""
    next_dependent, next_sibling = links[0], links[1]
    for sentence in range(len(lengths)):
        length = lengths[sentence]
        for word in range(length + 1):
            next_dependent[word] = 0
        for word in range(length, 0, -1):
            head = heads[sentence, word]
            if not 0 <= head <= length:
                return sentence
            next_sibling[word] = next_dependent[head]
            next_dependent[head] = word

        top = 0
        for step in range(2 * length):
            dependent = next_dependent[top]
            top_head = heads[sentence, top] if top > 0 else 0
            steps[0, sentence, step], steps[1, sentence, step] = top, top_head
            if dependent > 0:
                next_dependent[top] = next_sibling[dependent]
                steps[2, sentence, step], top = dependent, dependent
            elif top > 0:
                steps[2, sentence, step], top = top, top_head
            else:
                return sentence
    return -1
