"""A profile from tags alone, for an estimate to start from."""

import numpy as np

from xling_parser.treebank.tags import ROOT_TAG, UPOS_IDS
from xling_parser.word_order.function_words import function_word_rates
from xling_parser.word_order.profile import to_leanings
from xling_parser.word_order.slots import SLOTS

_PREDICATES = [UPOS_IDS["VERB"], UPOS_IDS["AUX"]]
_TRAILING = [UPOS_IDS["PUNCT"], UPOS_IDS["PART"], UPOS_IDS["SYM"]]
# What comes first in nearly every verb-final language.
_LEADING = np.isin(
    SLOTS, ("nsubj", "obj", "obl", "xcomp", "advcl", "advmod", "nmod", "nmod/bare", "obj/PRON")
)


def first_guess(upos: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """
    The leanings of a passage: its function words and, if most sentences end in a verb, the order to match.

    A parser told nothing can take a verb-final language without adpositions for its mirror image, and
    counting its own trees would then confirm that.
    """
    last_words = np.maximum.reduceat(np.arange(len(upos)) * ~np.isin(upos, _TRAILING), offsets[:-1])
    share = np.isin(upos[last_words], _PREDICATES).sum() / (len(offsets) + 1)
    before = 0.5 + _LEADING * np.clip(2 * (share - 0.5), 0, 0.45)
    return to_leanings(before, function_word_rates(np.bincount(upos, minlength=ROOT_TAG)))
