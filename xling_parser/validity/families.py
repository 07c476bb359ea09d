"""The rules about labels. Each looks no further than a family: a head and its dependents."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import UPOS_IDS
from xling_parser.validity.rules import (
    BITS,
    BROKEN_BY_DEPENDENT,
    BROKEN_BY_TAG,
    BROKEN_LEFTWARD,
    HEADS_NOMINAL,
    IS_SUBJECT,
    MARKS_PREDICATE,
    MODIFIES_POSSESSIVE,
    RELATIONS,
    Rule,
)

_ADV, _PART = UPOS_IDS["ADV"], UPOS_IDS["PART"]
_NOUN, _PRON, _PROPN = UPOS_IDS["NOUN"], UPOS_IDS["PRON"], UPOS_IDS["PROPN"]
_ADVMOD, _DET, _FIXED = RELATIONS["advmod"], RELATIONS["det"], RELATIONS["fixed"]
_GOESWITH, _OBJ, _OBL, _PUNCT = RELATIONS["goeswith"], RELATIONS["obj"], RELATIONS["obl"], RELATIONS["punct"]
_ONE_SUBJECT, _ONE_OBJECT = BITS[Rule.ONE_SUBJECT], BITS[Rule.ONE_OBJECT]
_OBL_NEEDS_PREDICATE = BITS[Rule.OBL_NEEDS_PREDICATE]
_TAG_OF_ADVMOD, _TAG_OF_FIXED = BITS[Rule.TAG_OF_ADVMOD], BITS[Rule.TAG_OF_FIXED]
_GOESWITH_IS_ADJACENT = BITS[Rule.GOESWITH_IS_ADJACENT]
_GOESWITH_FOLLOWS_SPACE = BITS[Rule.GOESWITH_FOLLOWS_SPACE]


@compiled(nogil=True)
def check_family(tree: np.ndarray, head: int, rules: int) -> int:
    """Set `broken` for each dependent of `head`, and return how many of them break any of `rules`."""
    parent = tree[head]
    subjects = objects = 0
    is_predicate = False
    word = parent.first_dependent
    while word:
        node = tree[word]
        subjects += IS_SUBJECT[node.relation] and not node.facts.is_outer_subject
        objects += node.relation == _OBJ
        is_predicate |= MARKS_PREDICATE[node.relation]
        word = node.next_sibling
    upos = parent.facts.upos
    is_nominal = upos in (_NOUN, _PRON, _PROPN) and HEADS_NOMINAL[parent.relation] and not is_predicate

    count, next_piece = 0, head + 1
    word = parent.first_dependent
    while word:
        node = tree[word]
        relation = node.relation
        broken = broken_by_tag(tree, word) | _broken_under_leaf(parent, node)
        if word < head:
            broken |= BROKEN_LEFTWARD[relation]
        if subjects > 1 and IS_SUBJECT[relation] and not node.facts.is_outer_subject:
            broken |= _ONE_SUBJECT
        if objects > 1 and relation == _OBJ:
            broken |= _ONE_OBJECT
        if is_nominal and relation == _OBL:
            broken |= _OBL_NEEDS_PREDICATE
        if relation == _FIXED and parent.facts.external_upos == _PROPN:
            broken |= _TAG_OF_FIXED
        if relation == _GOESWITH:
            if word == next_piece:
                next_piece += 1
            else:
                broken |= _GOESWITH_IS_ADJACENT
            if node.facts.is_joined:
                broken |= _GOESWITH_FOLLOWS_SPACE
        node.broken = broken & rules
        count += node.broken != 0
        word = node.next_sibling
    return count


@compiled(nogil=True, inline="always")
def broken_by_tag(tree: np.ndarray, word: int) -> int:
    """The rules that a word's label and tag break, whatever its head is."""
    broken: int = BROKEN_BY_TAG[tree[word].relation, tree[word].facts.external_upos]
    # The first piece of a wrongly split adverb may have any tag.
    if broken & _TAG_OF_ADVMOD and word + 1 < len(tree):
        following = tree[word + 1]
        if following.head == word and following.relation == _GOESWITH:
            broken &= ~_TAG_OF_ADVMOD
    return broken


@compiled(nogil=True, inline="always")
def _broken_under_leaf(parent: np.record, node: np.record) -> int:
    is_negation = node.facts.is_negative and node.relation == _ADVMOD and node.facts.upos in (_ADV, _PART)
    if is_negation and parent.relation != _PUNCT:
        return 0
    if parent.relation == _DET and parent.facts.is_possessive and MODIFIES_POSSESSIVE[node.relation]:
        return 0
    return int(BROKEN_BY_DEPENDENT[parent.relation, node.relation])
