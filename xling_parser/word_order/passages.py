"""Finding where a text changes language, from its sequences of tags."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import ROOT_TAG

_TAGS = ROOT_TAG + 1
# Counts imagined for each pair of tags.
_PRIOR = 0.06


def passage_bounds(upos: np.ndarray, offsets: np.ndarray) -> list[int]:
    """
    The sentences at which passages start, and then the number of sentences.

    A stretch is cut in two where two Markov chains over tags explain it better than one, and so on.
    """
    counts = np.arange(len(upos) + len(offsets))
    logs = np.log(counts + _PRIOR), np.log(counts + _PRIOR * _TAGS)
    bounds, pending = [0], [(0, len(offsets) - 1)]
    while pending:
        start, stop = pending.pop()
        cut, gain = _best_cut(upos, offsets[start : stop + 1], *logs)
        # The best of many places needs better odds than the best of few.
        if gain > max(0, 2 * np.log(stop - start) - 4):
            pending += [(start + cut, stop), (start, start + cut)]
        else:
            bounds.append(stop)
    return bounds


@compiled(nogil=True)
def _best_cut(
    upos: np.ndarray, offsets: np.ndarray, pair_logs: np.ndarray, tag_logs: np.ndarray
) -> tuple[int, float]:
    count = len(offsets) - 1
    # The log probability of the first, and of the last, `i` sentences under a Dirichlet prior.
    evidence = np.zeros((2, count + 1))
    for side in range(2):
        pairs, totals = np.zeros((_TAGS, _TAGS), np.int64), np.zeros(_TAGS, np.int64)
        total = 0.0
        for step in range(count):
            sentence = count - 1 - step if side else step
            previous = ROOT_TAG
            for word in range(offsets[sentence], offsets[sentence + 1] + 1):
                tag = upos[word] if word < offsets[sentence + 1] else ROOT_TAG
                total += pair_logs[pairs[previous, tag]] - tag_logs[totals[previous]]
                pairs[previous, tag] += 1
                totals[previous] += 1
                previous = tag
            evidence[side, step + 1] = total
    best, best_gain = 0, 0.0
    for cut in range(1, count):
        gain = evidence[0, cut] + evidence[1, count - cut] - evidence[0, count]
        if gain > best_gain:
            best, best_gain = cut, gain
    return best, best_gain
