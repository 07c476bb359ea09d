"""Reading the `.vec` text format: an optional header, then a word and its numbers on each line."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import NOT_UTF8, StrPath, read_chunks

# Vectors are stored in half precision.
_LARGEST = float(np.finfo(np.float16).max)
# With more than these and one word in a hundred, the whole file is in another encoding.
_MOST_UNDECODABLE_WORDS = 10
_POWERS_OF_TEN = 10.0 ** -np.arange(32)
_TAB, _NEWLINE, _SPACE, _PLUS, _MINUS, _DOT, _ZERO, _LOWER_E, _UPPER_E = b"\t\n +-.0eE"
_DONE, _BAD_NUMBER, _BAD_COUNT = range(3)
# Other spaces, such as the no-break space, may be part of a word.
_CELL = re.compile(rb"[^ \t\n]+")


def read_vec(path: StrPath, max_words: int | None = None) -> Iterator[tuple[list[str], np.ndarray]]:
    """
    Yield the first `max_words` rows in runs: their words in NFC, and their vectors (word, feature).

    As in fastText's own loader, a word that is not UTF-8 is passed over: no input could match it.
    """
    line, last_line, count, dim = 1, 1, 0, 0
    promised = None
    undecodable: list[int] = []
    for chunk in read_chunks(path, keep_undecodable=True):
        if not dim and (first := _CELL.search(chunk)):
            end = chunk.index(b"\n", first.start())
            cells = _CELL.findall(chunk, 0, end)
            dim = len(cells) - 1
            if dim == 1 and all(cell.isdigit() and len(cell) < 19 for cell in cells):
                promised, dim = map(int, cells)
                chunk = chunk[: first.start()] + chunk[end:]
            if not dim:
                cause = "expected a header such as `200000 300`, or a word and its numbers, between spaces"
                raise InputError(path, line + chunk.count(b"\n", 0, first.start()), cause)
        if not dim:
            line += chunk.count(b"\n")
            continue
        # A number takes two bytes at least, so the scan never stops for want of rows.
        rows = len(chunk) // (2 * dim) + 1
        rows = rows if max_words is None else min(rows, max_words - count)
        # A header's dimension is not yet to be trusted with memory.
        vectors, places = np.empty((rows, min(dim, len(chunk))), np.float32), np.empty((rows, 3), np.int64)
        status, rows, lines, at, found = _scan(np.frombuffer(chunk, np.uint8), vectors, places)
        if status != _DONE:
            raise InputError(
                path, line + lines, _cause(status, _CELL.findall(chunk, at, at + 99), found, dim)
            )
        if promised is not None and count + rows > promised:
            cause = f"the header promises {promised:,} words, but there are more"
            raise InputError(path, line + places[promised - count, 2], cause)
        if rows:
            words = [_word(chunk[start:stop]) for start, stop, _ in places[:rows].tolist()]
            is_text = np.array([bool(word) for word in words])
            undecodable += (line + places[:rows, 2][~is_text]).tolist()
            count, last_line = count + rows, line + places[rows - 1, 2]
            if len(undecodable) > _MOST_UNDECODABLE_WORDS + count // 100:
                raise InputError(path, undecodable[0], NOT_UTF8)
            if is_text.any():
                yield list(filter(None, words)), vectors[:rows] if is_text.all() else vectors[:rows][is_text]
        if count == max_words:
            break
        line += lines
    if undecodable and len(undecodable) == count:
        raise InputError(path, undecodable[0], NOT_UTF8)
    if promised and count < promised and count != max_words:
        cause = (
            f"the file ends after {count:,} of the {promised:,} words that its header promises; "
            "download it again, or remove the header if you shortened it"
        )
        raise InputError(path, last_line, cause)
    if not count:
        raise InputError(path, None, "there are no vectors")


def _word(cell: bytes) -> str:
    """Empty if the cell is not UTF-8."""
    try:
        return unicodedata.normalize("NFC", cell.decode())
    except UnicodeDecodeError:
        return ""


def _cause(status: int, cells: list[bytes], found: int, dim: int) -> str:
    cell = cells[0].decode(errors="ignore")[:30]
    if status == _BAD_COUNT:
        return f"expected {dim} numbers after {cell!r}, found {found}"
    return f"{cell!r} is not a number such as -0.25, finite and at most {_LARGEST:,.0f} in size"


@compiled(nogil=True, inline="always")
def _byte(data: np.ndarray, at: int) -> int:
    # An unsigned index spares the wrap-around check.
    return np.int64(data[np.uint64(at)])  # type: ignore[return-value]


@compiled(nogil=True, inline="always")
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@compiled(nogil=True, inline="always")
def _digits(data: np.ndarray, at: int, value: float) -> tuple[float, int]:
    """`value` with the digits at `at` appended, and where they end."""
    while 0 <= _byte(data, at) - _ZERO <= 9:
        value = value * 10 + (_byte(data, at) - _ZERO)
        at += 1
    return value, at


@compiled(nogil=True, inline="always")
def _sign(data: np.ndarray, at: int) -> tuple[int, int]:
    # Signs are random, so a branch on them would be mispredicted half the time.
    is_minus, is_plus = _byte(data, at) == _MINUS, _byte(data, at) == _PLUS
    return 1 - 2 * is_minus, at + (is_minus | is_plus)


@compiled(nogil=True, inline="always")
def _number(data: np.ndarray, at: int) -> tuple[float, int]:
    """The number at `at` (NaN if there is none), and where it ends."""
    sign, start = _sign(data, at)
    value, at = _digits(data, start, 0.0)
    whole, decimals = at - start, 0
    if _byte(data, at) == _DOT:
        start = at + 1
        value, at = _digits(data, start, value)
        decimals = at - start
    value *= _POWERS_OF_TEN[decimals] if decimals < len(_POWERS_OF_TEN) else 10.0**-decimals
    if _byte(data, at) == _LOWER_E or _byte(data, at) == _UPPER_E:
        exponent_sign, start = _sign(data, at + 1)
        exponent, at = _digits(data, start, 0.0)
        value *= 10.0 ** (exponent_sign * exponent) if at > start else np.nan
    is_complete = _is_blank(_byte(data, at)) | (_byte(data, at) == _NEWLINE)
    return (sign * value if is_complete and whole + decimals else np.nan), at


@compiled(nogil=True)
def _scan(data: np.ndarray, vectors: np.ndarray, places: np.ndarray) -> tuple[int, int, int, int, int]:
    """
    Parse whole lines until `vectors` is full. `places` gets each word's start, end and line from 0.

    Return a status and the counts of rows and lines read; with a fault, also where its cell starts
    and how many numbers the line has.
    """
    at = row = line = 0
    while at < len(data) and row < len(vectors):
        while _is_blank(_byte(data, at)):
            at += 1
        start = at
        while not _is_blank(_byte(data, at)) and _byte(data, at) != _NEWLINE:
            at += 1
        if at > start:
            places[row, 0], places[row, 1], places[row, 2] = start, at, line
            found = 0
            while _byte(data, at) != _NEWLINE:
                if _is_blank(_byte(data, at)):
                    at += 1
                    continue
                value, end = _number(data, at)
                if not abs(value) <= _LARGEST:
                    return _BAD_NUMBER, row, line, at, found
                if found < vectors.shape[1]:
                    vectors[row, found] = value
                at, found = end, found + 1
            if found != vectors.shape[1]:
                return _BAD_COUNT, row, line, start, found
            row += 1
        at, line = at + 1, line + 1
    return _DONE, row, line, at, 0
