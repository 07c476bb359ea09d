"""Split text as a `Block`: its CoNLL-U and the places of its cells are written in one pass."""

from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.text.hashing import Spans, code_points, distinct
from xling_parser.text.knowledge import SplitText
from xling_parser.text.layout import PARAGRAPH_BREAK, WRAP, escape
from xling_parser.text.multiwords import BREAK
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import BLANK

_TAB, _NEWLINE, _SPACE, _DASH, _ZERO, _BLANK = b"\t\n -0_"
_NEWPAR, _SENT_ID, _TEXT = (
    np.frombuffer(text, np.uint8) for text in (b"# newpar\n", b"# sent_id = ", b"\n# text = ")
)


class Position(NamedTuple):
    """Where in the input a stretch of text starts."""

    sent_id: int
    line: int = 1
    opens_paragraph: bool = True


def write_block(text: str, split: SplitText, start: Position, name: str) -> tuple[Block, Position]:
    """`text` runs to the first token of what follows. Also return the position of that token."""
    tokens, is_end, expansions = split
    codes = code_points(text)
    gaps = Spans(tokens.stops, np.append(tokens.starts[1:], len(text)))
    kinds = distinct(gaps.hashes(codes))
    spacings = [text[first:stop] for first, stop in zip(*gaps.at(kinds.firsts), strict=True)]
    miscs, misc_ids = [_misc(spacing) for spacing in spacings], kinds.ids.copy()
    if before := text[: tokens.starts[0]]:
        miscs.append(f"{miscs[0]}|SpacesBefore={escape(before)}".removeprefix(f"{BLANK}|"))
        misc_ids[0] = len(miscs) - 1
    ends_paragraph = np.array([bool(PARAGRAPH_BREAK.search(gap.replace(WRAP, " "))) for gap in spacings])[
        kinds.ids
    ]
    opens_paragraph = np.append(start.opens_paragraph, ends_paragraph[is_end])
    breaks = np.flatnonzero((codes == ord("\n")) | (codes == ord(WRAP)))

    # All that is copied lies in one pool: the text, each MISC, and the words of each multiword token.
    words = BREAK.join([*miscs, *expansions.words[1:], ""])
    source = text.encode()
    pool = np.frombuffer(bytearray(source + words.encode()), np.uint8)
    bounds = len(source) + np.append(0, np.flatnonzero(pool[len(source) :] == _TAB) + 1)
    byte_of = np.flatnonzero(pool & 0xC0 != 0x80)
    forms = Spans(byte_of[tokens.starts], byte_of[tokens.stops])
    sizes = np.array([words.count(BREAK) + 1 for words in expansions.words])
    first_words = len(miscs) - 1 + np.cumsum(sizes) - sizes
    word_counts = sizes[expansions.ids]

    word_count, sentence_count = int(word_counts.sum()), len(opens_paragraph) - 1
    word_bytes = np.array([len(words.encode()) for words in expansions.words])[expansions.ids].sum()
    room = 2 * len(source) + word_bytes + np.diff(bounds)[misc_ids].sum() + 50 * (word_count + sentence_count)
    output, cells = np.empty(room, np.uint8), np.empty((word_count, 11), np.int32)
    spans = np.zeros(sentence_count + 1, np.int64)
    _write(
        pool, bounds, *forms, gaps.lengths > 0, misc_ids, first_words[expansions.ids], word_counts,
        np.flatnonzero(is_end) + 1, opens_paragraph, start.sent_id, output, cells, spans,
    )  # fmt: skip
    lines = np.repeat(start.line + np.searchsorted(breaks, tokens.starts), word_counts)
    offsets = np.append(0, np.cumsum(word_counts)[is_end])
    block = Block(name, output[: spans[-1]], cells, lines, offsets, spans)
    return block, Position(
        start.sent_id + sentence_count, start.line + len(breaks), bool(opens_paragraph[-1])
    )


def concatenate(first: Block, second: Block) -> Block:
    size = len(first.text)
    return Block(
        first.path,
        np.concatenate([first.text, second.text]),
        np.concatenate([first.cells, second.cells + size]),
        np.concatenate([first.lines, second.lines]),
        np.concatenate([first.offsets[:-1], second.offsets + first.word_count]),
        np.concatenate([first.spans[:-1], second.spans + size]),
    )


def _misc(spacing: str) -> str:
    if spacing == " ":
        return BLANK
    return f"SpacesAfter={escape(spacing)}" if spacing else "SpaceAfter=No"


@compiled(nogil=True)
def _put(source: np.ndarray, start: int, stop: int, output: np.ndarray, size: int) -> int:
    for step in range(stop - start):
        output[np.uint64(size + step)] = source[np.uint64(start + step)]
    return size + stop - start


@compiled(nogil=True)
def _put_number(number: int, output: np.ndarray, size: int) -> int:
    digits, rest = 1, number // 10
    while rest:
        digits, rest = digits + 1, rest // 10
    for place in range(digits):
        output[size + digits - 1 - place] = _ZERO + number % 10
        number //= 10
    return size + digits


@compiled(nogil=True)
def _put_cells(
    pool: np.ndarray, form: tuple[int, int], misc: tuple[int, int], output: np.ndarray, size: int,
    cells: np.ndarray, word: int,
) -> int:  # fmt: skip
    """Write what follows a row's ID. An empty `misc` is a blank."""
    output[size] = _TAB
    cells[word, 1] = size + 1
    size = _put(pool, form[0], form[1], output, size + 1)
    for field in range(2, 10):
        output[size], output[size + 1] = _TAB, _BLANK
        cells[word, field] = size + 1
        size += 2
    if misc[1] > misc[0]:
        size = _put(pool, misc[0], misc[1], output, size - 1)
    output[size] = _NEWLINE
    cells[word, 10] = size + 1
    return size + 1


@compiled(nogil=True)
def _write(
    pool: np.ndarray,
    bounds: np.ndarray,  # (piece + 1,) where each MISC, then each word of a multiword token, starts in `pool`
    starts: np.ndarray,  # (token,) these and the next five
    stops: np.ndarray,
    is_spaced: np.ndarray,
    miscs: np.ndarray,
    first_words: np.ndarray,
    word_counts: np.ndarray,
    sentence_stops: np.ndarray,
    opens_paragraph: np.ndarray,
    first_id: int,
    output: np.ndarray,
    cells: np.ndarray,
    spans: np.ndarray,
) -> None:
    size = word = first = zero = np.int64(0)
    for sentence in range(len(sentence_stops)):
        if opens_paragraph[sentence]:
            size = _put(_NEWPAR, zero, len(_NEWPAR), output, size)
        size = _put(_SENT_ID, zero, len(_SENT_ID), output, size)
        size = _put_number(first_id + sentence, output, size)
        size = _put(_TEXT, zero, len(_TEXT), output, size)
        stop = sentence_stops[sentence]
        for token in range(first, stop):
            size = _put(pool, starts[token], stops[token], output, size)
            if token == stop - 1 or is_spaced[token]:
                output[size] = _NEWLINE if token == stop - 1 else _SPACE
                size += 1
        word_id = np.int64(1)
        for token in range(first, stop):
            form, misc = (starts[token], stops[token]), (bounds[miscs[token]], bounds[miscs[token] + 1] - 1)
            count = word_counts[token]
            if count > 1:
                size = _put_number(word_id, output, size)
                output[size] = _DASH
                size = _put_number(word_id + count - 1, output, size + 1)
                # A range is no word, so its first word overwrites these cells.
                size = _put_cells(pool, form, misc, output, size, cells, word)
            for piece in range(first_words[token], first_words[token] + count):
                if count > 1:
                    form, misc = (bounds[piece], bounds[piece + 1] - 1), (zero, zero)
                cells[word, 0] = size
                size = _put_cells(pool, form, misc, output, _put_number(word_id, output, size), cells, word)
                word, word_id = word + 1, word_id + 1
        output[size] = _NEWLINE
        size += 1
        spans[sentence + 1], first = size, stop
