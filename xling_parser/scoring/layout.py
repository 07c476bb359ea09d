"""Where the words of a block lie in its text, which is how files that are split differently are compared."""

from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.block import Block

_TAB, _NEWLINE, _SPACE, _DASH, _ZERO, _NINE = b"\t\n -09"


class Layout(NamedTuple):
    """A block as one run of text without spaces. A word of a multiword token has the whole token's place."""

    block: Block
    characters: np.ndarray  # (byte,) the tokens, end to end
    starts: np.ndarray  # (word,) in `characters`
    ends: np.ndarray  # (word,)
    is_in_multiword: np.ndarray  # (word,)

    @classmethod
    def of(cls, block: Block, *, spell_out: bool = False) -> "Layout":
        """With `spell_out`, a multiword token counts as the forms of its words, and not as its own."""
        characters = np.empty(len(block.text), np.uint8)
        starts, ends = np.empty((2, block.word_count), np.int64)
        is_in_multiword = np.zeros(block.word_count, np.bool_)
        size = _lay_out(block.text, block.cells, spell_out, characters, starts, ends, is_in_multiword)
        return cls(block, characters[:size], starts, ends, is_in_multiword)

    @property
    def last_words(self) -> np.ndarray:
        return self.block.offsets[1:] - 1

    @property
    def token_ends(self) -> np.ndarray:
        return self.ends[np.diff(self.ends, prepend=-1) > 0]

    @property
    def sentence_ends(self) -> np.ndarray:
        return self.ends[self.last_words]


@compiled(nogil=True)
def _lay_out(
    text: np.ndarray,
    cells: np.ndarray,
    spell_out: bool,
    characters: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    is_in_multiword: np.ndarray,
) -> int:
    size = word = at = 0
    while word < len(cells):
        # Comments, empty nodes and ranges lie between the lines of words.
        count, token_form = 1, -1
        while at < cells[word, 0]:
            first, at = _number(text, at)
            if first and text[at] == _DASH:
                last, at = _number(text, at + 1)
                while text[at] != _TAB:
                    at += 1
                count, token_form = max(last - first + 1, 1), at + 1
            while text[at] != _NEWLINE:
                at += 1
            at += 1
        start, stop = size, min(word + count, len(cells))
        if token_form >= 0 and not spell_out:
            size = _copy_without_spaces(text, token_form, characters, size)
        else:
            for part in range(word, stop):
                size = _copy_without_spaces(text, np.int64(cells[part, 1]), characters, size)
        for part in range(word, stop):
            starts[part], ends[part], is_in_multiword[part] = start, size, token_form >= 0
        word, at = stop, cells[stop - 1, 10]
    return size


@compiled(nogil=True)
def _number(text: np.ndarray, at: int) -> tuple[int, int]:
    value = 0
    while _ZERO <= text[at] <= _NINE:
        value = 10 * value + text[at] - _ZERO
        at += 1
    return value, at


@compiled(nogil=True)
def _copy_without_spaces(text: np.ndarray, at: int, characters: np.ndarray, size: int) -> int:
    """Append the cell at `at`, less every character of Unicode's category Zs."""
    while text[at] != _TAB:
        byte = text[at]
        if byte == _SPACE:
            at += 1
        elif byte == 0xC2 and text[at + 1] == 0xA0:
            at += 2
        elif 0xE1 <= byte <= 0xE3 and _is_wide_space(text, at):
            at += 3
        else:
            characters[size] = byte
            size, at = size + 1, at + 1
    return size


@compiled(nogil=True)
def _is_wide_space(text: np.ndarray, at: int) -> bool:
    """Whether the three bytes of UTF-8 at `at` are a space."""
    code = (text[at] & 0x0F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
    return 0x2000 <= code <= 0x200A or code in (0x1680, 0x202F, 0x205F, 0x3000)
