"""The character n-grams of words, which let a model learn a language that its backbone does not know."""

from collections.abc import Sequence

import numpy as np

from xling_parser.compiling import compiled

# Stored models depend on these and on the hash.
_PREFIXES, _SUFFIXES, _TRIGRAMS = 4, 5, 12
# With the whole word, and its pattern of capitals, digits and marks.
NGRAMS_PER_WORD = 2 + _PREFIXES + _SUFFIXES + _TRIGRAMS
_WHOLE, _PREFIX, _SUFFIX, _TRIGRAM, _PATTERN = range(1, 6)
_NEWLINE = ord("\n")


def ngram_keys(forms: Sequence[str]) -> np.ndarray:
    """A hash of each n-gram of each form in lower case, or 0 for none. Shape: (form, NGRAMS_PER_WORD)"""
    text = np.frombuffer("\n".join([*forms, ""]).lower().encode("utf-32-le"), np.uint32)
    keys = np.zeros((len(forms), NGRAMS_PER_WORD), np.int64)
    _hash_words(text, keys)
    keys[:, -1] = [
        _PATTERN + 8 * (form[:1].isupper() + 2 * form.isupper() + 4 * form[:1].isdigit() + 8 * form.isalpha())
        for form in forms
    ]
    return keys


def commonest_keys(forms: Sequence[str], counts: np.ndarray, limit: int) -> np.ndarray:
    """The sorted keys of at most `limit` n-grams, from forms that occur `counts` times each."""
    keys, ids = np.unique(ngram_keys(forms), return_inverse=True)
    totals = np.bincount(ids.ravel(), np.repeat(counts, NGRAMS_PER_WORD))
    totals[keys == 0] = 0
    chosen = np.argsort(-totals, kind="stable")[: min(limit, np.count_nonzero(totals))]
    return np.asarray(keys[np.sort(chosen)])


class NgramIndex:
    """Numbers the n-grams with the given `keys` from 1. Every other n-gram is 0."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = keys
        # Open addressing, at most a quarter full: several times faster than a binary search.
        self._slots = np.zeros(4 << len(keys).bit_length(), np.int32)
        _insert(keys, self._slots)

    def rows(self, forms: Sequence[str]) -> np.ndarray:
        """Shape: (form, NGRAMS_PER_WORD)"""
        wanted = ngram_keys(forms)
        _replace_by_rows(wanted.reshape(-1), self.keys, self._slots)
        return wanted


@compiled(nogil=True)
def _hash(text: np.ndarray, start: int, stop: int, kind: int) -> int:
    code = np.int64(kind) << 32
    for at in range(start, stop):
        code = (code ^ np.int64(text[at])) * 0x100000001B3
        code ^= code >> 29
    return code  # type: ignore[return-value]


@compiled(nogil=True)
def _hash_words(text: np.ndarray, keys: np.ndarray) -> None:
    start = 0
    for row in keys:
        stop = start
        while text[stop] != _NEWLINE:
            stop += 1
        length = stop - start
        row[0] = _hash(text, start, stop, _WHOLE)
        for size in range(1, min(length, _PREFIXES) + 1):
            row[size] = _hash(text, start, start + size, _PREFIX)
        for size in range(1, min(length, _SUFFIXES) + 1):
            row[_PREFIXES + size] = _hash(text, stop - size, stop, _SUFFIX)
        for step in range(min(length - 2, _TRIGRAMS)):
            row[1 + _PREFIXES + _SUFFIXES + step] = _hash(text, start + step, start + step + 3, _TRIGRAM)
        start = stop + 1


@compiled(nogil=True)
def _slot(key: int, keys: np.ndarray, slots: np.ndarray) -> int:
    """The slot that holds the key's row, or else the empty one where it would go."""
    slot = key & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled(nogil=True)
def _insert(keys: np.ndarray, slots: np.ndarray) -> None:
    for index in range(len(keys)):
        slots[_slot(keys[index], keys, slots)] = index + 1


@compiled(nogil=True)
def _replace_by_rows(wanted: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> None:
    for index in range(len(wanted)):
        if wanted[index]:
            wanted[index] = slots[_slot(wanted[index], keys, slots)]
