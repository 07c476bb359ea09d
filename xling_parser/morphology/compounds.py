"""Some treebanks mark where the parts of a compound meet in its lemma, as in Finnish `jää#kiekko`."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.keys import MISSING, KeyTable, find, inner_loop, key_of
from xling_parser.morphology.spelling import Strings, lower_case, text_of
from xling_parser.treebank.tags import UPOS

_FEWEST_COMPOUNDS = 20
_LEAST_SHARE_OF_TAG = 0.03
_LEAST_SHARE_FOUND = 0.2
_SHORTEST_PIECE, _LONG_PIECE = 3, 6
_LONGEST_WORD = 60
# How a string is known: not at all, as a word, or as that part of another compound.
_UNKNOWN, _AS_WORD, _AS_PART = range(3)
# A place in a word is judged by how the strings on its two sides are known, and by their lengths.
_KINDS_OF_PLACE = (3 * (_LONG_PIECE + 1)) ** 2


class Pieces(NamedTuple):
    """How often each string is known as a word, as a first part and as a last part."""

    table: KeyTable
    counts: np.ndarray  # (string, 3)

    @classmethod
    def of(cls, forms: Sequence[str], lemmas: Sequence[str], mark: str) -> "Pieces":
        split = [lemma.split(mark) for lemma in sorted(set(map(lower_case, lemmas)))]
        words = sorted({*map(lower_case, forms), *(parts[0] for parts in split if len(parts) == 1)})
        firsts = [part for parts in split for part in parts[:-1]]
        lasts = [part for parts in split for part in parts[1:]]
        keys, places = np.unique(Strings.of([*words, *firsts, *lasts]).keys(), return_inverse=True)
        counts = np.zeros((len(keys), 3), np.int64)
        np.add.at(counts, (places, np.repeat(range(3), [len(words), len(firsts), len(lasts)])), 1)
        return cls(KeyTable.of(keys), counts)


class Compounds(msgspec.Struct, frozen=True):
    mark: str
    is_compounding: np.ndarray  # (tag,)
    is_boundary: np.ndarray  # (kind of place,)

    def marked(self, lemmas: str, upos: np.ndarray, pieces: Pieces) -> str:
        """`lemmas` has one on each line."""
        strings = Strings.of_lines(lemmas)
        unmarked = np.zeros(len(strings.letters), np.bool_)
        kinds = _kinds_of_places(strings.in_lower_case(), self.is_compounding[upos], unmarked, pieces)
        return text_of(np.insert(strings.letters, np.flatnonzero(self.is_boundary[kinds]), ord(self.mark)))

    @classmethod
    def learn(cls, forms: Sequence[str], lemmas: Sequence[str], upos: np.ndarray) -> "Compounds | None":
        """None, unless some sign stands inside many lemmas whose forms run on without it."""
        marks = Counter(map(_mark_of, forms, lemmas))
        del marks[""]
        if max(marks.values(), default=0) < _FEWEST_COMPOUNDS:
            return None
        mark = marks.most_common(1)[0][0]
        compounds = np.bincount(upos, [mark in lemma for lemma in lemmas], len(UPOS))
        is_compounding = compounds > _LEAST_SHARE_OF_TAG * np.bincount(upos, minlength=len(UPOS))

        distinct = {lower_case(lemma) for lemma, tag in zip(lemmas, upos, strict=True) if is_compounding[tag]}
        letters = Strings.of(sorted(distinct)).letters
        is_mark = letters == ord(mark)
        follows_mark = np.roll(is_mark, 1)[~is_mark]
        strings = Strings.of_lines(text_of(letters[~is_mark]))
        pieces = Pieces.of(forms, lemmas, mark)
        kinds = _kinds_of_places(strings, np.ones(len(distinct), np.bool_), follows_mark, pieces)
        boundaries = np.bincount(kinds, follows_mark, _KINDS_OF_PLACE)
        is_boundary = 2 * boundaries > np.bincount(kinds, minlength=_KINDS_OF_PLACE)
        is_boundary[0] = False
        if boundaries[is_boundary].sum() < _LEAST_SHARE_FOUND * follows_mark.sum():
            # The sign marks something else, such as suffixes in Korean, and is left to the edits.
            return None
        return cls(mark, is_compounding, is_boundary)


def _mark_of(form: str, lemma: str) -> str:
    if lemma.isalnum():
        return ""
    for at, letter in enumerate(lemma[:-1]):
        if not letter.isalnum() and letter not in form:
            runs_on = at >= _SHORTEST_PIECE and form.startswith(lemma[:at] + lemma[at + 1])
            return letter if runs_on and letter.isascii() else ""
    return ""


@inner_loop
def _side(letters: np.ndarray, start: int, stop: int, role: int, own: int, pieces: Pieces) -> int:
    place = find(pieces.table, key_of(letters, start, stop))
    known = _UNKNOWN
    if place != MISSING and pieces.counts[place, role] > own:
        known = _AS_PART
    elif place != MISSING and pieces.counts[place, 0]:
        known = _AS_WORD
    return 3 * min(stop - start, _LONG_PIECE) + known


@compiled(nogil=True)
def _kinds_of_places(
    lemmas: Strings, is_chosen: np.ndarray, follows_mark: np.ndarray, pieces: Pieces
) -> np.ndarray:
    """The kind of the place before each letter, or 0. In training, a lemma's own parts are not counted."""
    kinds = np.zeros(len(lemmas.letters), np.int64)
    for lemma in range(len(is_chosen)):
        start, stop = lemmas.starts[lemma], lemmas.starts[lemma + 1] - 1
        if is_chosen[lemma] and stop - start <= _LONGEST_WORD:
            marks = 0
            for at in range(start, stop):
                marks += follows_mark[at]
            earlier = 0
            for at in range(start + _SHORTEST_PIECE, stop - _SHORTEST_PIECE + 1):
                is_own_first = follows_mark[at] and earlier == 0
                earlier += follows_mark[at]
                is_own_last = follows_mark[at] and earlier == marks
                left = _side(lemmas.letters, start, at, 1, is_own_first, pieces)
                right = _side(lemmas.letters, at, stop, 2, is_own_last, pieces)
                kinds[at] = left * 3 * (_LONG_PIECE + 1) + right
    return kinds
