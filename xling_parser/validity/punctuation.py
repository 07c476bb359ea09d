"""Projective punctuation: checking it, and moving the marks that are not."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import UPOS_IDS
from xling_parser.trees.constraints import FREE_SCORE_LIMIT
from xling_parser.validity.rules import BITS, RELATIONS, Rule
from xling_parser.validity.words import NO_RELATION

_PUNCT_TAG, _PUNCT = UPOS_IDS["PUNCT"], RELATIONS["punct"]
_IS_PROJECTIVE, _SPLITS_NO_ARC = BITS[Rule.PUNCT_IS_PROJECTIVE], BITS[Rule.PUNCT_SPLITS_NO_ARC]

# Moving one mark can put another in the wrong.
_PASSES = 4


@compiled(nogil=True)
def check_punctuation(heads: np.ndarray, mark: int, rules: int) -> int:
    """Which of `rules` the arc to `mark` breaks, whatever the negative (unknown) `heads` turn out to be."""
    head, broken = heads[mark], 0
    if head <= 0:
        return 0
    low, high = min(head, mark), max(head, mark)
    if rules & _IS_PROJECTIVE:
        for word in range(low + 1, high):
            if not low <= heads[word] <= high and not _may_dominate(heads, head, word):
                broken |= _IS_PROJECTIVE
                break
    if rules & _SPLITS_NO_ARC:
        # An arc that also passes over the mark's head is not the mark's fault.
        for word in range(low + 1, high):
            other = heads[word]
            passes_mark = other > mark if head < mark else 0 < other < mark
            if passes_mark and not _may_dominate(heads, other, mark):
                return broken | _SPLITS_NO_ARC
        if high - low > 1:
            for word in range(mark + 1, len(heads)) if head < mark else range(1, mark):
                if low < heads[word] < high and not _may_dominate(heads, heads[word], mark):
                    return broken | _SPLITS_NO_ARC
    return broken


@compiled(nogil=True)
def _may_dominate(heads: np.ndarray, ancestor: int, word: int) -> bool:
    while word != ancestor and heads[word] > 0:
        word = heads[word]
    if word == ancestor or heads[word] == 0:
        return word == ancestor
    # `word` tops a fragment, which can go under anything that is not inside it.
    while heads[ancestor] > 0:
        ancestor = heads[ancestor]
    return ancestor != word


@compiled(nogil=True, inline="always")
def will_be_punct(facts: np.record) -> bool:
    if facts.kept_relation != NO_RELATION:
        return bool(facts.kept_relation == _PUNCT)
    return bool(facts.external_upos == _PUNCT_TAG)


@compiled(nogil=True)
def move_marks(
    scores: np.ndarray, lengths: np.ndarray, facts: np.ndarray, heads: np.ndarray, rules: int
) -> None:
    """In `heads` (batch, position), give each mark that breaks a rule the best head that does not."""
    for sentence in range(len(lengths)):
        tree = heads[sentence, : lengths[sentence] + 1]
        for _ in range(_PASSES):
            has_moved = False
            for mark in range(1, len(tree)):
                if will_be_punct(facts[sentence, mark]) and check_punctuation(tree, mark, rules):
                    has_moved |= _move(scores[sentence, mark], tree, mark, rules)
            if not has_moved:
                break


@compiled(nogil=True)
def _move(scores: np.ndarray, heads: np.ndarray, mark: int, rules: int) -> bool:
    old_head = best_head = heads[mark]
    best_score = -FREE_SCORE_LIMIT
    # Near heads come first: they are the likeliest to fit, and then spare the others their check.
    for distance in range(1, len(heads)):
        for head in (mark - distance, mark + distance):
            if 0 < head < len(heads) and scores[head] > best_score and not _may_dominate(heads, mark, head):
                heads[mark] = head
                if not check_punctuation(heads, mark, rules):
                    best_head, best_score = head, scores[head]
    heads[mark] = best_head
    return bool(best_head != old_head)
