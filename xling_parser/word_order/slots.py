"""The kinds of dependent whose side of the head a profile records."""

from collections.abc import Sequence

import numpy as np

from xling_parser.treebank.batches import ranges
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import ROOT_TAG, UPOS_IDS

# Stored models depend on the order. Many languages place pronouns apart, and also a noun's modifier that
# has no adposition, whether it is labelled nmod or compound.
SLOTS = (
    "nsubj", "obj", "obl", "ccomp", "xcomp", "advcl", "advmod", "aux", "cop", "mark",
    "case", "nmod", "amod", "det", "nummod", "acl", "nmod/bare", "nsubj/PRON", "obj/PRON", "nmod/PRON",
)  # fmt: skip
NO_SLOT = -1


def slot_table(deprels: Sequence[str]) -> np.ndarray:
    """A dependent's slot. Shape: (deprel, tag, whether it has a `case` dependent)"""
    table = np.full((len(deprels), ROOT_TAG, 2), NO_SLOT, np.int64)
    for rows, deprel in zip(table, deprels, strict=True):
        deprel = "obj" if deprel == "iobj" else deprel
        if deprel in SLOTS:
            rows[:] = SLOTS.index(deprel)
        if deprel in ("case", "mark"):
            # Such a particle, like the English 's, need not stand where adpositions and conjunctions do.
            rows[UPOS_IDS["PART"]] = NO_SLOT
        if deprel in ("nmod", "compound"):
            rows[[UPOS_IDS["NOUN"], UPOS_IDS["PROPN"]], 0] = SLOTS.index("nmod/bare")
        if f"{deprel}/PRON" in SLOTS:
            rows[UPOS_IDS["PRON"], : 1 if deprel == "nmod" else 2] = SLOTS.index(f"{deprel}/PRON")
    return table


def count_sides(upos: np.ndarray, heads: np.ndarray, deprels: Column, lengths: np.ndarray) -> np.ndarray:
    """How many dependents of each slot come before their head, and how many after. Shape: (slot, 2)"""
    steps = heads - ranges(np.ones_like(lengths), lengths)
    markers = np.flatnonzero(deprels.to_numbers(lambda deprel: deprel == "case") * heads)
    has_case = np.zeros_like(heads)
    has_case[markers + steps[markers]] = 1
    slots = slot_table(deprels.values)[deprels.ids, upos, has_case]
    return np.bincount(2 * (slots + 1) + (steps < 0), minlength=2 * len(SLOTS) + 2)[2:].reshape(-1, 2)
