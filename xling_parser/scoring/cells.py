"""Comparing the cells of matched words in compiled loops, for columns with too many values to decode."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import Field

_TAB, _BAR, _COLON, _STEP, _BLANK, _ZERO, _NINE = b"\t|:>_09"
_FORM, _LEMMA, _FEATS, _DEPS = map(int, (Field.FORM, Field.LEMMA, Field.FEATS, Field.DEPS))
_ONE = np.uint64(1)
_FNV_PRIME = 0x100000001B3
# The columns of `enhanced_arcs`.
WORD, HEAD, LABEL, UNIVERSAL_LABEL = range(4)


@compiled(nogil=True)
def same_cells(
    gold_text: np.ndarray,
    gold_cells: np.ndarray,
    gold_words: np.ndarray,
    text: np.ndarray,
    cells: np.ndarray,
    words: np.ndarray,
) -> np.ndarray:
    """
    Whether each pair of words agrees in the columns from FORM to FEATS. Shape: (column, pair)

    Where the gold has no lemma, any lemma agrees.
    """
    is_same = np.ones((_FEATS + 1, len(words)), np.bool_)
    for pair in range(len(words)):
        gold_word, word = gold_words[pair], words[pair]
        for field in range(_FORM, _FEATS + 1):
            # Unsigned indices spare the wrap-around check.
            gold_at, at = np.uint64(gold_cells[gold_word, field]), np.uint64(cells[word, field])
            if field == _LEMMA and gold_text[gold_at] == _BLANK and gold_text[gold_at + _ONE] == _TAB:
                continue
            while gold_text[gold_at] == text[at] and text[at] != _TAB:
                gold_at, at = gold_at + _ONE, at + _ONE
            is_same[field, pair] = gold_text[gold_at] == text[at]
    return is_same


@compiled(nogil=True)
def enhanced_arcs(text: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """
    The arcs in DEPS, less those from empty nodes, with 64-bit hashes for labels. Shape: (arc, 4)

    A label may be a path such as `conj:and>obl:in`, whose universal label is `conj>obl`.
    """
    # An arc takes three bytes at least, with its separator.
    size = 0
    for word in range(len(cells)):
        size += (cells[word, _DEPS + 1] - cells[word, _DEPS]) // 3
    arcs, count = np.empty((size, 4), np.int64), 0
    for word in range(len(cells)):
        at = start = np.int64(cells[word, _DEPS])
        while at < cells[word, _DEPS + 1]:
            head = label = universal = 0
            while _ZERO <= text[at] <= _NINE:
                head = min(10 * head + text[at] - _ZERO, len(cells) + 1)
                at += 1
            is_arc, in_subtype = at > start and text[at] == _COLON, False
            at += is_arc
            while text[at] != _BAR and text[at] != _TAB:
                in_subtype = text[at] == _COLON or (in_subtype and text[at] != _STEP)
                label = (label ^ text[at]) * _FNV_PRIME
                if not in_subtype:
                    universal = (universal ^ text[at]) * _FNV_PRIME
                at += 1
            if is_arc:
                arcs[count, WORD], arcs[count, HEAD] = word, head
                arcs[count, LABEL], arcs[count, UNIVERSAL_LABEL] = label, universal
                count += 1
            at = start = at + 1
    return arcs[:count]


@compiled(nogil=True)
def count_common_arcs(gold_arcs: np.ndarray, arcs: np.ndarray) -> tuple[int, int]:
    """The pairs that agree in label, and in universal label. Both are in order of their words."""
    exact = universal = first = 0
    for arc in arcs:
        while first < len(gold_arcs) and gold_arcs[first, WORD] < arc[WORD]:
            first += 1
        gold = first
        while gold < len(gold_arcs) and gold_arcs[gold, WORD] == arc[WORD]:
            if gold_arcs[gold, HEAD] == arc[HEAD]:
                exact += gold_arcs[gold, LABEL] == arc[LABEL]
                universal += gold_arcs[gold, UNIVERSAL_LABEL] == arc[UNIVERSAL_LABEL]
            gold += 1
    return exact, universal
