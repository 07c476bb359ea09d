"""
The rules of syntax that the UD validator checks at level 3, and tables of them for compiled code.

A set of rules is an integer there, with one bit for each rule. Numba builds the tables into its cached code,
so delete this package's `__pycache__` after changing them.
"""

from collections.abc import Iterable
from enum import Enum

import numpy as np

from xling_parser.treebank.tags import BLANK, UPOS, UPOS_IDS, universal_deprel


class Rule(str, Enum):
    """Each is switched off alone. Adapted models store the values."""

    ONE_SUBJECT = "one-subject"
    ONE_OBJECT = "one-object"
    OBL_NEEDS_PREDICATE = "obl-needs-predicate"
    PUNCTUATION_IS_PUNCT = "punctuation-is-punct"
    PUNCT_IS_PROJECTIVE = "punct-is-projective"
    PUNCT_SPLITS_NO_ARC = "punct-splits-no-arc"
    GOESWITH_IS_ADJACENT = "goeswith-is-adjacent"
    GOESWITH_FOLLOWS_SPACE = "goeswith-follows-space"

    TAG_OF_ADVMOD = "tag-of-advmod"
    TAG_OF_AUX = "tag-of-aux"
    TAG_OF_CASE = "tag-of-case"
    TAG_OF_CC = "tag-of-cc"
    TAG_OF_COP = "tag-of-cop"
    TAG_OF_DET = "tag-of-det"
    TAG_OF_EXPL = "tag-of-expl"
    TAG_OF_FIXED = "tag-of-fixed"
    TAG_OF_GOESWITH = "tag-of-goeswith"
    TAG_OF_MARK = "tag-of-mark"
    TAG_OF_NUMMOD = "tag-of-nummod"
    TAG_OF_PUNCT = "tag-of-punct"

    LEAF_AUX = "leaf-aux"
    LEAF_CASE = "leaf-case"
    LEAF_CC = "leaf-cc"
    LEAF_CLF = "leaf-clf"
    LEAF_COP = "leaf-cop"
    LEAF_DET = "leaf-det"
    LEAF_FIXED = "leaf-fixed"
    LEAF_GOESWITH = "leaf-goeswith"
    LEAF_MARK = "leaf-mark"
    LEAF_PUNCT = "leaf-punct"

    RIGHTWARD_APPOS = "rightward-appos"
    RIGHTWARD_CONJ = "rightward-conj"
    RIGHTWARD_FIXED = "rightward-fixed"
    RIGHTWARD_FLAT = "rightward-flat"
    RIGHTWARD_GOESWITH = "rightward-goeswith"


ALL_RULES = frozenset(Rule)
BITS = {rule: 1 << place for place, rule in enumerate(Rule)}


def bits_of(rules: Iterable[Rule]) -> int:
    return sum(BITS[rule] for rule in frozenset(rules))


def rules_in(bits: int) -> list[Rule]:
    return [rule for rule, bit in BITS.items() if bits & bit]


_UNIVERSAL = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop",
    "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list",
    "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root",
    "vocative", "xcomp",
)  # fmt: skip
# A relation is a label as the rules see it. `subj` and `other` stand for the labels of other schemes.
RELATIONS = {name: index for index, name in enumerate([BLANK, *_UNIVERSAL, "subj", "other"])}


def relation_of(deprel: str) -> int:
    name = universal_deprel(deprel)
    return RELATIONS.get(name, RELATIONS["subj" if "subj" in name else "other"])


def _tags(names: str) -> set[str]:
    return set(names.split())


_TAGS = set(UPOS) - {BLANK}
_NOMINAL_TAGS = _tags("PROPN ADJ PRON DET NUM")
# The tags that a word with each label may have.
SUITABLE_TAGS = {
    "advmod": _tags("ADV ADJ CCONJ DET PART SYM"),
    "aux": _tags("AUX"),
    "case": _TAGS - _NOMINAL_TAGS - _tags("AUX"),
    "cc": _TAGS - _NOMINAL_TAGS - _tags("AUX NOUN INTJ VERB"),
    "cop": _tags("AUX PRON DET SYM"),
    "det": _tags("DET PRON"),
    "expl": _tags("PRON DET PART"),
    "fixed": _TAGS - _tags("PROPN"),
    "goeswith": _tags("X"),
    "mark": _TAGS - _NOMINAL_TAGS - _tags("AUX NOUN INTJ"),
    "nummod": _tags("NUM NOUN SYM"),
    "punct": _tags("PUNCT"),
}

_OF_ANY_WORD = ["goeswith", "reparandum", "conj", "punct"]
_OF_AUXILIARY = [*_OF_ANY_WORD, "fixed", "cc"]
_OF_MARKER = [*_OF_AUXILIARY, "advmod", "obl"]
# The only dependents that a word with each label may have.
_DEPENDENTS_OF_LEAVES = {
    "aux": _OF_AUXILIARY,
    "case": _OF_MARKER,
    "cc": [*_OF_ANY_WORD, "fixed"],
    "clf": _OF_MARKER,
    "cop": _OF_AUXILIARY,
    "det": [*_OF_MARKER, "det", "case", "clf", "flat", "compound", "discourse", "parataxis"],
    "fixed": _OF_ANY_WORD,
    "goeswith": [],
    "mark": _OF_MARKER,
    "punct": ["punct"],
}


def _tag_table() -> np.ndarray:
    table = np.zeros((len(RELATIONS), len(UPOS)), np.int64)
    for name, tags in SUITABLE_TAGS.items():
        table[RELATIONS[name], [UPOS_IDS[tag] for tag in _TAGS - tags]] = BITS[Rule(f"tag-of-{name}")]
    for name in RELATIONS.keys() - {BLANK, "punct", "root"}:
        table[RELATIONS[name], UPOS_IDS["PUNCT"]] |= BITS[Rule.PUNCTUATION_IS_PUNCT]
    return table


def _leaf_table() -> np.ndarray:
    table = np.zeros((len(RELATIONS), len(RELATIONS)), np.int64)
    for name, dependents in _DEPENDENTS_OF_LEAVES.items():
        # UD does not say where another scheme's labels may go, except that some words head nothing.
        judged = RELATIONS.keys() - {BLANK} if name in ("goeswith", "punct") else set(_UNIVERSAL)
        barred = [RELATIONS[dependent] for dependent in judged - set(dependents)]
        table[RELATIONS[name], barred] = BITS[Rule(f"leaf-{name}")]
    return table


def _leftward_table() -> np.ndarray:
    table = np.zeros(len(RELATIONS), np.int64)
    for name in ("appos", "conj", "fixed", "flat", "goeswith"):
        table[RELATIONS[name]] = BITS[Rule(f"rightward-{name}")]
    return table


def _is_among(names: str) -> np.ndarray:
    return np.array([name in names.split() for name in RELATIONS])


# The rules that are broken by (relation, tag), by (head's relation, dependent's relation), and by a
# (relation,) whose dependent comes first.
BROKEN_BY_TAG, BROKEN_BY_DEPENDENT, BROKEN_LEFTWARD = _tag_table(), _leaf_table(), _leftward_table()

# Shape of each: (relation,)
IS_SUBJECT = _is_among("nsubj csubj subj")
MARKS_PREDICATE = _is_among("nsubj csubj cop")
HEADS_NOMINAL = _is_among("nsubj obj iobj obl vocative dislocated expl nmod")
MODIFIES_POSSESSIVE = _is_among("appos acl nmod")
