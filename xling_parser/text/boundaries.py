"""The cues at the boundaries between tokens, from which sentences are ended and some tokens are joined."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from xling_parser.text import linear
from xling_parser.text.characters import Characters, Kind
from xling_parser.text.hashing import Spans, Table, short_keys
from xling_parser.text.tokens import Tokens, abbreviations
from xling_parser.text.vocabulary import Vocabulary, magnitude


class Habit(IntEnum):
    """What is counted for each word of a text."""

    ANYWHERE, BEFORE_STOP, BEFORE_INNER_STOP, LOWER, INNER_CAPITAL, OPENS_LINE, CLOSES_LINE = range(7)


# The cues that a very short text lacks.
FROM_TEXT = (
    "dotted", "undotted", "inner_dotted", "next_habit", "opens_lines", "closes_lines", "nouns", "strictness",
    "word_share", "next_share",
)  # fmt: skip


class Boundaries(Tokens):
    """Tokens as a splitter sees them: with the words that it knows, and `habits` counted in other text."""

    def __init__(self, text: Characters, tokens: Spans, vocabulary: Vocabulary, habits: Table) -> None:
        super().__init__(text, tokens)
        self._vocabulary, self._stored_habits = vocabulary, habits

    def is_listed_with_stop(self, words: np.ndarray) -> np.ndarray:
        spans = Spans(self.tokens.starts[words], self.tokens.stops[words] + 1)
        return self._vocabulary.listed[spans.hashes(self.text.folded)] > 0

    @cached_property
    def _has_habit(self) -> dict[Habit, np.ndarray]:
        goes_on = np.isin(self.kinds, (Kind.LOWER, Kind.COMMA, Kind.DIGIT)) & ~self.opens_line
        return {
            Habit.ANYWHERE: np.ones(len(self.kinds), bool),
            Habit.BEFORE_STOP: self.is_before_stop,
            Habit.BEFORE_INNER_STOP: self.is_before_stop & np.roll(goes_on, -2),
            Habit.LOWER: self.kinds == Kind.LOWER,
            Habit.INNER_CAPITAL: (self.kinds == Kind.UPPER) & ~self.may_open,
            Habit.OPENS_LINE: self.opens_line,
            Habit.CLOSES_LINE: self.ends_line,
        }

    def habits(self) -> Table:
        """This text's counts, to be added to those of later texts. Words that occur once are left out."""
        is_repeated = self.words.tally() > 1
        hashes = self.hashes[self.words.firsts[is_repeated]]
        keys = [short_keys(hashes + np.uint64(habit)) for habit in Habit]
        counts = [self.words.tally(self._has_habit[habit])[is_repeated] for habit in Habit]
        return Table(np.concatenate(keys), np.concatenate(counts)).compact()

    def _elsewhere(self, habit: Habit, tokens: np.ndarray) -> np.ndarray:
        """How often the words have the habit, not counting these occurrences."""
        has_habit = self._has_habit[habit]
        counts = self.words.tally(has_habit)[self.words.ids[tokens]] - has_habit[tokens]
        return counts + self._stored_habits[self.hashes[tokens] + np.uint64(habit)]

    def end_candidates(self) -> np.ndarray:
        """The boundaries inside lines at which a sentence of punctuated text may end."""
        is_plain = self.is_word & (~self.is_spaced | np.roll(self.kinds == Kind.LOWER, -1))
        return np.flatnonzero(~is_plain & ~self.is_before_closing & ~self.ends_line)

    def end_cues(self, at: np.ndarray) -> dict[str, np.ndarray]:
        """`word` is the token before the final mark, or the last token if there is no such mark."""
        count, vocabulary, shapes, hashes = len(self.kinds), self._vocabulary, self.shapes, self.hashes
        final = self.last_final[at]
        has_mark = self.is_final[final]
        word, right, following = (final - has_mark) % count, (at + 1) % count, self.next_word[at]
        before = (word - 1 - self.closes_abbreviation[word - 1]) % count
        after = (following + 1) % count
        spans, next_hashes = self.tokens.at(word), hashes[following]
        dotted = self._elsewhere(Habit.BEFORE_STOP, word)
        lower, capital = (self._elsewhere(habit, following) for habit in (Habit.LOWER, Habit.INNER_CAPITAL))
        known_lower = vocabulary.lower[next_hashes]
        known_capital = vocabulary.counts[next_hashes] - known_lower
        has_vowel = np.zeros(len(at), bool)
        for step in range(1, 6):
            has_vowel |= self.text.is_vowel[np.maximum(spans.stops - step, spans.starts)]
        is_cased = self.kinds <= Kind.UPPER
        inner = is_cased & ~self.may_open
        nouns = np.mean(self.kinds[inner] == Kind.UPPER) if inner.sum() > 100 else -1
        return {
            "mark": np.where(has_mark, shapes[final], 0),
            "mark_form": hashes[final] * has_mark,
            "left": np.where(self.is_word[at], np.uint64(0), hashes[at]),
            "left_kind": np.where(self.is_word[at], 0, shapes[at]),
            "left_spaced": self.is_spaced[at - 1],
            "spaced": self.is_spaced[at],
            "right": np.where(self.is_word[right], np.uint64(0), hashes[right]),
            "right_shape": shapes[right],
            "right_spaced": self.is_spaced[right],
            "word": hashes[word],
            "word_shape": shapes[word],
            "word_size": np.minimum(self.sizes[word], 6),
            "word_end": spans.last(2).hashes(self.text.folded),
            "word_tag": vocabulary.tags[hashes[word]],
            "word_known": magnitude(vocabulary.counts[hashes[word]], 2),
            "has_vowel": has_vowel,
            "abbreviation": abbreviations()[hashes[word]] * (shapes[final] == Kind.STOP),
            "before": hashes[before],
            "before_shape": shapes[before],
            "before_tag": vocabulary.tags[hashes[before]],
            "next": next_hashes,
            "next_shape": shapes[following],
            "next_case": np.minimum(self.kinds[following], Kind.STOP),
            "next_size": np.minimum(self.sizes[following], 5),
            "next_end": self.tokens.at(following).last(2).hashes(self.text.folded),
            "next_tag": vocabulary.tags[next_hashes],
            "next_known": magnitude(known_lower, 3) * 2 + (known_capital > known_lower),
            "after": hashes[after],
            "after_shape": shapes[after],
            "dotted": magnitude(dotted, 3),
            "undotted": magnitude(self._elsewhere(Habit.ANYWHERE, word) - dotted, 2),
            "inner_dotted": magnitude(self._elsewhere(Habit.BEFORE_INNER_STOP, word), 2),
            "next_habit": magnitude(lower, 3) * 3 + magnitude(capital, 2),
            "opens_lines": self._share(Habit.OPENS_LINE, following),
            "closes_lines": self._share(Habit.CLOSES_LINE, word),
            "word_share": self._frequency(word),
            "next_share": self._frequency(following),
            "nouns": np.full(len(at), (nouns >= 0) * 1 + (nouns > 0.22)),
            **self._line_cues(at, following),
        }

    def _frequency(self, tokens: np.ndarray) -> np.ndarray:
        """From 0 for a rare word to 5 for one that is a thirtieth of the text."""
        others = self.words.tally()[self.words.ids[tokens]] - 1
        return magnitude(np.floor(others * 500 / (len(self.kinds) + 200)), 5)

    def _share(self, habit: Habit, tokens: np.ndarray) -> np.ndarray:
        """How much more often than other words these have the habit, from 1 up; 0 if nothing can be said."""
        found = self._elsewhere(habit, tokens)
        expected = self._elsewhere(Habit.ANYWHERE, tokens) * self.ends_line.mean()
        ratios = np.searchsorted([0.5, 0.8, 1.3, 2, 3, 5], (found + 0.5) / (expected + 0.5)) + 1
        return np.where((found == 0) & (expected < 0.1), 0, ratios)

    def _line_cues(self, at: np.ndarray, following: np.ndarray) -> linear.Cues:
        """Whether the line's other sentences open with capitals, what is open, and how far marks are."""
        lines, kinds = self.lines[at], self.kinds
        is_capital, is_cased = self.may_open & (kinds == Kind.UPPER), self.may_open & (kinds <= Kind.UPPER)
        capitals = np.bincount(self.lines, is_capital)[lines] - is_capital[following]
        cased = np.bincount(self.lines, is_cased)[lines] - is_cased[following]
        firsts = np.flatnonzero(self.opens_line)[lines]
        strictness = is_capital.sum() / is_cased.sum() if is_cased.sum() > 15 else -1

        def so_far(steps: np.ndarray) -> np.ndarray:
            totals = np.cumsum(steps)
            return totals[at] - totals[firsts] + steps[firsts]

        marks = np.flatnonzero((self.is_final & ~self.closes_abbreviation) | self.ends_line)
        passed = np.searchsorted(marks, self.last_final[at])
        last_mark = np.where(passed > 0, marks[passed - 1], -1)
        next_mark = marks[np.minimum(np.searchsorted(marks, at, "right"), len(marks) - 1)]
        return {
            "strictness": np.full(len(at), np.searchsorted([0.3, 0.8, 0.93], strictness) + (strictness >= 0)),
            "casing": (cased > 0) * 1 + (capitals > 0) + (capitals > 0.6 * cased),
            "in_quotes": so_far(kinds == Kind.QUOTE) % 2,
            "in_brackets": so_far((kinds == Kind.OPEN) * 1 - (kinds == Kind.CLOSE)) > 0,
            "since": magnitude(at - last_mark - 1, 6),
            "until": magnitude(next_mark - at - 1, 6),
        }

    def space_candidates(self) -> np.ndarray:
        """The boundaries at which one space, perhaps a no-break space, parts two words."""
        gaps = self.text.codes[self.tokens.stops[:-1]]
        is_single = (self.tokens.starts[1:] - self.tokens.stops[:-1] == 1) & np.isin(
            gaps, (0x20, 0xA0, 0x2007)
        )
        return np.flatnonzero(is_single & self.is_word[:-1] & self.is_word[1:])

    def space_cues(self, at: np.ndarray) -> linear.Cues:
        count, hashes, vocabulary = len(self.kinds), self.hashes, self._vocabulary
        after = np.minimum(at + 2, count - 1)

        def known(first: np.ndarray, last: np.ndarray) -> np.ndarray:
            spans = Spans(self.tokens.starts[first], self.tokens.stops[last]).first(40)
            return magnitude(vocabulary.counts[spans.hashes(self.text.folded)], 3)

        return {
            "before": hashes[at - 1], "left": hashes[at], "right": hashes[at + 1], "after": hashes[after],
            "before_shape": self.shapes[at - 1], "left_shape": self.shapes[at],
            "right_shape": self.shapes[at + 1], "after_shape": self.shapes[after],
            "left_size": np.minimum(self.tokens.lengths[at], 4),
            "right_size": np.minimum(self.tokens.lengths[at + 1], 4),
            "left_known": magnitude(vocabulary.counts[hashes[at]]),
            "right_known": magnitude(vocabulary.counts[hashes[at + 1]]),
            "pair": known(at, at + 1), "pair_before": known(at - 1, at), "pair_after": known(at + 1, after),
            "triple": np.maximum(known(at - 1, at + 1), known(at, after)),
        }  # fmt: skip
