import numpy as np
import pytest

from xling_parser.trees.transitions import oracle


def test_she_eats_fish():
    tops, top_heads, pointers = oracle(np.array([[0, 2, 0, 2]]), np.array([3]))
    steps = list(zip(tops[0], pointers[0], strict=True))
    assert steps == [(0, 2), (2, 1), (1, 1), (2, 3), (3, 3), (2, 2), (0, 0)]
    assert top_heads[0].tolist() == [0, 0, 2, 0, 2, 0, 0]


def test_steps_rebuild_any_tree_from_left_to_right(rng, random_tree):
    lengths = rng.integers(1, 30, 200)
    heads = np.full((200, 30), -1)
    for row, length in zip(heads, lengths, strict=True):
        row[1 : length + 1] = random_tree(length)[1:]

    for gold, length, *arrays in zip(heads, lengths, *oracle(heads, lengths), strict=True):
        steps = np.stack(arrays, axis=1)
        stack, rebuilt, latest = [0], np.full(30, -1), np.zeros(30)
        for top, top_head, pointer in steps[: 2 * length + 1]:
            assert (top_head, top) == tuple([0, *stack][-2:])
            if pointer == top:
                stack.pop()
            else:
                assert pointer > latest[top]
                rebuilt[pointer], latest[top] = top, pointer
                stack.append(pointer)
        assert not stack
        assert not steps[2 * length + 1 :].any()
        np.testing.assert_array_equal(rebuilt, gold)


@pytest.mark.parametrize("heads", [[0, 3, 2], [2, 1, 1], [0, 2, 1], [0, -1, 1], [0, 4, 1]])
def test_heads_that_form_no_tree_are_refused(heads):
    with pytest.raises(ValueError, match="form a tree"):
        oracle(np.array([[0, *heads]]), np.array([3]))
