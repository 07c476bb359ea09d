"""Giving a tree the habits of a sampled grammar. `habits.py` has each one's rule, with an example."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import UPOS

# The relations that re-linearising tells apart. `Trees.deprels` numbers them first, in this order.
DEPRELS = (
    "nsubj", "obj", "iobj", "obl", "ccomp", "xcomp", "csubj", "advcl", "advmod", "aux", "cop", "mark", "case",
    "nmod", "amod", "det", "nummod", "acl", "compound", "flat", "fixed", "goeswith", "appos", "expl", "cc",
    "conj", "parataxis", "list", "discourse", "vocative", "punct", "root",
)  # fmt: skip


def _constants(name: str, members: Sequence[str], start: int) -> Any:
    """Numbers by name, as in `Deprel.nmod` and `Tag.NOUN`, in a form that compiled code can read."""
    return IntEnum(name, members, start=start, module=__name__)


Deprel, Tag = _constants("Deprel", DEPRELS, 0), _constants("Tag", UPOS[1:], 1)

# A word while its sentence is rewritten. Added words follow the given ones.
WORD = np.dtype(
    [
        ("source", np.int64),  # the given word, counted through the batch, whose vector it takes
        ("tag", np.int64),
        ("head", np.int64),  # a word of the sentence, from 0, or `NO_HEAD`
        ("deprel", np.int64),
        ("place", np.int64),  # twice a given word's index, which leaves room for added words between
        ("is_added", np.bool_),
        ("is_dropped", np.bool_),
    ],
    align=True,
)
# The head of the root, and of a dropped word.
NO_HEAD = -1
# A word gains at most two auxiliaries and two markers.
MOST_GROWTH = 5
_BEFORE, _AFTER = -1, 1
_SECOND_AUXILIARY_CHANCE, _REFLEXIVE_AFTER_CHANCE = 0.4, 0.3

# One record of `habits.HABIT_RATES`.
HabitRates = Any


class Trees(NamedTuple):
    """Annotated sentences, end to end."""

    upos: np.ndarray
    heads: np.ndarray
    deprels: np.ndarray
    offsets: np.ndarray


@compiled(nogil=True)
def rewrite(words: np.ndarray, length: int, rates: HabitRates, latest_with_tag: np.ndarray) -> int:
    """
    Drop, relabel and add to the first `length` of `words`, and return how many there now are.

    An added word takes the vector of the given word that `latest_with_tag` has for its tag.
    """
    has_child, has_det, has_object = np.zeros((3, length), np.bool_)
    for index in range(length):
        word = words[index]
        if word.head != NO_HEAD:
            has_child[word.head] = True
            has_object[word.head] |= word.deprel == Deprel.obj
            has_det[word.head] |= word.deprel == Deprel.det or word.tag == Tag.PRON
    count = length
    for index in range(length):
        word = words[index]
        # What a word gains goes by its tag before it is relabelled.
        tag, was_compound = word.tag, word.deprel == Deprel.compound
        if word.head != NO_HEAD:
            if not has_child[index] and _drop(words, index, rates):
                word.head, word.is_dropped = NO_HEAD, True
                continue
            _relabel(words, index, not has_child[index], rates)
        if tag == Tag.VERB:
            count = _add_to_verb(words, count, index, has_object[index], rates)
        elif (
            tag == Tag.NOUN and word.deprel != Deprel.compound and not has_det[index] and _acts(rates.add_det)
        ):
            count = _add(words, count, index, Tag.DET, Deprel.det, _BEFORE)
        count = _add_marker(words, count, index, tag, was_compound, rates)
    for index in range(length, count):
        words[index].source = latest_with_tag[words[index].tag]
    return count


@compiled(nogil=True)
def _acts(rate: float) -> bool:
    return rate > 0 and np.random.random() < rate


@compiled(nogil=True)
def _drop(words: np.ndarray, index: int, rates: HabitRates) -> bool:
    """Whether a childless word goes. If so, `fuse_tags` may give another word its tag."""
    word = words[index]
    head = words[word.head]
    fusing_rate = rates.fuse_tags * rates.drop_case
    if word.deprel == Deprel.cc and head.head != NO_HEAD and _acts(fusing_rate):
        first_conjunct = words[head.head]
        first_conjunct.tag = Tag.CCONJ
        return True
    if not _acts(_dropping_rate(word.tag, word.deprel, head.deprel, rates)):
        return False
    if word.deprel == Deprel.mark and word.tag != Tag.PART and _acts(fusing_rate):
        head.tag = Tag.SCONJ
    elif word.deprel == Deprel.case and head.deprel == Deprel.obl and _acts(fusing_rate):
        head.tag = Tag.ADV
    return True


@compiled(nogil=True)
def _dropping_rate(tag: int, deprel: int, head_deprel: int, rates: HabitRates) -> float:
    if deprel == Deprel.det:
        return rates.drop_det
    if deprel == Deprel.case:
        return rates.drop_genitive if head_deprel == Deprel.nmod else rates.drop_case
    if deprel == Deprel.aux:
        return rates.drop_aux
    if deprel == Deprel.cop:
        return rates.drop_cop
    if deprel == Deprel.mark:
        return rates.drop_infinitive_mark if tag == Tag.PART else rates.drop_mark
    if deprel == Deprel.expl or (deprel == Deprel.nsubj and tag == Tag.PRON):
        return rates.drop_subject
    if deprel == Deprel.punct:
        return rates.drop_punct
    return 0.0


@compiled(nogil=True)
def _relabel(words: np.ndarray, index: int, is_leaf: bool, rates: HabitRates) -> None:
    word = words[index]
    tag, deprel = word.tag, word.deprel
    if tag == Tag.PART and deprel in (Deprel.mark, Deprel.case) and _acts(rates.particle_as_adposition):
        word.tag = Tag.ADP
    elif tag == Tag.PRON and deprel == Deprel.nmod and is_leaf and _acts(rates.possessive_as_det):
        word.tag, word.deprel = Tag.DET, Deprel.det
    elif deprel == Deprel.det and _acts(rates.det_as_pronoun):
        word.tag = Tag.PRON
    elif (
        tag == Tag.PRON
        and deprel in (Deprel.nsubj, Deprel.obj, Deprel.obl)
        and _acts(rates.pronoun_as_det / 2)
    ):
        word.tag = Tag.DET
    elif tag == Tag.VERB and deprel == Deprel.amod and _acts(rates.participle_as_acl):
        word.deprel = Deprel.acl
    elif deprel == Deprel.compound and tag == Tag.PROPN and words[word.head].tag == Tag.PROPN:
        if is_leaf and _acts(rates.name_as_flat):
            word.deprel = Deprel.flat
    elif deprel == Deprel.compound and tag in (Tag.NOUN, Tag.PROPN) and _acts(rates.compound_as_nmod):
        word.deprel = Deprel.nmod
        # The parts of a compound hang side by side, but genitives form a chain.
        following = index + 1
        if following < word.head == words[following].head and words[following].deprel == Deprel.compound:
            word.head = following


@compiled(nogil=True)
def _add_to_verb(words: np.ndarray, count: int, verb: int, has_object: bool, rates: HabitRates) -> int:
    if _acts(rates.add_aux):
        if _acts(rates.add_converb / 2):
            count = _add(words, count, verb, Tag.SCONJ, Deprel.mark, _BEFORE)
        count = _add(words, count, verb, Tag.AUX, Deprel.aux, _BEFORE)
        if _acts(_SECOND_AUXILIARY_CHANCE):
            count = _add(words, count, verb, Tag.AUX, Deprel.aux, _BEFORE)
    elif not has_object and _acts(rates.add_reflexive / 2):
        side = _AFTER if _acts(_REFLEXIVE_AFTER_CHANCE) else _BEFORE
        count = _add(words, count, verb, Tag.PRON, Deprel.expl, side)
    return count


@compiled(nogil=True)
def _add_marker(
    words: np.ndarray, count: int, index: int, tag: int, was_compound: bool, rates: HabitRates
) -> int:
    """An adposition that shows the word's role, or else a linking particle."""
    deprel, is_nominal = words[index].deprel, tag in (Tag.NOUN, Tag.PROPN, Tag.PRON)
    adposition_rate = 0.0
    if was_compound and deprel == Deprel.nmod:
        adposition_rate = rates.add_genitive
    elif is_nominal and deprel == Deprel.nsubj:
        adposition_rate = rates.add_subject_case
    elif is_nominal and deprel == Deprel.obj:
        adposition_rate = rates.add_object_case
    if _acts(adposition_rate):
        return _add(words, count, index, Tag.ADP, Deprel.case, _BEFORE)
    if deprel in (Deprel.nmod, Deprel.amod, Deprel.acl) and _acts(rates.add_linker):
        return _add(
            words, count, index, Tag.PART, Deprel.case if deprel == Deprel.nmod else Deprel.mark, _AFTER
        )
    return count


@compiled(nogil=True)
def _add(words: np.ndarray, count: int, head: int, tag: int, deprel: int, side: int) -> int:
    """Add a function word beside `head`, and return the new number of words."""
    word = words[count]
    word.tag, word.head, word.deprel, word.place = tag, head, deprel, words[head].place + side
    word.is_added, word.is_dropped = True, False
    return count + 1
