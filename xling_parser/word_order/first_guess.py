"""A profile from tags alone, for an estimate to start from."""

import numpy as np

from xling_parser.treebank.tags import ROOT_TAG, UPOS_IDS
from xling_parser.word_order.function_words import function_word_rates
from xling_parser.word_order.profile import profile_vector
from xling_parser.word_order.slots import SLOTS


def _tags(*names: str) -> np.ndarray:
    return np.isin(np.arange(ROOT_TAG), [UPOS_IDS[name] for name in names])


_PREDICATES, _TRAILING = _tags("VERB", "AUX"), _tags("PUNCT", "PART", "SYM")
_NOUNS, _OUTSIDE_NOUN_PHRASES = _tags("NOUN", "PROPN"), _tags("PUNCT", "CCONJ", "SCONJ", "VERB", "AUX")
_ADP, _ADJ, _NOUN, _PROPN = (UPOS_IDS[tag] for tag in ("ADP", "ADJ", "NOUN", "PROPN"))
# What comes first in nearly every verb-final language.
_LEADING = np.isin(
    SLOTS, ("nsubj", "obj", "obl", "xcomp", "advcl", "advmod", "nmod", "nmod/bare", "obj/PRON")
)
_NOUN_PHRASE = [SLOTS.index(slot) for slot in ("case", "amod", "nmod", "nmod/bare")]
# Distances of a share from one half: the most that a guess has, and the least that shows a side.
_SUREST, _CLEAR = 0.45, 0.15


def first_guess(upos: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """
    The profile vector of a passage: its function words, and what its tags give away of its order.

    Two nouns in a row do not show which is the head. A parser told nothing may choose the mirror image,
    and counting its own trees would then confirm that. So the guess follows the universals of word order.
    """
    last_words = np.maximum.reduceat(np.arange(len(upos)) * ~_TRAILING[upos], offsets[:-1])
    share = _PREDICATES[upos[last_words]].sum() / (len(offsets) + 1)
    verb_final = np.clip(2 * (share - 0.5), 0, _SUREST)
    before = 0.5 + _LEADING * verb_final
    # Shape: (tag, next tag)
    pairs = np.bincount(upos[:-1] * ROOT_TAG + upos[1:], minlength=ROOT_TAG**2).reshape(ROOT_TAG, -1)
    case = _tilt(pairs[_OUTSIDE_NOUN_PHRASES, _ADP].sum(), pairs[_ADP, _OUTSIDE_NOUN_PHRASES].sum())
    # Some verb-final languages, such as Persian, have prepositions, and the noun phrases that go with them.
    if verb_final < _CLEAR or case > _CLEAR:
        adjective = _tilt(pairs[_ADJ, _NOUNS].sum(), pairs[_NOUNS, _ADJ].sum())
        # Genitives come first with postpositions, and last if prepositions go with adjectives that follow.
        genitive = -case if case < 0 else max(-case, min(adjective, 0))
        before[_NOUN_PHRASE] = 0.5 + np.array([case, adjective, genitive, genitive])
        if case > 0 and genitive > -_CLEAR:
            # No universal decides between English and Czech, but a name beside a noun is seldom the head.
            before[SLOTS.index("nmod/bare")] = 0.5 + _tilt(pairs[_PROPN, _NOUN], pairs[_NOUN, _PROPN])
    return profile_vector(before, function_word_rates(np.bincount(upos, minlength=ROOT_TAG)))


def _tilt(before: int, after: int) -> float:
    """A share's distance from one half. It is doubled, as mere neighbours understate it."""
    return min(max((before - after) / (before + after + 4), -_SUREST), _SUREST)
