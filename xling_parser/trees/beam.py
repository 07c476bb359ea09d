"""Beam search over stack-pointer transitions, batched over sentences and hypotheses."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import bounded, checked_lengths

# Calls the `StackPointer` method named by the first argument on the arrays that follow.
RunStage = Callable[..., Sequence[np.ndarray]]


class _Beams(NamedTuple):
    """Hypotheses, with shape (sentence, slot) unless noted."""

    # Minus infinity in a slot that holds no hypothesis.
    scores: NDArray[np.float64]
    # The slot that the hypothesis was in a step earlier.
    origins: NDArray[np.int64]
    tops: NDArray[np.int64]
    top_heads: NDArray[np.int64]
    # The top's latest dependent: 0 if it has none, which means that the last step attached the top.
    latest_dependents: NDArray[np.int64]
    # The rightmost word that has been popped or has taken a dependent on its right. A word to its left that
    # still has no head is skipped: only a crossing arc can reach it.
    frontiers: NDArray[np.int64]
    # Shape: (sentence, slot, position), and -1 where there is none yet.
    heads: NDArray[np.int32]
    deprels: NDArray[np.int32]


def beam_search(
    run: RunStage, prepared: Sequence[np.ndarray], lengths: np.ndarray, beam_size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """
    Return the heads and deprels, each of shape (batch, position), of the best derivation found.

    `prepared` is the output of `StackPointer.prepare`. Every result is a tree with one root. Heads are 0 at
    position 0 and on padding; deprels are -1 there and for the word that hangs from the root.

    Skipping a word costs little at the time and much at the end, so such hypotheses crowd out better ones.
    The skip penalty is charged for each skipped word and paid back when it is attached. It thus decides which
    hypotheses stay in the beam, but changes no finished tree's score.
    """
    if beam_size < 1:
        raise ValueError(f"expected a beam size of at least 1, got {beam_size}")
    word_inputs, pointer_keys, pointer_biases, label_dependents, hidden, cell, *optional = prepared
    batch_size, width = pointer_biases.shape
    skip_penalty = float(optional[0].max(initial=0)) if optional else 0.0
    lengths = checked_lengths(lengths, batch_size, width)

    # With the longest first, the unfinished sentences are always a leading slice, which costs no copy.
    order = np.argsort(-lengths, kind="stable")
    lengths, pointer_keys, pointer_biases = lengths[order], pointer_keys[order], pointer_biases[order]
    # Shape: (sentence, 1), the first rows of each sentence in arrays flattened over words and over slots.
    word_starts, slot_starts = order[:, None] * width, np.arange(batch_size)[:, None] * beam_size
    word_inputs = word_inputs.reshape(-1, word_inputs.shape[-1])
    label_dependents = label_dependents.reshape(-1, label_dependents.shape[-1])
    hidden, cell = hidden[order].repeat(beam_size, axis=0), cell[order].repeat(beam_size, axis=0)

    # A sentence takes an odd number of steps, so it ends in the second of the two alternating buffers.
    buffers = [_start_beams(batch_size, beam_size, width) for _ in range(2)]
    step_counts = 2 * lengths + 1
    for step in range(step_counts.max(initial=0)):
        active = np.count_nonzero(step_counts > step)
        before, after = buffers[step % 2], buffers[1 - step % 2]
        origins = (slot_starts[:active] + before.origins[:active]).ravel()
        log_probabilities, hidden, cell = run(
            "step",
            word_inputs.take((word_starts[:active] + before.tops[:active]).ravel(), axis=0),
            word_inputs.take((word_starts[:active] + before.top_heads[:active]).ravel(), axis=0),
            pointer_keys[:active],
            pointer_biases[:active],
            hidden.take(origins, axis=0),
            cell.take(origins, axis=0),
        )
        log_probabilities = np.ascontiguousarray(log_probabilities, dtype=np.float32)
        _advance(log_probabilities, lengths, skip_penalty, before, after)

        # The word that hangs from the root takes no label.
        sentences, slots = np.nonzero(
            (after.latest_dependents[:active] == 0) & (after.top_heads[:active] > 0)
        )
        if len(sentences):
            words = after.tops[sentences, slots]
            deprels, label_scores = run(
                "label",
                label_dependents.take(word_starts[sentences, 0] + words, axis=0),
                hidden.take(slot_starts[sentences, 0] + after.origins[sentences, slots], axis=0),
            )
            after.deprels[sentences, slots, words] = deprels
            after.scores[sentences, slots] += np.where(np.isfinite(label_scores), label_scores, 0.0)

    # The last step attaches nothing, so the slots are still in order of score.
    final, restore = buffers[1], np.argsort(order)
    return final.heads[restore, 0].clip(min=0).astype(np.int64), final.deprels[restore, 0].astype(np.int64)


def _start_beams(batch_size: int, beam_size: int, width: int) -> _Beams:
    scores = np.full((batch_size, beam_size), -np.inf)
    scores[:, 0] = 0.0
    origins, tops, top_heads, latest_dependents, frontiers = np.zeros(
        (5, batch_size, beam_size), dtype=np.int64
    )
    heads, deprels = np.full((2, batch_size, beam_size, width), -1, dtype=np.int32)
    heads[:, :, 0] = 0
    return _Beams(scores, origins, tops, top_heads, latest_dependents, frontiers, heads, deprels)


@compiled(nogil=True)
def _advance(
    log_probabilities: np.ndarray, lengths: np.ndarray, skip_penalty: float, before: _Beams, after: _Beams
) -> None:
    """Fill `after` with the best legal continuations of `before`, given scores (sentence, slot, position)."""
    active, beam_size, _ = log_probabilities.shape
    for sentence in range(active):
        length = lengths[sentence]
        # Until the moves are applied below, `tops` holds the position that each one points at.
        scores, origins, tops = after.scores[sentence], after.origins[sentence], after.tops[sentence]
        for slot in range(beam_size):
            scores[slot], origins[slot], tops[slot] = -np.inf, 0, 0

        for origin in range(beam_size):
            score, heads = before.scores[sentence, origin], before.heads[sentence, origin]
            top, latest = before.tops[sentence, origin], before.latest_dependents[sentence, origin]
            frontier = before.frontiers[sentence, origin]
            # The words that are skipped if the frontier moves to the top.
            passed = 0
            for word in range(frontier + 1, top):
                passed += heads[word] < 0
            for pointer in range(length + 1):
                total = score + bounded(log_probabilities[sentence, origin, pointer])
                if pointer >= top:
                    total -= skip_penalty * passed
                if pointer < frontier and pointer != top:
                    total += skip_penalty
                if total <= scores[beam_size - 1]:
                    continue
                can_attach = pointer > latest and heads[pointer] < 0
                if can_attach or (pointer == top and _can_pop(heads, length, top)):
                    slot = beam_size - 1
                    while slot > 0 and total > scores[slot - 1]:
                        scores[slot] = scores[slot - 1]
                        origins[slot], tops[slot] = origins[slot - 1], tops[slot - 1]
                        slot -= 1
                    scores[slot], origins[slot], tops[slot] = total, origin, pointer

        for slot in range(beam_size):
            origin, pointer = origins[slot], tops[slot]
            heads, top = after.heads[sentence, slot], before.tops[sentence, origin]
            for word in range(1, length + 1):
                heads[word] = before.heads[sentence, origin, word]
                after.deprels[sentence, slot, word] = before.deprels[sentence, origin, word]
            frontier = before.frontiers[sentence, origin]
            after.frontiers[sentence, slot] = max(frontier, top) if pointer >= top else frontier
            if pointer == top:
                tops[slot], after.latest_dependents[sentence, slot] = heads[top], top
            elif pointer > 0:
                heads[pointer], after.latest_dependents[sentence, slot] = top, 0
            after.top_heads[sentence, slot] = heads[tops[slot]]


@compiled(nogil=True)
def _can_pop(heads: np.ndarray, length: int, top: int) -> bool:
    """
    Tell whether a single-root tree can still be finished after popping `top`.

    A newly attached word may take any free word, so one further attachment is enough. It needs a word on the
    stack, other than the root, whose latest dependent (the next word up the stack) precedes a free word.
    """
    last_free = length
    while last_free > 0 and heads[last_free] >= 0:
        last_free -= 1
    word = top
    while heads[word] > 0:
        if word < last_free:
            return True
        word = heads[word]
    return last_free == 0
