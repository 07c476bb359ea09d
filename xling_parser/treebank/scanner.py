"""The compiled CoNLL-U scanner: checks lines, tidies their layout and notes where each cell lies."""

import numpy as np

from xling_parser.compiling import compiled

MAX_SENTENCE_WORDS = 3000
DONE, NEEDS_MORE, COLUMN_COUNT, BAD_ID, ID_OUT_OF_ORDER, EMPTY_FORM, TOO_LONG, OPEN_RANGE = range(8)

_TAB, _NEWLINE, _SPACE, _HASH, _DASH, _DOT, _ZERO, _UNDERSCORE = b"\t\n #-.0_"


@compiled(nogil=True)
def _number(data: np.ndarray, at: int) -> tuple[int, int]:
    """The number that starts at `at` (-1 if none does), and where it ends."""
    value, start = 0, at
    while _ZERO <= data[at] <= _ZERO + 9 and at - start < 9:
        value = value * 10 + (data[at] - _ZERO)
        at += 1
    return (value if at > start else -1), at


@compiled(nogil=True)
def _copy_row(data: np.ndarray, at: int, text: np.ndarray, size: int, cells: np.ndarray) -> tuple[int, int]:
    """
    Append the row at `at` to `text`, with `_` for empty cells and nothing blank after the tenth.

    `cells` gets each cell's start and the row's end. Return where the row ends in `data`, and
    COLUMN_COUNT, EMPTY_FORM or DONE.
    """
    status = DONE
    for column in range(10):
        cells[column] = size
        byte = data[at]
        while byte != _TAB and byte != _NEWLINE:
            text[size] = byte
            size += 1
            at += 1
            byte = data[at]
        # Only FORM and LEMMA may end in a space.
        while column != 1 and column != 2 and size > cells[column] and text[size - 1] == _SPACE:
            size -= 1
        if size == cells[column]:
            status = EMPTY_FORM if column == 1 else status
            text[size] = _UNDERSCORE
            size += 1
        text[size] = _TAB if column < 9 else _NEWLINE
        size += 1
        if column < 9:
            if byte == _NEWLINE:
                return at, COLUMN_COUNT
            at += 1
    cells[10] = size
    while data[at] == _TAB or data[at] == _SPACE:
        at += 1
    return at, (status if data[at] == _NEWLINE else COLUMN_COUNT)


@compiled(nogil=True)
def scan(
    data: np.ndarray,
    line: int,
    is_last: bool,
    block_words: int,
    text: np.ndarray,
    cells: np.ndarray,
    lines: np.ndarray,
    offsets: np.ndarray,
    spans: np.ndarray,
) -> tuple[int, int, int, int]:
    """
    Fill the arrays of a `Block` with whole sentences of `data`, until they hold `block_words` words.

    `data` is whole lines, the first of which has the number `line`. Return a status, a position in
    `data` with its line number, and a count. With DONE, the position is that of the next block and
    the count is of sentences. With a fault, they are the faulty line and the ID that was due.
    """
    at = size = words = sentences = last_id = range_end = range_at = range_line = resume_at = 0
    resume_line = line
    in_rows = False
    offsets[0] = spans[0] = 0
    while True:
        at_end = at == len(data)
        if at_end and not is_last:
            return NEEDS_MORE, at, line, 0
        line_at = at
        is_row, first, second, mark = False, -1, 0, _TAB
        if not at_end:
            # Joining files that Windows saved leaves byte-order marks at the start of lines.
            if data[at] == 0xEF and data[at + 1] == 0xBB and data[at + 2] == 0xBF:
                at += 3
            while data[at] == _SPACE or data[at] == _TAB:
                at += 1
            is_row = data[at] != _NEWLINE and data[at] != _HASH
        if is_row:
            first, id_end = _number(data, at)
            if data[id_end] == _DASH or data[id_end] == _DOT:
                mark = int(data[id_end])
                second, id_end = _number(data, id_end + 1)
            while data[id_end] == _SPACE:
                id_end += 1
            if second < 1 and mark != _TAB or data[id_end] != _TAB:
                first = -1
        restarts = last_id > 0 and first == (0 if mark == _DOT else 1)
        if in_rows and (restarts or not is_row):
            if range_end > last_id or last_id == 0:
                return OPEN_RANGE, range_at, range_line, last_id + 1
            text[size] = _NEWLINE
            size += 1
            sentences += 1
            offsets[sentences], spans[sentences] = words, size
            resume_at, resume_line = line_at, line
            in_rows, last_id, range_end = False, 0, 0
        if at_end:
            # Comments after the last sentence stay with it.
            spans[sentences] = size
            return DONE, at, line, sentences
        if is_row:
            if not in_rows and words >= block_words:
                return DONE, resume_at, resume_line, sentences
            in_rows = True
            at, status = _copy_row(data, at, text, size, cells[words])
            if status == DONE and first < 0:
                status = BAD_ID
            elif status == DONE and first != (last_id if mark == _DOT else last_id + 1):
                status = ID_OUT_OF_ORDER
            elif status == DONE and first > MAX_SENTENCE_WORDS:
                status = TOO_LONG
            if status != DONE:
                return status, line_at, line, last_id + 1
            size = cells[words, 10]
            if mark == _TAB:
                lines[words] = line
                words += 1
                last_id = first
            elif mark == _DASH or last_id == 0:
                range_at, range_line = line_at, line
                range_end = second if mark == _DASH else range_end
        elif data[at] == _HASH:
            while data[at] != _NEWLINE:
                text[size] = data[at]
                size += 1
                at += 1
            while text[size - 1] == _TAB:
                size -= 1
            text[size] = _NEWLINE
            size += 1
        at += 1
        line += 1
