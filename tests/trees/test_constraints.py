import itertools

import numpy as np
import pytest

from xling_parser.trees.constraints import TreeFault, constrain, find_fault
from xling_parser.trees.marginals import arc_marginals
from xling_parser.trees.projective import projective_trees
from xling_parser.trees.spanning import spanning_trees


@pytest.fixture
def some_heads(rng, random_tree):
    def make(lengths, width):
        kept = np.zeros((len(lengths), width), dtype=np.int64)
        for row, length in zip(kept, lengths, strict=True):
            row[: length + 1] = np.where(rng.random(length + 1) < 0.5, random_tree(length), -1)
        return kept

    return make


def keeping_most(trees, kept):
    counts = (trees == kept[: trees.shape[1]]).sum(1)
    return trees[counts == counts.max()]


@pytest.mark.parametrize("scale", [0.001, 1.0, 30.0])
def test_equals_enumeration_over_the_trees_that_keep_the_heads(scale, brute, random_batch, some_heads):
    scores, lengths = random_batch(200, 5, scale)
    kept, original = some_heads(lengths, 6), scores.copy()
    constrained = constrain(scores, lengths, kept)
    np.testing.assert_array_equal(scores, original)
    spanning, marginals = spanning_trees(constrained, lengths), arc_marginals(constrained, lengths)
    projective = projective_trees(constrained, lengths)
    for index, length in enumerate(lengths):
        trees = keeping_most(brute.trees(length), kept[index])
        np.testing.assert_array_equal(spanning[index, : length + 1], brute.best(scores[index], trees))
        np.testing.assert_allclose(marginals[index], brute.marginals(scores[index], trees), atol=1e-10)

        projective_candidates = keeping_most(brute.trees(length, True), kept[index]).tolist()
        assert projective[index, : length + 1].tolist() in projective_candidates
        if projective_candidates[0] in trees.tolist():
            expected = brute.best(scores[index], np.array(projective_candidates))
            np.testing.assert_array_equal(projective[index, : length + 1], expected)


def test_heads_are_kept_whatever_the_scores(broken_batch, some_heads):
    scores, lengths = broken_batch
    kept = some_heads(lengths, scores.shape[1])
    heads = spanning_trees(constrain(scores, lengths, kept), lengths)
    np.testing.assert_array_equal(heads[kept >= 0], kept[kept >= 0])


@pytest.mark.parametrize("kept", [[-1, 1, -1, -1], [-1, 3, -1, -1], [-1, 0]])
def test_impossible_kept_heads_are_refused(kept):
    with pytest.raises(ValueError, match="expected"):
        constrain(np.zeros((1, 4, 4)), np.array([2]), np.array([kept]))


def test_a_fault_is_found_exactly_when_no_tree_has_the_heads(brute):
    trees = brute.trees(4)[:, 1:]
    for heads in map(np.array, itertools.product(range(-1, 6), repeat=4)):
        fits = ((trees == heads) | (heads == -1)).all(1).any()
        assert (find_fault(heads, np.array([0, 4])) is None) == fits


@pytest.mark.parametrize(
    ("heads", "word", "cause"),
    [
        ([0, 4, 1], 3, "word 2 has head 4, but the sentence ends at word 3"),
        ([0, -2, 1], 3, "word 2 has head -2, but a head cannot be negative"),
        ([0, 1, 3], 4, "word 3 is its own head"),
        ([0, -1, 0], 4, "word 3 is a second root; only one word can have head 0"),
        ([2, 3, 2], 3, "the heads form a cycle through word 2"),
    ],
)
def test_the_first_fault_is_located_and_explained(heads, word, cause):
    assert find_fault(np.array([2, 0, *heads, 1]), np.array([0, 2, 5, 6])) == TreeFault(word, 1, cause)


def test_an_empty_block_has_no_fault():
    assert find_fault(np.array([]), np.array([0])) is None


def test_offsets_beyond_the_block_are_refused():
    with pytest.raises(ValueError, match="offsets"):
        find_fault(np.array([0]), np.array([0, 2]))
