"""A run of sentences held as CoNLL-U text and arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xling_parser.treebank.columns import Column, read_column, write_columns
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, STANDARD_COLUMNS, UPOS_IDS, Field, universal_deprel

NO_HEAD = -1
_UNREADABLE = -2


@dataclass(frozen=True, eq=False)
class Block:
    """
    Consecutive sentences of one file. Words are numbered through the block.

    Multiword ranges and empty nodes are not words: they exist in `text` alone.
    """

    path: str
    text: np.ndarray  # (byte,) standard CoNLL-U
    cells: np.ndarray  # (word, 11) where each cell starts in `text`, then where the line ends
    lines: np.ndarray  # (word,) line numbers in the file
    offsets: np.ndarray  # (sentence + 1,) each sentence's first word
    spans: np.ndarray  # (sentence + 1,) each sentence's first byte
    declared_columns: tuple[str, ...] = STANDARD_COLUMNS  # of a CoNLL-U Plus file; see `plus`
    format: str = "conllu"  # of the file

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def word_count(self) -> int:
        return len(self.cells)

    @property
    def positions(self) -> np.ndarray:
        """Each word's ID."""
        return np.arange(1, self.word_count + 1) - np.repeat(self.offsets[:-1], np.diff(self.offsets))

    def column(self, field: Field) -> Column:
        return read_column(self.text, self.cells, field)

    @cached_property
    def upos(self) -> np.ndarray:
        """Each word's place in `tags.UPOS`."""
        tags = self.column(Field.UPOS)
        ids = tags.to_numbers(lambda tag: UPOS_IDS.get(tag.strip().upper(), _UNREADABLE))
        self.refuse(ids == _UNREADABLE, "{} is not a universal tag; column 4 needs UPOS, or _", tags)
        return ids

    @cached_property
    def heads(self) -> np.ndarray:
        """Each word's HEAD, or `NO_HEAD`. They need not form trees: see `annotation`."""
        column = self.column(Field.HEAD)
        heads = column.to_numbers(_head_number)
        self.refuse(heads == _UNREADABLE, "HEAD is {}; expected a word's ID, 0 or _", column)
        return heads

    @cached_property
    def deprels(self) -> Column:
        """Each word's DEPREL without its subtype. The values may repeat."""
        ids, values = self.column(Field.DEPREL)
        return Column(ids, [universal_deprel(value) for value in values])

    @cached_property
    def feats(self) -> Column:
        return self.column(Field.FEATS)

    def refuse(self, is_faulty: np.ndarray, cause: str, column: Column | None = None) -> None:
        """Raise an error at the first faulty word. Its value in `column` fills the `{}` of `cause`."""
        if is_faulty.any():
            word = int(is_faulty.argmax())
            value = "" if column is None else column.values[column.ids[word]]
            raise InputError(self.path, self.lines[word], cause.format(repr(value)))

    def with_columns(self, columns: dict[int, Column]) -> "Block":
        text, cells, spans = write_columns(self.text, self.cells, self.spans, columns)
        return replace(self, text=text, cells=cells, spans=spans)

    def with_opening_comment(self, comment: str) -> "Block":
        """The block with the line `# comment` before its first sentence."""
        opening = np.frombuffer(f"# {comment}\n".encode(), np.uint8)
        spans = np.concatenate([self.spans[:1], self.spans[1:] + len(opening)])
        text = np.concatenate([opening, self.text])
        return replace(self, text=text, cells=self.cells + len(opening), spans=spans)

    def part(self, start: int, stop: int) -> "Block":
        """The sentences from `start` up to `stop`."""
        words = slice(self.offsets[start], self.offsets[stop])
        first_byte = int(self.spans[start])
        return replace(
            self,
            text=self.text[first_byte : self.spans[stop]],
            cells=self.cells[words] - first_byte,
            lines=self.lines[words],
            offsets=self.offsets[start : stop + 1] - words.start,
            spans=self.spans[start : stop + 1] - first_byte,
        )

    def sentence(self, index: int) -> Sentence:
        return Sentence(self.text[self.spans[index] : self.spans[index + 1]].tobytes().decode())

    def __iter__(self) -> Iterator[Sentence]:
        return map(self.sentence, range(len(self)))


def _head_number(value: str) -> int:
    value = value.strip()
    if value.isdecimal() and len(value) < 10:
        return int(value)
    return NO_HEAD if value == BLANK else _UNREADABLE
