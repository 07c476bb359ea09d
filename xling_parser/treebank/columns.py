"""Whole columns of a block as small tables of distinct values, so that no word needs a Python object."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled

_NEWLINE = ord("\n")


class Column(NamedTuple):
    """Word `i` has the value `values[ids[i]]`."""

    ids: np.ndarray
    values: Sequence[str]

    def to_numbers(self, number_of: Callable[[str], int]) -> np.ndarray:
        """Each word's number, with `number_of` called once for each distinct value."""
        return np.array([number_of(value) for value in self.values], np.int64)[self.ids]

    def to_list(self) -> list[str]:
        return [self.values[index] for index in self.ids.tolist()]


def read_column(text: np.ndarray, cells: np.ndarray, field: int) -> Column:
    ids = np.empty(len(cells), np.int64)
    # A power of two, at most half full.
    slots = np.zeros(4 << len(cells).bit_length() - 1 if len(cells) else 1, np.int32)
    pool = np.empty(len(text), np.uint8)
    size = _intern(text, cells, int(field), slots, ids, pool)
    return Column(ids, pool[:size].tobytes().decode().split("\n")[:-1])


def write_columns(
    text: np.ndarray, cells: np.ndarray, spans: np.ndarray, columns: dict[int, Column]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A block's `text`, `cells` and `spans` after replacing some columns."""
    fields = sorted(columns)
    values: list[str] = []
    # Shape: (replaced field, word)
    ids = np.empty((len(fields), len(cells)), np.int64)
    for row, field in enumerate(fields):
        np.add(columns[field].ids, len(values), out=ids[row])
        values += columns[field].values
    pool = np.frombuffer("\n".join(["", *values, ""]).encode(), np.uint8)
    starts = np.flatnonzero(pool == _NEWLINE) + 1
    output = np.empty(len(text) + int(np.diff(starts)[ids].sum()), np.uint8)
    cells, spans = cells.copy(), spans.copy()
    size = _splice(text, cells, spans, np.array(fields, np.int64), ids, pool, starts, output)
    return output[:size], cells, spans


@compiled(nogil=True)
def _copy(source: np.ndarray, start: int, stop: int, target: np.ndarray, size: int) -> int:
    # Unsigned indices spare the wrap-around check, which lets the loop vectorise.
    for step in range(stop - start):
        target[np.uint64(size + step)] = source[np.uint64(start + step)]
    return size + stop - start


@compiled(nogil=True)
def _intern(
    text: np.ndarray, cells: np.ndarray, field: int, slots: np.ndarray, ids: np.ndarray, pool: np.ndarray
) -> int:
    """Number a column's values by open addressing. `pool` gets the distinct ones, one on each line."""
    count = size = 0
    for word in range(len(cells)):
        start, stop = cells[word, field], cells[word, field + 1] - 1
        code = 0
        for at in range(start, stop):
            code = (code ^ text[at]) * 0x100000001B3
        slot = (code ^ code >> 29) & (len(slots) - 1)
        # A slot holds one more than the first word with its value.
        while slots[slot]:
            other = cells[slots[slot] - 1, field]
            at = start
            # The cells' separators take part, so a prefix is no match.
            while at <= stop and text[at] == text[other + at - start]:
                at += 1
            if at > stop:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot]:
            ids[word] = ids[slots[slot] - 1]
        else:
            slots[slot], ids[word] = word + 1, count
            count += 1
            size = _copy(text, np.int64(start), stop, pool, np.int64(size)) + 1
            pool[size - 1] = _NEWLINE
    return size


@compiled(nogil=True)
def _splice(
    text: np.ndarray,
    cells: np.ndarray,
    spans: np.ndarray,
    fields: np.ndarray,
    ids: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    output: np.ndarray,
) -> int:
    """Copy `text` to `output` with new values in `fields`, moving `cells` and `spans` to match."""
    at = size = sentence = np.int64(0)
    for word in range(len(cells)):
        while spans[sentence] <= cells[word, 0]:
            spans[sentence] += size - at
            sentence += 1
        row = 0
        for field in range(11):
            start = np.int64(cells[word, field])
            cells[word, field] += size - at
            if row < len(fields) and fields[row] == field:
                value = ids[row, word]
                size = _copy(text, at, start, output, size)
                size = _copy(pool, starts[value], starts[value + 1] - 1, output, size)
                at = cells[word, field + 1] - 1
                row += 1
    spans[sentence] += size - at
    return _copy(text, at, len(text), output, size)
