"""A few facts about how a language is written and split, which settle what the splitter considers at all."""

import msgspec
import numpy as np

from xling_parser.text.characters import Kind
from xling_parser.text.hashing import runs


class Conventions(msgspec.Struct, frozen=True):
    cuts_letters: bool = False  # whether two tokens may meet between letters, in a script that has spaces
    joins_letters: bool = False  # whether words other than numbers may hold spaces
    sentence_length: float = 10.0  # in tokens
    elision: int = 0  # the language's `elision_level`, or 0 to take each text's own


def elision_level(kinds: np.ndarray, least: int = 4) -> int:
    """
    From 1 to 4, how regularly an apostrophe inside a word follows its first or second letter, as in l'eau.

    It is 0 if fewer than `least` words have one.
    """
    letters = runs(kinds <= Kind.DIGIT)
    stops = letters.stops[:-1]
    before = np.flatnonzero((kinds[stops] == Kind.APOSTROPHE) & (letters.starts[1:] == stops + 1))
    if len(before) < least:
        return 0
    is_elided = (letters.lengths[before] <= 2) & (letters.lengths[before + 1] > 1)
    return 1 + int(np.searchsorted([0.3, 0.6, 0.75], is_elided.mean()))
