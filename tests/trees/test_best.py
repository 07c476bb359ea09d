import numpy as np
import pytest

from xling_parser.trees import best
from xling_parser.trees.best import best_trees
from xling_parser.trees.constraints import constrain

both_kinds = pytest.mark.parametrize("projective", [False, True])


def unpadded(scores, lengths):
    return [matrix[: length + 1, : length + 1] for matrix, length in zip(scores, lengths, strict=True)]


@both_kinds
def test_trees_come_in_the_order_of_enumeration(brute, random_batch, projective):
    for scores in unpadded(*random_batch(30, 5)):
        trees = brute.trees(len(scores) - 1, projective)
        totals = brute.totals(scores, trees)
        order = np.argsort(-totals)[:70]
        found = best_trees(scores, 70, projective=projective)
        assert [tree.heads.tolist() for tree in found] == trees[order].tolist()
        assert [tree.score for tree in found] == pytest.approx(totals[order])


@both_kinds
def test_ties_give_every_tree_once(brute, projective):
    found = best_trees(np.zeros((5, 5)), 1000, projective=projective)
    assert sorted(tree.heads.tolist() for tree in found) == brute.trees(4, projective).tolist()


@both_kinds
def test_every_tree_has_the_kept_heads_and_no_barred_arc(brute, rng, projective):
    trees = brute.trees(5, projective)
    for _ in range(20):
        scores = rng.normal(size=(6, 6)).astype(np.float32)
        tree = rng.choice(trees)
        kept = np.where(rng.random(6) < 0.5, tree, -1)
        barred = rng.choice(np.flatnonzero(tree))
        scores[barred, 0] = -np.inf
        fitting = trees[((trees == kept) | (kept < 0)).all(1) & (trees[:, barred] != 0)]
        expected = fitting[np.argsort(-brute.totals(scores, fitting))][:40]
        [constrained] = constrain(scores[None], np.array([5]), kept[None])
        found = best_trees(constrained, 40, projective=projective)
        assert [tree.heads.tolist() for tree in found] == expected.tolist()


def test_kept_heads_that_cross_leave_one_projective_tree(brute):
    [scores] = constrain(np.zeros((1, 5, 5)), np.array([4]), np.array([[0, 3, 4, -1, -1]]))
    [tree] = best_trees(scores, 5, projective=True)
    assert brute.is_tree(tree.heads) and brute.is_projective(tree.heads)


@both_kinds
def test_broken_scores_still_give_trees(brute, broken_batch, projective):
    for scores in unpadded(*broken_batch):
        found = best_trees(scores, 3, projective=projective)
        assert found and all(brute.is_tree(tree.heads) for tree in found)


def test_confident_scores_need_about_one_decoding_for_each_tree(rng, random_tree, monkeypatch):
    scores = rng.normal(size=(81, 81))
    scores[np.arange(81), random_tree(80)] += 6
    calls = []
    decode = best.spanning_trees
    monkeypatch.setattr(best, "spanning_trees", lambda *arguments: calls.append(1) or decode(*arguments))
    assert len(best_trees(scores, 100)) == 100
    assert len(calls) < 300


def test_counts():
    assert best_trees(np.zeros((3, 3)), 0) == []
    with pytest.raises(ValueError, match="at least 0"):
        best_trees(np.zeros((3, 3)), -1)
