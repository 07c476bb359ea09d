"""Heads that are fixed in advance: checking that a tree can hold them, and making the decoders keep them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import SCORE_LIMIT, checked_batch

# Summed over 5,000 words, differences between free scores stay below the cost of dropping one kept head.
FREE_SCORE_LIMIT = SCORE_LIMIT / 20_000

_NO_FAULT, _NEGATIVE, _PAST_THE_END, _SELF_LOOP, _SECOND_ROOT, _CYCLE = range(6)
_CAUSES = {
    _NEGATIVE: "word {word} has head {head}, but a head cannot be negative",
    _PAST_THE_END: "word {word} has head {head}, but the sentence ends at word {length}",
    _SELF_LOOP: "word {word} is its own head",
    _SECOND_ROOT: "word {word} is a second root; only one word can have head 0",
    _CYCLE: "the heads form a cycle through word {word}",
}


class TreeFault(NamedTuple):
    """Why some heads fit no tree. `word` and `sentence` count from 0 over the whole block."""

    word: int
    sentence: int
    cause: str


def constrain(scores: np.ndarray, lengths: np.ndarray, kept_heads: np.ndarray) -> NDArray[np.float32]:
    """
    Return a copy of `scores` under which the decoders and the marginals keep the given heads.

    `kept_heads` has shape (batch, position) and is negative for free words; the root and padding are ignored.
    Where no tree of the wanted kind holds every kept head, a decoder keeps as many as it can.
    """
    scores, lengths = checked_batch(scores, lengths)
    if kept_heads.shape != scores.shape[:2]:
        raise ValueError(f"expected kept heads of shape {scores.shape[:2]}, got {kept_heads.shape}")
    positions = np.arange(scores.shape[1])
    sentences, words = np.nonzero((kept_heads >= 0) & (positions > 0) & (positions <= lengths[:, None]))
    heads = kept_heads[sentences, words]
    if np.any((heads > lengths[sentences]) | (heads == words)):
        raise ValueError("expected each kept head to be the root or another word of its sentence")

    # Unlike `clip`, `fmax` replaces NaN.
    constrained = np.fmax(scores, np.float32(-FREE_SCORE_LIMIT))
    np.minimum(constrained, np.float32(FREE_SCORE_LIMIT), out=constrained)
    # Overwriting the row loses nothing to float32 rounding, as adding a large bonus would.
    constrained[sentences, words] = -SCORE_LIMIT
    constrained[sentences, words, heads] = 0.0
    return constrained


def find_fault(heads: np.ndarray, offsets: np.ndarray) -> TreeFault | None:
    """
    Return a fault of the first sentence whose known heads fit no single-root tree, or None.

    `heads` has shape (word,) and holds positions within the sentence: from 1 for words, 0 for the root,
    -1 for unknown. Sentence `i` is `heads[offsets[i] : offsets[i + 1]]`. Time is linear in the words.
    """
    heads, offsets = np.array(heads, dtype=np.int64), np.array(offsets, dtype=np.int64)
    if np.any(np.diff(offsets, prepend=0, append=len(heads)) < 0):
        raise ValueError(f"expected sentence offsets that rise from 0 to at most {len(heads)}")
    kind, sentence, word = _first_fault(heads, offsets, np.full(len(heads), -1, dtype=np.int64))
    if kind == _NO_FAULT:
        return None
    start, stop = offsets[sentence : sentence + 2]
    cause = _CAUSES[kind].format(word=word - start + 1, head=heads[word], length=stop - start)
    return TreeFault(word, sentence, cause)


@compiled(nogil=True)
def _first_fault(heads: np.ndarray, offsets: np.ndarray, reached_from: np.ndarray) -> tuple[int, int, int]:
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        has_root = False
        for word in range(start, stop):
            head = heads[word]
            if head < -1:
                return _NEGATIVE, sentence, word
            if head > stop - start:
                return _PAST_THE_END, sentence, word
            if head == word - start + 1:
                return _SELF_LOOP, sentence, word
            if head == 0 and has_root:
                return _SECOND_ROOT, sentence, word
            has_root |= head == 0
        for word in range(start, stop):
            # The root and unknown heads both lead to an index before `start`.
            ancestor = word
            while ancestor >= start and reached_from[ancestor] < 0:
                reached_from[ancestor] = word
                ancestor = start + heads[ancestor] - 1
            if ancestor >= start and reached_from[ancestor] == word:
                return _CYCLE, sentence, ancestor
    return _NO_FAULT, 0, 0
