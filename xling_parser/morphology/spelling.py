"""Strings as arrays of letters, and what the spelling of each distinct word shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.keys import key_of, mix

NEWLINE = ord("\n")
_ENDINGS, _BEGINNINGS, _INNER_RUNS = 6, 6, 6
# `inner2` is the three letters before the last two.
TRAITS = (
    "form",
    "shape",
    *(f"end{length}" for length in range(1, _ENDINGS + 1)),
    *(f"start{length}" for length in range(1, _BEGINNINGS + 1)),
    *(f"inner{distance}" for distance in range(1, _INNER_RUNS + 1)),
)
LOWER_CASE, CAPITALISED, OTHER_CAPITALS = range(3)


class Strings(NamedTuple):
    """Strings as code points, each followed by a newline."""

    letters: np.ndarray
    starts: np.ndarray  # (string + 1,)

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        return cls.of_lines("\n".join([*strings, ""]))

    @classmethod
    def of_lines(cls, text: str) -> "Strings":
        letters = _code_points(text)
        return cls(letters, np.append(0, np.flatnonzero(letters == NEWLINE) + 1))

    def in_lower_case(self) -> "Strings":
        return Strings(_code_points(lower_case(text_of(self.letters))), self.starts)

    def keys(self) -> np.ndarray:
        return _keys(self.letters, self.starts)


def lower_case(text: str) -> str:
    """Each letter keeps its place: İ alone would become two."""
    return text.replace("İ", "i").lower()


def text_of(letters: np.ndarray) -> str:
    return letters.tobytes().decode("utf-32-le")


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(bytearray(text, "utf-32-le"), "<u4")


class Spellings(NamedTuple):
    """Some distinct words."""

    written: Strings
    lower: Strings
    capitals: np.ndarray  # (form,) LOWER_CASE, CAPITALISED or OTHER_CAPITALS

    @classmethod
    def of(cls, forms: Sequence[str]) -> "Spellings":
        written = Strings.of(forms)
        lower = written.in_lower_case()
        return cls(written, lower, _capitals(written.letters, lower.letters, lower.starts))

    def traits(self) -> np.ndarray:
        """Shape: (form, trait). The key of each of `TRAITS`, or 0 where the word is too short for it."""
        return _traits(self.lower.letters, self.lower.starts, self.capitals)


@compiled(nogil=True)
def _keys(letters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    keys = np.empty(len(starts) - 1, np.uint64)
    for string in range(len(keys)):
        keys[string] = key_of(letters, starts[string], starts[string + 1] - 1)
    return keys


@compiled(nogil=True)
def _capitals(written: np.ndarray, lower: np.ndarray, starts: np.ndarray) -> np.ndarray:
    capitals = np.full(len(starts) - 1, LOWER_CASE, np.int64)
    for form in range(len(capitals)):
        for at in range(starts[form], starts[form + 1]):
            if written[at] != lower[at]:
                capitals[form] = CAPITALISED if at == starts[form] else OTHER_CAPITALS
    return capitals


@compiled(nogil=True)
def _traits(letters: np.ndarray, starts: np.ndarray, capitals: np.ndarray) -> np.ndarray:
    traits = np.zeros((len(capitals), 2 + _ENDINGS + _BEGINNINGS + _INNER_RUNS), np.uint32)
    for form in range(len(capitals)):
        start, stop = starts[form], starts[form + 1] - 1
        has_digit = has_hyphen = False
        for at in range(start, stop):
            has_digit |= 48 <= letters[at] <= 57
            has_hyphen |= letters[at] == 45
        traits[form, 0] = key_of(letters, start, stop)
        traits[form, 1] = mix(capitals[form], 4 * has_digit + 8 * has_hyphen)
        for length in range(1, min(_ENDINGS, stop - start) + 1):
            traits[form, 1 + length] = key_of(letters, stop - length, stop)
        for length in range(1, min(_BEGINNINGS, stop - start) + 1):
            traits[form, 1 + _ENDINGS + length] = key_of(letters, start, start + length)
        for distance in range(1, min(_INNER_RUNS, stop - start - 4) + 1):
            end = stop - distance
            traits[form, 1 + _ENDINGS + _BEGINNINGS + distance] = key_of(letters, end - 3, end)
    return traits
