"""Finding the passages of many small files: which of their sentences are in one language."""

from itertools import pairwise

import numpy as np

from xling_parser.treebank.tags import ROOT_TAG
from xling_parser.word_order.passages import passage_bounds

# A shorter passage would only confirm the parser's first guess about it.
MIN_PASSAGE_WORDS = 100
_TAGS = ROOT_TAG + 1
# Counts imagined for each pair of tags.
_PRIOR = 0.06
# Related languages explain each other's tags a little. Files are pooled if they gain this much a word.
_LEAST_GAIN = 0.2


def find_passages(upos: np.ndarray, offsets: np.ndarray, file_starts: np.ndarray) -> list[np.ndarray]:
    """
    The sentences of each passage. `file_starts` holds each file's first sentence, then the sentence count.

    A file is cut where its language changes, and so is a run of files too short to judge alone. A piece
    then joins the passage of earlier files whose tags explain its own best.
    """
    is_short = np.diff(offsets[file_starts]) < MIN_PASSAGE_WORDS
    stretch_starts = file_starts[np.concatenate([[True], ~(is_short[:-1] & is_short[1:]), [True]])]
    stretches = [_pieces(upos, offsets, start, stop) for start, stop in pairwise(stretch_starts.tolist())]
    if len(stretches) == 1:
        return stretches[0]
    evidence = _Evidence(len(upos) + len(offsets))
    passages: list[list[np.ndarray]] = []
    # Shape: (passage, tag, next tag)
    totals = np.zeros((0, _TAGS, _TAGS), np.int64)
    for pieces in stretches:
        earlier = len(passages)
        for piece in pieces:
            pairs = _tag_pairs(upos, offsets[piece[0] : piece[-1] + 2])
            gains = evidence(totals[:earlier] + pairs) - evidence(totals[:earlier]) - evidence(pairs)
            if earlier and gains.max() > _LEAST_GAIN * min(pairs.sum(), totals[gains.argmax()].sum(), 300):
                passages[gains.argmax()].append(piece)
                totals[gains.argmax()] += pairs
            else:
                passages.append([piece])
                totals = np.concatenate([totals, pairs[None]])
    return [np.concatenate(pieces) for pieces in passages]


def _pieces(upos: np.ndarray, offsets: np.ndarray, start: int, stop: int) -> list[np.ndarray]:
    tags = upos[offsets[start] : offsets[stop]]
    if len(tags) < MIN_PASSAGE_WORDS:
        return [np.arange(start, stop)]
    bounds = passage_bounds(tags, offsets[start : stop + 1] - offsets[start])
    return [np.arange(start + first, start + last) for first, last in pairwise(bounds)]


def _tag_pairs(upos: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Counts of neighbouring tags, with the root's at the ends of sentences. Shape: (tag, next tag)"""
    tags = np.insert(upos[offsets[0] : offsets[-1]], offsets - offsets[0], ROOT_TAG)
    return np.bincount(tags[:-1] * _TAGS + tags[1:], minlength=_TAGS**2).reshape(_TAGS, _TAGS)


class _Evidence:
    """The log probability of at most `most` pairs of tags, under a Markov chain with a Dirichlet prior."""

    def __init__(self, most: int) -> None:
        self._pairs, self._rows = (
            np.concatenate([[0], np.log(np.arange(most) + prior).cumsum()])
            for prior in (_PRIOR, _PRIOR * _TAGS)
        )

    def __call__(self, pairs: np.ndarray) -> np.ndarray:
        return np.asarray(self._pairs[pairs].sum((-1, -2)) - self._rows[pairs.sum(-1)].sum(-1))
