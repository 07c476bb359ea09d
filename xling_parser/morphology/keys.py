"""Hashes of strings and of their combinations, and a table to find them in. Stored models depend on them."""

from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled

MISSING = -1

# For loops that allocate nothing. Counting references to a record's arrays would take most of their time.
inner_loop = compiled(nogil=True, fastmath=True, _nrt=False)


@compiled(nogil=True, inline="always")
def mix(key: int, value: int) -> np.uint64:
    """The key of a sequence, from the key of its start and its last value."""
    mixed = (np.uint64(key) + np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


@compiled(nogil=True)
def mix_all(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    mixed = np.empty(len(keys), np.uint64)
    for index in range(len(keys)):
        mixed[index] = mix(keys[index], values[index])
    return mixed


@compiled(nogil=True, inline="always")
def key_of(letters: np.ndarray, start: int, stop: int) -> np.uint64:
    """Letters are read backwards, so that the keys of a word's endings come on the way to its own."""
    key = np.uint64(0)
    for at in range(stop - 1, start - 1, -1):
        key = mix(key, letters[at])
    return key


class KeyTable(NamedTuple):
    """Sorted distinct keys. Those with the same leading bits form a bucket, which holds about one."""

    keys: np.ndarray  # and then twice the largest number, which ends every search
    bucket_starts: np.ndarray
    shift: np.uint64

    @classmethod
    def of(cls, keys: np.ndarray) -> "KeyTable":
        bits = len(keys).bit_length() + 1
        shift = np.uint64(8 * keys.itemsize - bits)
        sizes = np.bincount((keys.astype(np.uint64) >> shift).astype(np.int64), minlength=2**bits)
        ends = np.full(2, np.iinfo(keys.dtype).max, keys.dtype)
        return cls(np.append(keys, ends), starts_of(sizes).astype(np.int32), shift)


@compiled(nogil=True, inline="always")
def find(table: KeyTable, key: int) -> int:
    """The place of `key` among the table's keys, or `MISSING`."""
    # Unsigned indices spare the wrap-around check.
    one = np.uint64(1)
    place = np.uint64(table.bucket_starts[np.uint64(key) >> table.shift])
    # Nearly always no step is needed, so the processor foresees this branch, and there is no other.
    while table.keys[place + one] < key:
        place += one
    place += np.uint64(table.keys[place] < key)
    is_found = (table.keys[place] == key) & (np.int64(place) + 2 < len(table.keys))
    return (np.int64(place) + 1) * is_found + MISSING


def find_all(table: KeyTable, keys: np.ndarray) -> np.ndarray:
    places = np.empty(keys.shape, np.int32)
    _find_all(table, keys.ravel(), places.ravel())
    return places


@inner_loop
def _find_all(table: KeyTable, keys: np.ndarray, places: np.ndarray) -> None:
    for index in range(len(keys)):
        places[index] = find(table, keys[index])


def starts_of(sizes: "np.ndarray | list[int]") -> np.ndarray:
    """Where each of some consecutive runs starts, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
