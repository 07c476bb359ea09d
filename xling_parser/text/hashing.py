"""Strings as 64-bit numbers, and tables of them, so that no word needs a Python object."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled

# Stored splitters hold hashes, so these and `mix` are part of their format.
SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Spans(NamedTuple):
    """Stretches of a text. Both arrays have the shape (span,), and `stops` are exclusive."""

    starts: np.ndarray
    stops: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.stops - self.starts

    def at(self, index: np.ndarray) -> "Spans":
        return Spans(self.starts[index], self.stops[index])

    def first(self, count: int) -> "Spans":
        return Spans(self.starts, np.minimum(self.starts + count, self.stops))

    def last(self, count: int) -> "Spans":
        return Spans(np.maximum(self.stops - count, self.starts), self.stops)

    def positions(self) -> np.ndarray:
        """Every position in every span, in order."""
        lengths = self.lengths
        return np.repeat(self.stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())

    def hashes(self, codes: np.ndarray) -> np.ndarray:
        """A hash of each span of the uint32 array `codes`."""
        return _hash_spans(codes, np.ascontiguousarray(self.starts), np.ascontiguousarray(self.stops))


def runs(is_inside: np.ndarray) -> Spans:
    """The stretches in which a Boolean array is true."""
    edges = np.flatnonzero(np.diff(is_inside, prepend=False, append=False))
    return Spans(edges[::2].copy(), edges[1::2].copy())


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(bytearray(text.encode("utf-32-le")), np.uint32)


def hash_strings(strings: Sequence[str]) -> np.ndarray:
    lengths = np.array([len(string) for string in strings], np.int64)
    stops = np.cumsum(lengths)
    return Spans(stops - lengths, stops).hashes(code_points("".join(strings)))


def short_keys(hashes: np.ndarray) -> np.ndarray:
    """The 32 bits of each hash that are stored. None is 0, which marks an empty slot."""
    return np.maximum(hashes.astype(np.uint32), 1)


class Distinct(NamedTuple):
    """Item `i` is of the kind `ids[i]`, which first occurs as item `firsts[ids[i]]`."""

    ids: np.ndarray
    firsts: np.ndarray

    def tally(self, is_counted: np.ndarray | None = None) -> np.ndarray:
        """For each kind, how many items there are, or how many of those that are marked."""
        return np.bincount(
            self.ids if is_counted is None else self.ids[is_counted], minlength=len(self.firsts)
        )


def distinct(hashes: np.ndarray) -> Distinct:
    ids, firsts = np.empty((2, len(hashes)), np.int64)
    count = _number(hashes, np.zeros(2 << len(hashes).bit_length(), np.int32), ids, firsts)
    return Distinct(ids, firsts[:count])


class Table:
    """A number for each key, and 0 for any other. The values of a key that is given twice add up."""

    def __init__(
        self, keys: np.ndarray | Sequence[int] = (), values: np.ndarray | Sequence[float] = ()
    ) -> None:
        self.keys, self.values = np.array(keys, np.uint32), np.array(values, np.float32)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def slots(self) -> tuple[np.ndarray, np.ndarray]:
        """Keys and values as `find_slot` needs them. Most are empty, so most misses cost one probe."""
        size = 4 << len(self.keys).bit_length()
        keys, values = np.zeros(size, np.uint32), np.zeros(size, np.float32)
        _fill(self.keys, self.values, keys, values)
        return keys, values

    def __getitem__(self, hashes: np.ndarray) -> np.ndarray:
        values = np.zeros(len(hashes), np.float32)
        if len(self):
            _look_up_all(hashes, *self.slots, values)
        return values

    def plus(self, other: "Table", times: float = 1) -> "Table":
        return Table(
            np.concatenate([self.keys, other.keys]), np.concatenate([self.values, times * other.values])
        )

    def compact(self, least: float = 1e-6) -> "Table":
        """Each key once, in order, without values that are nearer to 0 than `least`."""
        keys, ids = np.unique(self.keys, return_inverse=True)
        values = np.bincount(ids, self.values, len(keys))
        return Table(keys[abs(values) >= least], values[abs(values) >= least])


@compiled(nogil=True, inline="always")
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    product = (state ^ np.uint64(value)) * _MULTIPLIER
    return product ^ (product >> _HALF)


@compiled(nogil=True, inline="always")
def short_key(code: np.uint64) -> np.uint32:
    return max(np.uint32(code), np.uint32(1))


@compiled(nogil=True)
def find_slot(key: np.uint32, keys: np.ndarray) -> np.uint64:
    """The slot that holds `key`, or the empty one where it belongs."""
    mask = np.uint64(len(keys) - 1)
    slot = np.uint64(key) & mask
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@compiled(nogil=True)
def _fill(new_keys: np.ndarray, new_values: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(new_keys)):
        slot = find_slot(new_keys[index], keys)
        keys[slot] = new_keys[index]
        values[slot] += new_values[index]


@compiled(nogil=True)
def _look_up_all(hashes: np.ndarray, keys: np.ndarray, values: np.ndarray, found: np.ndarray) -> None:
    for index in range(len(hashes)):
        found[index] = values[find_slot(short_key(hashes[index]), keys)]


@compiled(nogil=True)
def _hash_spans(codes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        state = SEED
        for at in range(starts[span], stops[span]):
            state = mix(state, codes[np.uint64(at)])
        hashes[span] = state
    return hashes


@compiled(nogil=True)
def _number(hashes: np.ndarray, slots: np.ndarray, ids: np.ndarray, firsts: np.ndarray) -> int:
    count, mask = 0, len(slots) - 1
    for index in range(len(hashes)):
        slot = np.int64(hashes[index]) & mask
        # A slot holds one more than the first item of its kind.
        while slots[slot] and hashes[slots[slot] - 1] != hashes[index]:
            slot = (slot + 1) & mask
        if slots[slot]:
            ids[index] = ids[slots[slot] - 1]
        else:
            slots[slot], ids[index], firsts[count] = index + 1, count, index
            count += 1
    return count
