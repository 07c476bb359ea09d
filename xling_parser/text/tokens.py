"""What each token of a text looks like, and how it stands to the marks that may end a sentence."""

from enum import IntEnum
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from xling_parser.text.characters import Characters, Kind
from xling_parser.text.hashing import Spans, Table, code_points, distinct, hash_strings, short_keys


class Shape(IntEnum):
    """What a token looks like, beyond the `Kind` of its first character."""

    CAPITALS, INITIAL, LETTER, DOTTED, SMALL_NUMBER, YEAR, ROMAN, ADDRESS = range(32, 40)
    OPENING_QUOTE, CLOSING_QUOTE = range(40, 42)


class Tokens:
    """Arrays of the shape (token,). Boundary `i` follows token `i`, and the last one ends a line."""

    def __init__(self, text: Characters, tokens: Spans) -> None:
        self.text, self.tokens = text, tokens
        self.hashes = tokens.hashes(text.folded)
        self.words = distinct(self.hashes)
        self.kinds = text.kinds[tokens.starts]
        # A word may start with a mark, as 'tis does.
        last_kinds = text.kinds[tokens.stops - 1]
        self.kinds = np.where((self.kinds > Kind.DIGIT) & (last_kinds <= Kind.DIGIT), last_kinds, self.kinds)
        self.is_word = self.kinds <= Kind.DIGIT
        self.is_final = (self.kinds >= Kind.STOP) & (self.kinds <= Kind.ELLIPSIS)
        self.is_spaced = np.roll(text.kinds[tokens.starts - 1] == Kind.SPACE, -1)
        self.ends_line = np.zeros(len(self.kinds), bool)
        self.ends_line[np.searchsorted(tokens.starts, text.line_breaks) - 1] = self.ends_line[-1] = True
        self.opens_line = np.roll(self.ends_line, 1)
        self.lines = np.cumsum(self.opens_line) - 1
        self.is_before_stop = self.is_word & ~self.is_spaced
        self.is_before_stop &= np.roll((self.kinds == Kind.STOP) & (tokens.lengths == 1), -1)

    @cached_property
    def shapes(self) -> np.ndarray:
        starts, lengths, text = self.tokens.starts, self.tokens.lengths, self.text
        shapes = self.kinds.copy()
        is_upper, is_number = self.kinds == Kind.UPPER, self.kinds == Kind.DIGIT
        shapes[is_upper & (text.kinds[self.tokens.stops - 1] == Kind.UPPER)] = Shape.CAPITALS
        shapes[is_upper & (lengths == 1)] = Shape.INITIAL
        is_uncapitalised = (self.kinds == Kind.LOWER) | (self.kinds == Kind.CASELESS)
        shapes[is_uncapitalised & (self.sizes == 1)] = Shape.LETTER
        shapes[is_number & (lengths <= 2)] = Shape.SMALL_NUMBER
        shapes[is_number & (lengths == 4)] = Shape.YEAR
        shapes[(shapes == Shape.CAPITALS) & (_roman_numerals()[self.hashes] > 0)] = Shape.ROMAN
        dotted = np.searchsorted(starts, text.where(Kind.STOP), "right") - 1
        dotted = dotted[(self.kinds[dotted] <= Kind.CASELESS) & (lengths[dotted] > 1)]
        shapes[dotted] = np.where(lengths[dotted] > 7, Shape.ADDRESS, Shape.DOTTED)
        shapes[(self.kinds == Kind.STOP) & (lengths > 1)] = Kind.ELLIPSIS
        quotes = np.flatnonzero(self.kinds == Kind.QUOTE)
        shares = self._opening_shares(quotes)
        shapes[quotes[shares > 0.4]] = Shape.OPENING_QUOTE
        shapes[quotes[shares < -0.4]] = Shape.CLOSING_QUOTE
        return shapes

    def _opening_shares(self, quotes: np.ndarray) -> np.ndarray:
        """For each quote, from 1 if its like always open a quotation in this text to -1 if they close it."""
        codes = self.text.codes[self.tokens.starts[quotes]]
        votes = self.is_spaced[quotes - 1] * 1.0 - self.is_spaced[quotes]
        usual = np.isin(codes, code_points("«“„‹`")) * 1.0 - np.isin(codes, code_points("»”›"))
        ids = distinct(codes.astype(np.uint64)).ids
        return (np.bincount(ids, votes)[ids] + 0.5 * usual) / (np.bincount(ids, abs(votes))[ids] + 0.5)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each token's length without its combining marks."""
        marks = np.searchsorted(self.tokens.starts, np.flatnonzero(self.text.is_mark), "right") - 1
        return np.maximum(self.tokens.lengths - np.bincount(marks[marks >= 0], minlength=len(self.kinds)), 1)

    @cached_property
    def closes_abbreviation(self) -> np.ndarray:
        """The stops after initials and listed abbreviations."""
        words = np.flatnonzero(self.is_before_stop)
        is_short = np.isin(self.shapes[words], (Shape.INITIAL, Shape.LETTER, Shape.DOTTED))
        closes = np.zeros(len(self.kinds), bool)
        closes[(words + 1) % len(closes)] = is_short | (abbreviations()[self.hashes[words]] > 0)
        return closes

    @cached_property
    def last_final(self) -> np.ndarray:
        """For each token, the final mark that it is, or that it follows as `)` may; or else itself."""
        places = np.arange(len(self.kinds))
        trails = (
            np.isin(self.kinds, (Kind.QUOTE, Kind.CLOSE, Kind.APOSTROPHE, Kind.PICTURE)) & ~self.opens_line
        )
        last = np.maximum.accumulate(np.where(trails, 0, places))
        return np.where(self.is_final[last], last, places)

    @cached_property
    def follows_final(self) -> np.ndarray:
        return self.is_final[self.last_final]

    @cached_property
    def is_before_closing(self) -> np.ndarray:
        """The boundaries before a mark that no sentence opens with."""
        return np.roll(np.isin(self.kinds, (Kind.COMMA, Kind.CLOSE, Kind.STOP, Kind.FINAL)), -1)

    @cached_property
    def next_word(self) -> np.ndarray:
        """For each boundary, the next token, or the word that follows it if it is a mark."""
        following = np.minimum(np.arange(1, len(self.kinds) + 1), len(self.kinds) - 1)
        skips = ~self.is_word[following] & self.is_word[following[following]]
        return np.where(skips, following[following], following)

    @cached_property
    def may_open(self) -> np.ndarray:
        """The words that open a line or follow a final mark."""
        may_open = self.opens_line.copy()
        may_open[self.next_word[self.follows_final]] = True
        may_open[self.next_word[self.opens_line & ~self.is_word]] = True
        return may_open


@lru_cache(1)
def listed_abbreviations() -> dict[str, int]:
    """Common abbreviations without their stop: 1 if they come before what they qualify, else 2."""
    rows = Path(__file__).with_name("abbreviations.tsv").read_text("utf-8").splitlines()[1:]
    return {
        word: kind
        for row in rows
        for kind, cell in enumerate(row.split("\t")[1:], 1)
        for word in cell.split()
    }


@lru_cache(1)
def abbreviations() -> Table:
    listed = listed_abbreviations()
    return Table(short_keys(hash_strings(list(listed))), list(listed.values()))


@lru_cache(1)
def _roman_numerals() -> Table:
    units = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
    numerals = ["x" * tens + unit for tens in range(3) for unit in units]
    return Table(short_keys(hash_strings(numerals)), np.ones(len(numerals)))
