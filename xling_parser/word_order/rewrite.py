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
_NSUBJ, _OBJ, _AUX, _COP, _MARK, _CASE, _NMOD, _DET, _COMPOUND, _FLAT, _EXPL, _PUNCT = map(
    DEPRELS.index,
    ("nsubj", "obj", "aux", "cop", "mark", "case", "nmod", "det", "compound", "flat", "expl", "punct"),
)
_ADP, _AUX_TAG, _DET_TAG, _NOUN, _PART, _PRON, _PROPN, _VERB = (
    UPOS_IDS[tag] for tag in ("ADP", "AUX", "DET", "NOUN", "PART", "PRON", "PROPN", "VERB")
)
(
    _DROP_CASE, _DROP_GENITIVE, _ADD_SUBJECT_CASE, _ADD_OBJECT_CASE, _ADD_GENITIVE, _COMPOUND_AS_NMOD,
    _DROP_DET, _DROP_AUX, _DROP_COP, _DROP_MARK, _DROP_INFINITIVE_MARK, _DROP_SUBJECT, _DROP_PUNCT,
    _ADD_AUX, _ADD_DET, _ADD_REFLEXIVE, _NAME_AS_FLAT, _POSSESSIVE_AS_DET, _DET_AS_PRONOUN,
    _PARTICLE_AS_ADPOSITION,
) = range(len(HABITS))  # fmt: skip

# The columns of a table of words.
SOURCE, TAG, HEAD, DEPREL, PLACE = range(5)
# A word gains at most a determiner and an adposition, or two auxiliaries.
MOST_GROWTH = 3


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
        tag, head, deprel = words[word, TAG], words[word, HEAD], words[word, DEPREL]
        if tag == _VERB and _acts(habits[_ADD_AUX]):
            has_child[word] = True
            for _ in range(1 + _acts(0.4)):
                count = _attach(words, count, word, _AUX_TAG, _AUX, lenders)
        elif tag == _VERB and not has_object[word] and _acts(habits[_ADD_REFLEXIVE] / 2):
            has_child[word] = True
            count = _attach(words, count, word, _PRON, _EXPL, lenders)
            words[count - 1, PLACE] += 2 * _acts(0.3)
        if head < 0:
            continue
        habit = _dropping_habit(tag, deprel, words[head, DEPREL])
        is_noun = tag == _NOUN or tag == _PROPN
        marker = 0.0
        if habit >= 0 and not has_child[word] and _acts(habits[habit]):
            words[word, HEAD] = -2
            continue
        if tag == _PART and (deprel == _MARK or deprel == _CASE) and _acts(habits[_PARTICLE_AS_ADPOSITION]):
            words[word, TAG] = _ADP
        elif tag == _PRON and deprel == _NMOD and not has_child[word] and _acts(habits[_POSSESSIVE_AS_DET]):
            words[word, TAG], words[word, DEPREL] = _DET_TAG, _DET
        elif deprel == _DET and _acts(habits[_DET_AS_PRONOUN]):
            words[word, TAG] = _PRON
        elif deprel == _COMPOUND and tag == _PROPN and words[head, TAG] == _PROPN:
            if not has_child[word] and _acts(habits[_NAME_AS_FLAT]):
                words[word, DEPREL] = _FLAT
        elif deprel == _COMPOUND and is_noun and _acts(habits[_COMPOUND_AS_NMOD]):
            words[word, DEPREL] = _NMOD
            marker = habits[_ADD_GENITIVE]
        elif (is_noun or tag == _PRON) and (deprel == _NSUBJ or deprel == _OBJ):
            marker = habits[_ADD_SUBJECT_CASE if deprel == _NSUBJ else _ADD_OBJECT_CASE]
        if (
            tag == _NOUN
            and words[word, DEPREL] != _COMPOUND
            and not has_det[word]
            and _acts(habits[_ADD_DET])
        ):
            count = _attach(words, count, word, _DET_TAG, _DET, lenders)
        if _acts(marker):
            count = _attach(words, count, word, _ADP, _CASE, lenders)
    return count
