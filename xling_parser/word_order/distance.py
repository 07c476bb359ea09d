"""The word-order distance of Ahmad et al. (2019), from the direction of arcs of each type."""

from collections.abc import Iterable, Mapping

import numpy as np

from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import ROOT_TAG, UPOS

# The paper's 52 types, as DEPENDENT-HEAD-label. Were they chosen anew from the languages at hand,
# the distance between two languages would depend on the others.
TYPES = (
    "ADP-NOUN-case", "PUNCT-VERB-punct", "NOUN-NOUN-nmod", "ADJ-NOUN-amod", "DET-NOUN-det",
    "VERB-ROOT-root", "NOUN-VERB-obl", "NOUN-VERB-obj", "NOUN-VERB-nsubj", "PUNCT-NOUN-punct",
    "ADV-VERB-advmod", "AUX-VERB-aux", "PRON-VERB-nsubj", "ADP-PROPN-case", "NOUN-NOUN-conj",
    "VERB-NOUN-acl", "SCONJ-VERB-mark", "CCONJ-VERB-cc", "PROPN-NOUN-nmod", "CCONJ-NOUN-cc",
    "NUM-NOUN-nummod", "PROPN-PROPN-flat", "VERB-VERB-conj", "PUNCT-PROPN-punct", "VERB-VERB-advcl",
    "PUNCT-ADJ-punct", "PROPN-VERB-nsubj", "PRON-VERB-obj", "NOUN-ROOT-root", "VERB-VERB-xcomp",
    "VERB-VERB-ccomp", "ADP-PRON-case", "AUX-NOUN-cop", "ADV-ADJ-advmod", "AUX-ADJ-cop", "PROPN-VERB-obl",
    "PRON-VERB-obl", "ADV-NOUN-advmod", "ADJ-ROOT-root", "PRON-NOUN-nmod", "NOUN-ADJ-obl",
    "PROPN-PROPN-conj", "NOUN-ADJ-nsubj", "CCONJ-ADJ-cc", "PUNCT-NUM-punct", "NOUN-NOUN-nsubj",
    "ADJ-ADJ-conj", "CCONJ-PROPN-cc", "PRON-VERB-iobj", "ADV-ADV-advmod", "NOUN-NOUN-appos",
    "PROPN-VERB-obj",
)  # fmt: skip
# A type on a smaller share of a language's words says nothing about its order.
_LEAST_FREQUENCY = 0.001
_TAGS = (*UPOS, "ROOT")


def arc_types(block: Block) -> Column:
    """Each word's type in the gold tree, such as `ADP-NOUN-case`. The values do not repeat."""
    heads = gold_heads(block)
    head_tags = np.where(heads, block.upos[np.arange(len(heads)) - block.positions + heads], ROOT_TAG)
    deprels, numbers = np.unique(block.deprels.values, return_inverse=True)
    shape = len(_TAGS), len(_TAGS), len(deprels)
    codes = np.ravel_multi_index((block.upos, head_tags, numbers[block.deprels.ids]), shape)
    codes, ids = np.unique(codes, return_inverse=True)
    parts = zip(*np.unravel_index(codes, shape), strict=True)
    return Column(ids, [f"{_TAGS[tag]}-{_TAGS[head]}-{deprels[deprel]}" for tag, head, deprel in parts])


def count_directions(blocks: Iterable[Block]) -> np.ndarray:
    """
    Dependents before their head and after it, for each of `TYPES` and then for all other types together.

    Shape: (type + 1, 2). The counts of several treebanks add up.
    """
    counts = np.zeros((len(TYPES) + 1, 2), np.int64)
    for block in blocks:
        rows = arc_types(block).to_numbers(lambda name: TYPES.index(name) if name in TYPES else len(TYPES))
        np.add.at(counts, (rows, (block.positions > block.heads).astype(np.int64)), 1)
    return counts


def first_shares(counts: np.ndarray) -> np.ndarray:
    """For each of `TYPES`, the share of dependents that precede their head, or NaN if the type is rare."""
    arcs = counts[:-1].sum(axis=1)
    return np.where(arcs > _LEAST_FREQUENCY * counts.sum(), counts[:-1, 0] / np.maximum(arcs, 1), np.nan)


def order_vector(counts: np.ndarray) -> np.ndarray:
    """A language as the paper represents it: its `first_shares`, with one half for rare types."""
    return np.nan_to_num(first_shares(counts), nan=0.5)


def distance(counts: np.ndarray, other: np.ndarray) -> float:
    """From 0 to 1: the mean absolute difference between two order vectors."""
    return float(np.abs(order_vector(counts) - order_vector(other)).mean())


def nearest_sources(target: np.ndarray, sources: Mapping[str, np.ndarray]) -> list[tuple[str, float]]:
    """Each source with its distance to the target, the nearest first."""
    distances = {name: distance(target, counts) for name, counts in sources.items()}
    return sorted(distances.items(), key=lambda item: (item[1], item[0]))
