"""Reference answers by enumeration, which share no code with the algorithms under test."""

import functools
import itertools

import numpy as np
import pytest


class BruteForce:
    """Trees are arrays of heads with the root's 0 in front."""

    @staticmethod
    def is_tree(heads):
        ancestors = np.asarray(heads)
        if ancestors[0] != 0 or ancestors.min() < 0 or ancestors.max() >= len(heads):
            return False
        for _ in range(len(heads).bit_length()):
            ancestors = ancestors[ancestors]
        return not ancestors.any() and list(heads[1:]).count(0) == 1

    @staticmethod
    def is_projective(heads):
        spans = [sorted(arc) for arc in enumerate(heads)][1:]
        return not any(a < c < b < d for a, b in spans for c, d in spans)

    @classmethod
    @functools.cache
    def trees(cls, length, projective=False):
        if projective:
            return np.array([tree for tree in cls.trees(length) if cls.is_projective(tree)])
        candidates = itertools.product([0], *[range(length + 1)] * length)
        return np.array([heads for heads in candidates if cls.is_tree(heads)])

    @staticmethod
    def totals(scores, trees):
        return scores.astype(np.float64)[np.arange(1, trees.shape[1]), trees[:, 1:]].sum(1)

    @classmethod
    def best(cls, scores, trees):
        return trees[cls.totals(scores, trees).argmax()]

    @classmethod
    def marginals(cls, scores, trees):
        totals = cls.totals(scores, trees)
        weights = np.exp(totals - totals.max())
        marginals = np.zeros(scores.shape)
        np.add.at(marginals, (np.arange(1, trees.shape[1]), trees[:, 1:]), weights[:, None] / weights.sum())
        return marginals


@pytest.fixture
def brute():
    return BruteForce


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def random_batch(rng):
    """Make scores and lengths, with traps wherever an algorithm must not look."""

    def make(batch_size, longest, scale=1.0):
        lengths = rng.integers(1, longest + 1, batch_size).astype(np.int32)
        scores = rng.normal(scale=scale, size=(batch_size, longest + 1, longest + 1)).astype(np.float32)
        for matrix, length in zip(scores, lengths, strict=True):
            trap = rng.choice([np.nan, np.inf, 1e6])
            matrix[0] = matrix[length + 1 :] = matrix[:, length + 1 :] = trap
            np.fill_diagonal(matrix, trap)
        return scores, lengths

    return make


@pytest.fixture
def broken_batch(rng, random_batch):
    """Scores of which anything from none to all are NaN, infinite, huge or tied."""
    scores, lengths = random_batch(300, 12)
    is_broken = rng.random(scores.shape) < np.linspace(0, 1, len(scores))[:, None, None]
    scores[is_broken] = rng.choice([np.nan, np.inf, -np.inf, 3e38, -3e38, 0.0], is_broken.sum())
    scores[-4:] = np.array([np.nan, np.inf, -np.inf, 0.0])[:, None, None]
    return scores, lengths


@pytest.fixture
def random_tree(rng):
    def make(length):
        heads = np.zeros(length + 1, dtype=np.int64)
        words = rng.permutation(length) + 1
        for index in range(1, length):
            heads[words[index]] = words[rng.integers(index)]
        return heads

    return make
