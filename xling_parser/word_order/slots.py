"""The kinds of dependent whose side of the head a profile records."""

from collections.abc import Sequence

import numpy as np

from xling_parser.treebank.tags import ROOT_TAG, UPOS_IDS

# Stored models depend on the order. Pronouns stand apart, as many languages place them differently.
SLOTS = (
    "nsubj", "obj", "obl", "ccomp", "xcomp", "advcl", "advmod", "aux", "cop", "mark",
    "case", "nmod", "amod", "det", "nummod", "acl", "compound", "nsubj/PRON", "obj/PRON", "nmod/PRON",
)  # fmt: skip
NO_SLOT = -1
_ALIASES = {"iobj": "obj"}


def slot_table(deprels: Sequence[str]) -> np.ndarray:
    """The slot of a dependent with each of `deprels` and each tag. Shape: (deprel, tag)"""
    table = np.full((len(deprels), ROOT_TAG), NO_SLOT, np.int64)
    for row, deprel in zip(table, deprels, strict=True):
        deprel = _ALIASES.get(deprel, deprel)
        if deprel in SLOTS:
            row[:] = SLOTS.index(deprel)
        if f"{deprel}/PRON" in SLOTS:
            row[UPOS_IDS["PRON"]] = SLOTS.index(f"{deprel}/PRON")
    return table


def count_sides(slots: np.ndarray, is_before: np.ndarray) -> np.ndarray:
    """How many dependents of each slot come before their head, and how many after. Shape: (slot, 2)"""
    counts = np.bincount(2 * (slots + 1) + ~is_before, minlength=2 * len(SLOTS) + 2)
    return counts[2:].reshape(-1, 2)
