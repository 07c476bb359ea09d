"""Giving trees the habits of other languages: function words that they lack or add, and their labels."""

from typing import NamedTuple

import numpy as np
from numba import njit

from xling_parser.treebank.tags import UPOS_IDS
from xling_parser.word_order.grammars import HABITS

# The relations that re-linearising tells apart. `Trees.deprels` numbers them first, in this order.
DEPRELS = (
    "nsubj", "obj", "iobj", "obl", "ccomp", "xcomp", "csubj", "advcl", "advmod", "aux", "cop", "mark", "case",
    "nmod", "amod", "det", "nummod", "acl", "compound", "flat", "fixed", "goeswith", "appos", "expl", "cc",
    "conj", "parataxis", "list", "discourse", "vocative", "punct", "root",
)  # fmt: skip
_NSUBJ, _OBJ, _OBL, _AUX, _COP, _MARK, _CASE, _NMOD, _AMOD, _ACL = map(
    DEPRELS.index, ("nsubj", "obj", "obl", "aux", "cop", "mark", "case", "nmod", "amod", "acl")
)
_DET, _COMPOUND, _FLAT, _EXPL, _CC, _PUNCT = map(
    DEPRELS.index, ("det", "compound", "flat", "expl", "cc", "punct")
)
_ADP, _ADV, _AUX_TAG, _CCONJ, _DET_TAG, _NOUN, _PART, _PRON, _PROPN, _SCONJ, _VERB = (
    UPOS_IDS[tag]
    for tag in ("ADP", "ADV", "AUX", "CCONJ", "DET", "NOUN", "PART", "PRON", "PROPN", "SCONJ", "VERB")
)
(
    _DROP_CASE, _DROP_GENITIVE, _ADD_SUBJECT_CASE, _ADD_OBJECT_CASE, _ADD_GENITIVE, _COMPOUND_AS_NMOD,
    _DROP_DET, _DROP_AUX, _DROP_COP, _DROP_MARK, _DROP_INFINITIVE_MARK, _DROP_SUBJECT, _DROP_PUNCT,
    _ADD_AUX, _ADD_CONVERB, _ADD_DET, _ADD_REFLEXIVE, _NAME_AS_FLAT, _POSSESSIVE_AS_DET, _DET_AS_PRONOUN,
    _PRONOUN_AS_DET, _PARTICLE_AS_ADPOSITION, _PARTICIPLE_AS_ACL, _FUSE_TAGS, _ADD_LINKER, DISPLACE,
) = range(len(HABITS))  # fmt: skip

# The columns of a table of words.
SOURCE, TAG, HEAD, DEPREL, PLACE = range(5)
# A word gains at most two auxiliaries and two markers.
MOST_GROWTH = 5


class Trees(NamedTuple):
    """Annotated sentences, end to end."""

    upos: np.ndarray
    heads: np.ndarray
    deprels: np.ndarray
    offsets: np.ndarray


@njit(cache=True, nogil=True)
def _dropping_habit(tag: int, deprel: int, head_deprel: int) -> int:
    if deprel == _DET:
        return _DROP_DET
    if deprel == _CASE:
        return _DROP_GENITIVE if head_deprel == _NMOD else _DROP_CASE
    if deprel == _AUX:
        return _DROP_AUX
    if deprel == _COP:
        return _DROP_COP
    if deprel == _MARK:
        return _DROP_INFINITIVE_MARK if tag == _PART else _DROP_MARK
    if deprel == _EXPL or deprel == _NSUBJ and tag == _PRON:
        return _DROP_SUBJECT
    return _DROP_PUNCT if deprel == _PUNCT else -1


@njit(cache=True, nogil=True)
def _acts(chance: float) -> bool:
    return chance > 0 and np.random.random() < chance


@njit(cache=True, nogil=True)
def _attach(words: np.ndarray, count: int, head: int, tag: int, deprel: int, lenders: np.ndarray) -> int:
    """Add a function word before `head`. It borrows the vector of a word with its tag."""
    words[count, SOURCE], words[count, TAG], words[count, DEPREL] = lenders[tag], tag, deprel
    words[count, HEAD], words[count, PLACE] = head, words[head, PLACE] - 1
    return count + 1


@njit(cache=True, nogil=True)
def _relabel(words: np.ndarray, word: int, is_leaf: bool, habits: np.ndarray) -> None:
    tag, deprel = words[word, TAG], words[word, DEPREL]
    if tag == _PART and (deprel in (_MARK, _CASE)) and _acts(habits[_PARTICLE_AS_ADPOSITION]):
        words[word, TAG] = _ADP
    elif tag == _PRON and deprel == _NMOD and is_leaf and _acts(habits[_POSSESSIVE_AS_DET]):
        words[word, TAG], words[word, DEPREL] = _DET_TAG, _DET
    elif deprel == _DET and _acts(habits[_DET_AS_PRONOUN]):
        words[word, TAG] = _PRON
    elif tag == _PRON and (deprel in (_NSUBJ, _OBJ, _OBL)) and _acts(habits[_PRONOUN_AS_DET] / 2):
        words[word, TAG] = _DET_TAG
    elif tag == _VERB and deprel == _AMOD and _acts(habits[_PARTICIPLE_AS_ACL]):
        words[word, DEPREL] = _ACL
    elif deprel == _COMPOUND and tag == _PROPN and words[words[word, HEAD], TAG] == _PROPN:
        if is_leaf and _acts(habits[_NAME_AS_FLAT]):
            words[word, DEPREL] = _FLAT
    elif deprel == _COMPOUND and (tag in (_NOUN, _PROPN)) and _acts(habits[_COMPOUND_AS_NMOD]):
        words[word, DEPREL] = _NMOD
        # The parts of a compound hang side by side, but genitives form a chain.
        if word + 1 < words[word, HEAD] == words[word + 1, HEAD] and words[word + 1, DEPREL] == _COMPOUND:
            words[word, HEAD] = word + 1


@njit(cache=True, nogil=True)
def _drops(words: np.ndarray, word: int, habits: np.ndarray) -> bool:
    """Whether a childless word goes. If so, another may take its tag."""
    head, deprel = words[word, HEAD], words[word, DEPREL]
    habit = _dropping_habit(words[word, TAG], deprel, words[head, DEPREL])
    fusing = habits[_FUSE_TAGS] * habits[_DROP_CASE]
    if deprel == _CC and words[head, HEAD] >= 0 and _acts(fusing):
        words[words[head, HEAD], TAG] = _CCONJ
        return True
    if habit < 0 or not _acts(habits[habit]):
        return False
    if (habit == _DROP_MARK or deprel == _CASE and words[head, DEPREL] == _OBL) and _acts(fusing):
        words[head, TAG] = _SCONJ if habit == _DROP_MARK else _ADV
    return True


@njit(cache=True, nogil=True)
def rewrite(words: np.ndarray, count: int, habits: np.ndarray, lenders: np.ndarray) -> int:
    """
    Apply `habits` to the first `count` rows of `words`, whose heads are rows, or -1 for the root.

    Return the new number of rows. A dropped word keeps its row, with the head -2.
    """
    length = count
    has_child, has_det, has_object = np.zeros((3, length), np.bool_)
    for word in range(length):
        if words[word, HEAD] >= 0:
            has_child[words[word, HEAD]] = True
            has_object[words[word, HEAD]] |= words[word, DEPREL] == _OBJ
            has_det[words[word, HEAD]] |= words[word, DEPREL] == _DET or words[word, TAG] == _PRON
    for word in range(length):
        tag, given_deprel = words[word, TAG], words[word, DEPREL]
        if words[word, HEAD] >= 0:
            if not has_child[word] and _drops(words, word, habits):
                words[word, HEAD] = -2
                continue
            _relabel(words, word, not has_child[word], habits)
        deprel, marking = words[word, DEPREL], 0.0
        if tag == _VERB and _acts(habits[_ADD_AUX]):
            if _acts(habits[_ADD_CONVERB] / 2):
                count = _attach(words, count, word, _SCONJ, _MARK, lenders)
            for _ in range(1 + _acts(0.4)):
                count = _attach(words, count, word, _AUX_TAG, _AUX, lenders)
        elif tag == _VERB and not has_object[word] and _acts(habits[_ADD_REFLEXIVE] / 2):
            count = _attach(words, count, word, _PRON, _EXPL, lenders)
            words[count - 1, PLACE] += 2 * _acts(0.3)
        elif tag == _NOUN and deprel != _COMPOUND and not has_det[word] and _acts(habits[_ADD_DET]):
            count = _attach(words, count, word, _DET_TAG, _DET, lenders)
        if deprel == _NMOD and given_deprel == _COMPOUND:
            marking = habits[_ADD_GENITIVE]
        elif (tag in (_NOUN, _PROPN, _PRON)) and (deprel in (_NSUBJ, _OBJ)):
            marking = habits[_ADD_SUBJECT_CASE if deprel == _NSUBJ else _ADD_OBJECT_CASE]
        if _acts(marking):
            count = _attach(words, count, word, _ADP, _CASE, lenders)
        elif (deprel in (_NMOD, _AMOD, _ACL)) and _acts(habits[_ADD_LINKER]):
            count = _attach(words, count, word, _PART, _CASE if deprel == _NMOD else _MARK, lenders)
            words[count - 1, PLACE] += 2
    return count
