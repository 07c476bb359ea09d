"""Text in any script: making it safe to show, and telling its direction and width."""

import re
import unicodedata
from collections import Counter
from functools import cache
from math import fsum

# What would move a cursor, reorder its neighbours or be illegal in XML. Joiners are spelling, and stay.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Tamil, Telugu, Kannada, Malayalam, Sinhala, Myanmar and Khmer, and the widest Latin and Cyrillic letters.
_BROAD = re.compile(r"[\u0b80-\u0dff\u1000-\u109f\u1780-\u17ffmwMW@%æœжмфшщыюЖМФШЩЫЮ]")


def visible(text: str) -> str:
    """`text` with control characters spelt as escapes, and all of it spelt so if it would leave no ink."""
    if text.isprintable():
        return text
    if all(unicodedata.category(character) == "Cf" for character in text):
        return _spelt(text)
    return _CONTROL.sub(lambda control: _spelt(control[0]), text)


def _spelt(text: str) -> str:
    return text.encode("unicode_escape").decode()


def is_right_to_left(text: str) -> bool:
    """Whether most letters are, so that a foreign name at the start does not decide."""
    if text.isascii():
        return False
    counts = Counter(map(unicodedata.bidirectional, text))
    return counts["R"] + counts["AL"] > counts["L"]


def width_in_ems(text: str) -> float:
    """A generous guess, since the viewer chooses the font."""
    return fsum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in ("W", "F") or _BROAD.match(character):
        return 1.05
    return 0.75 if character.isupper() else 0.6
