import numpy as np
import pytest

from xling_parser.trees.marginals import arc_marginals


@pytest.mark.parametrize("scale", [0.0, 1.0, 10.0, 80.0])
def test_equals_enumeration(scale, brute, random_batch):
    scores, lengths = random_batch(200, 5, scale)
    for marginals, matrix, length in zip(arc_marginals(scores, lengths), scores, lengths, strict=True):
        np.testing.assert_allclose(marginals, brute.marginals(matrix, brute.trees(length)), atol=1e-10)


@pytest.mark.parametrize("gap", [50, 200, 550])
@pytest.mark.parametrize("best_heads", [[2, 1, 4, 5, 3], [0, 0, 0, 0, 0], [0, 3, 2, 5, 4]])
def test_confident_heads_that_form_no_tree(gap, best_heads, brute, rng):
    scores = rng.normal(size=(6, 6)).astype(np.float32)
    scores[np.arange(1, 6), best_heads] += gap
    expected = brute.marginals(scores, brute.trees(5))
    np.testing.assert_allclose(arc_marginals(scores[None], np.array([5]))[0], expected, atol=1e-10)


@pytest.mark.parametrize("scale", [1.0, 50.0, 1000.0])
def test_a_long_sentence_has_one_head_a_word_and_one_root(scale, rng):
    scores = rng.normal(scale=scale, size=(401, 401))
    # Symmetric scores make words choose each other.
    marginals = arc_marginals((scores + scores.T)[None], np.array([400]))[0]
    np.testing.assert_allclose(marginals[1:].sum(1), 1, atol=1e-8)
    assert marginals[:, 0].sum() == pytest.approx(1)
    assert (marginals + marginals.T).max() <= 1 + 1e-8


def test_any_scores_give_probabilities(broken_batch):
    scores, lengths = broken_batch
    marginals = arc_marginals(scores, lengths)
    assert 0 <= marginals.min() <= marginals.max() <= 1
    np.testing.assert_allclose(marginals.sum((1, 2)), lengths, atol=1e-8)
