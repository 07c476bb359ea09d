"""What the rules need to know about each word, as arrays of records that compiled code can read."""

import re
from functools import lru_cache

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import read_column
from xling_parser.treebank.tags import BLANK, NO_TAG, UPOS_IDS, Field
from xling_parser.validity.rules import RELATIONS, relation_of

NO_RELATION = RELATIONS[BLANK]

WORD_FACTS = np.dtype(
    [
        ("upos", np.uint8),
        # The tag that the word's label must suit: its ExtPos feature, or else its UPOS.
        ("external_upos", np.uint8),
        # The label that the user gave, or NO_RELATION.
        ("kept_relation", np.uint8),
        ("is_negative", np.bool_),
        ("is_possessive", np.bool_),
        ("is_outer_subject", np.bool_),
        # No space comes before it. Known only for words that may be `goeswith`.
        ("is_joined", np.bool_),
        # NumPy copies records of eight bytes much faster than those of seven.
        ("padding", np.uint8),
    ]
)
# A word in a tree. Position 0 is the root, and stands for "none" in the links to dependents.
NODE = np.dtype(
    [
        ("facts", WORD_FACTS),
        ("relation", np.uint8),
        ("head", np.int64),  # negative if unknown
        ("first_dependent", np.int64),
        ("next_sibling", np.int64),
        ("broken", np.int64),  # the rules that its arc breaks
    ],
    align=True,
)

_EXTERNAL_UPOS = re.compile(r"(?:^|\|)ExtPos=([A-Z]+)")
_OUTER_SUBJECTS = ("nsubj:outer", "csubj:outer")


def word_facts(block: Block, upos: np.ndarray, *, keep_labels: bool = False) -> np.ndarray:
    """
    A `WORD_FACTS` record for each word. `upos` holds the block's tags, with any that were predicted.

    With `keep_labels`, a label in the block is the user's, and the decoder fits the rest to it.
    """
    feats = block.feats
    facts = np.frombuffer(b"".join(map(_facts_of_features, feats.values)), WORD_FACTS).take(feats.ids)
    facts["upos"] = upos
    np.copyto(facts["external_upos"], facts["upos"], where=facts["external_upos"] == NO_TAG)

    may_be_goeswith = upos == UPOS_IDS["X"]
    if keep_labels:
        deprels = block.column(Field.DEPREL)
        facts["kept_relation"] = deprels.to_numbers(relation_of)
        may_be_goeswith |= facts["kept_relation"] == RELATIONS["goeswith"]
        is_outer = deprels.to_numbers(lambda deprel: deprel.strip().lower() in _OUTER_SUBJECTS)
        facts["is_outer_subject"] = is_outer | _has_in_misc(block, slice(None), "Subject=Outer")
    previous = np.flatnonzero(may_be_goeswith[1:])
    facts["is_joined"][previous + 1] = _has_in_misc(block, previous, "SpaceAfter=No")
    return facts


@lru_cache(maxsize=1 << 14)
def _facts_of_features(feats: str) -> bytes:
    """A record with what a FEATS cell says."""
    facts, features = np.zeros((), WORD_FACTS), feats.split("|")
    facts["is_negative"], facts["is_possessive"] = "Polarity=Neg" in features, "Poss=Yes" in features
    if match := _EXTERNAL_UPOS.search(feats):
        facts["external_upos"] = UPOS_IDS.get(match[1], NO_TAG)
    return facts.tobytes()


def _has_in_misc(block: Block, words: np.ndarray | slice, attribute: str) -> np.ndarray:
    misc = read_column(block.text, block.cells[words], Field.MISC)
    return misc.to_numbers(lambda value: attribute in value.split("|"))


@compiled(nogil=True)
def link_dependents(tree: np.ndarray) -> None:
    """Chain each node's dependents from left to right, given the heads."""
    for word in range(len(tree)):
        tree[word].first_dependent = 0
    for word in range(len(tree) - 1, 0, -1):
        head = tree[word].head
        if head >= 0:
            tree[word].next_sibling = tree[head].first_dependent
            tree[head].first_dependent = word
