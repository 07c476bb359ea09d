import numpy as np
import pytest
from ufal.chu_liu_edmonds import chu_liu_edmonds

from xling_parser.trees.projective import projective_trees
from xling_parser.trees.spanning import spanning_trees

both_decoders = pytest.mark.parametrize("decode", [spanning_trees, projective_trees])


@both_decoders
@pytest.mark.parametrize("root_bonus", [-5, 0, 5])
def test_equals_enumeration(decode, root_bonus, brute, random_batch):
    scores, lengths = random_batch(300, 5)
    scores[:, :, 0] += root_bonus
    for heads, matrix, length in zip(decode(scores, lengths), scores, lengths, strict=True):
        expected = brute.best(matrix, brute.trees(length, decode is projective_trees))
        assert heads.tolist() == [*expected, *[0] * (5 - length)]


@both_decoders
def test_ties_and_forbidden_arcs_still_give_a_best_tree(decode, brute, rng):
    scores = rng.choice([-np.inf, 0, 1, 1, 2], (300, 6, 6))
    trees = brute.trees(5, decode is projective_trees)
    for heads, matrix in zip(decode(scores, np.full(300, 5)), scores, strict=True):
        assert brute.is_tree(heads)
        assert brute.totals(matrix, heads[None]) == brute.totals(matrix, trees).max()


@pytest.mark.parametrize(("batch_size", "longest"), [(100, 60), (2, 500)])
def test_spanning_tree_equals_another_implementation(batch_size, longest, random_batch):
    scores, lengths = random_batch(batch_size, longest)
    for heads, matrix, length in zip(spanning_trees(scores, lengths), scores, lengths, strict=True):
        matrix = matrix[: length + 1, : length + 1].astype(np.float64)
        matrix[0] = np.nan
        np.fill_diagonal(matrix, np.nan)
        # The reference allows several roots, so each is made costly.
        matrix[:, 0] -= 1000
        assert heads[1 : length + 1].tolist() == chu_liu_edmonds(matrix)[0][1:]


def test_spanning_tree_survives_cycles_nested_as_deep_as_the_sentence():
    positions = np.arange(2001)
    scores = -np.abs(positions[:, None] - positions).astype(np.float32)
    assert spanning_trees(scores[None], np.array([2000]))[0, 1:].tolist() == list(range(2000))


def test_decoders_agree_on_long_sentences_whose_best_tree_is_projective(brute, random_batch):
    scores, lengths = random_batch(20, 70)
    heads = projective_trees(scores, lengths)
    assert all(brute.is_projective(tree) for tree in heads)
    planted, _ = random_batch(20, 70)
    planted = np.nan_to_num(planted, posinf=0).clip(-3, 3)
    np.put_along_axis(planted, heads[:, :, None], 10, axis=2)
    np.testing.assert_array_equal(projective_trees(planted, lengths), heads)
    np.testing.assert_array_equal(spanning_trees(planted, lengths), heads)


@both_decoders
def test_any_scores_give_a_tree(decode, brute, broken_batch):
    scores, lengths = broken_batch
    for heads, length in zip(decode(scores, lengths), lengths, strict=True):
        assert brute.is_tree(heads[: length + 1])
        assert decode is spanning_trees or brute.is_projective(heads)


@both_decoders
def test_empty_batches_and_sentences(decode):
    assert decode(np.zeros((0, 1, 1)), np.zeros(0)).shape == (0, 1)
    assert decode(np.ones((1, 3, 3)), np.array([0])).tolist() == [[0, 0, 0]]


@both_decoders
@pytest.mark.parametrize(
    ("shape", "lengths"), [((1, 3, 3), [3]), ((1, 3, 3), [-1]), ((2, 3, 3), [1]), ((1, 3, 2), [1])]
)
def test_mismatched_shapes_are_refused(decode, shape, lengths):
    with pytest.raises(ValueError, match="expected"):
        decode(np.zeros(shape), np.array(lengths))
