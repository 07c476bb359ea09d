"""The search, over a stand-in network whose scores depend on a hypothesis's whole history."""

import numpy as np
import pytest

from xling_parser.trees.beam import beam_search
from xling_parser.trees.transitions import oracle

STATE_COUNT = 1009


class TableNetwork:
    """Hashes each sentence's history into a state, and looks the scores up by state."""

    def __init__(self, rng, width):
        self.pointer_scores = -rng.exponential(3, (STATE_COUNT, width)).astype(np.float32)
        self.label_scores = -rng.exponential(3, (STATE_COUNT, width)).astype(np.float32)

    def prepare(self, start_states, width):
        positions = np.tile(np.arange(width)[:, None], (len(start_states), 1, 1))
        states = np.array(start_states, dtype=np.int64)[:, None]
        return positions, states, np.zeros((len(states), width)), positions, states, states

    def step(self, tops, top_heads, keys, biases, hidden, cell):
        states = (31 * hidden + 17 * cell + 7 * tops + 101 * top_heads) % STATE_COUNT
        scores = self.pointer_scores[states.reshape(len(keys), -1), : biases.shape[1]]
        return scores, states, (cell + keys.repeat(len(cell) // len(keys), axis=0) * tops) % STATE_COUNT

    def label(self, words, hidden):
        return (hidden + words)[:, 0] % 36, self.label_scores[hidden, words][:, 0]

    def search(self, start_states, lengths, beam_size, skip_penalty=0):
        prepared = self.prepare(start_states, max(lengths, default=0) + 1)
        if skip_penalty:
            prepared += (np.full(len(lengths), skip_penalty),)
        return beam_search(lambda name, *arrays: getattr(self, name)(*arrays), prepared, lengths, beam_size)

    def derive(self, start_state, tree):
        """Return the score and the deprels of one tree, by following its oracle."""
        positions, keys, biases, _, hidden, cell = self.prepare([start_state], len(tree))
        total, deprels = 0.0, [-1] * len(tree)
        for top, top_head, pointer in np.concatenate(oracle(tree[None], [len(tree) - 1])).T:
            inputs = positions[:, top], positions[:, top_head]
            scores, hidden, cell = self.step(*inputs, keys, biases, hidden, cell)
            total += float(scores[0, 0, pointer])
            if top not in (0, pointer):
                (deprels[pointer],), (label_score,) = self.label(positions[:, pointer], hidden)
                total += float(label_score)
        return total, deprels


@pytest.mark.parametrize("skip_penalty", [0, 20])
def test_a_beam_as_wide_as_the_number_of_trees_equals_enumeration(skip_penalty, brute, rng):
    network, lengths = TableNetwork(rng, 5), rng.integers(1, 5, 40)
    heads, deprels = network.search(range(40), lengths, len(brute.trees(4)), skip_penalty)
    for sentence, length in enumerate(lengths):
        tree = max(brute.trees(length), key=lambda tree: network.derive(sentence, tree)[0])
        assert heads[sentence].tolist() == [*tree, *[0] * (4 - length)]
        assert deprels[sentence].tolist() == network.derive(sentence, tree)[1] + [-1] * (4 - length)


def test_every_tree_can_be_reached_greedily(brute, rng):
    trees = brute.trees(5)
    lengths, network = np.full(len(trees), 5), TableNetwork(rng, 6)
    pointers = iter(oracle(trees, lengths).pointers.T)
    network.step = lambda *arrays: (np.eye(6)[next(pointers), None], *arrays[-2:])
    np.testing.assert_array_equal(network.search(range(len(trees)), lengths, 1)[0], trees)


@pytest.mark.parametrize(("skip_penalty", "heads"), [(0, [0, 3, 0, 2]), (5, [0, 2, 0, 2])])
def test_the_skip_penalty_keeps_a_narrow_beam_from_passing_a_word(skip_penalty, heads, rng):
    """Word 2 is the root, and would rather take word 3 at once than word 1 first."""
    by_top = np.array([[-9, -9, 0, -9], [-9, 0, -9, -9], [-9, -1, -5, -0.5], [-9, -8, -9, 0]])
    network = TableNetwork(rng, 4)
    network.step = lambda tops, *arrays: (by_top[tops], *arrays[-2:])
    assert network.search([0], [3], 1, skip_penalty)[0].tolist() == [heads]


@pytest.mark.parametrize("beam_size", [1, 2, 5])
@pytest.mark.parametrize("broken_share", [0.0, 0.3, 1.0])
def test_any_scores_give_a_labelled_tree(beam_size, broken_share, brute, rng):
    network, lengths = TableNetwork(rng, 25), rng.integers(1, 25, 200)
    for table in (network.pointer_scores, network.label_scores):
        is_broken = rng.random(table.shape) < broken_share
        table[is_broken] = rng.choice([np.nan, np.inf, -np.inf], is_broken.sum())
    heads, deprels = network.search(range(200), lengths, beam_size, skip_penalty=beam_size - 1)
    assert all(brute.is_tree(row[: length + 1]) for row, length in zip(heads, lengths, strict=True))
    np.testing.assert_array_equal(deprels >= 0, heads > 0)


def test_batch_mates_change_nothing(rng):
    network, lengths = TableNetwork(rng, 15), rng.integers(0, 15, 30)
    together = np.stack(network.search(range(30), lengths, 3))
    for sentence, length in enumerate(lengths):
        alone = np.concatenate(network.search([sentence], [length], 3))
        np.testing.assert_array_equal(together[:, sentence, : length + 1], alone)


def test_an_empty_batch(rng):
    assert TableNetwork(rng, 1).search([], [], 5)[0].shape == (0, 1)


def test_an_empty_beam_is_refused(rng):
    with pytest.raises(ValueError, match="beam size"):
        TableNetwork(rng, 2).search([0], [1], 0)
