"""A listed word gets the lemma and FEATS that the user's word list gives it."""

from collections.abc import Callable, Sequence
from functools import cached_property

import msgspec

from xling_parser.morphology.cells import tidy_feats
from xling_parser.morphology.spelling import lower_case
from xling_parser.morphology.words import Words, combine
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.treebank.word_list import ListedWord


class Listing(msgspec.Struct, frozen=True, dict=True):
    words: list[ListedWord]

    @classmethod
    def of(cls, words: Sequence[ListedWord], earlier: "Listing | None") -> "Listing":
        """New lines for a word and tag replace the earlier ones."""
        new = [
            word._replace(lemma=word.lemma.strip() or BLANK, feats=tidy_feats(word.feats)) for word in words
        ]
        new = [word for word in new if (word.lemma, word.feats) != (BLANK, BLANK)]
        replaced = {(word.form, word.upos) for word in new}
        kept = [word for word in earlier.words if (word.form, word.upos) not in replaced] if earlier else []
        return cls(new + kept)

    @cached_property
    def fields(self) -> frozenset[Field]:
        lemmas = {Field.LEMMA for word in self.words if word.lemma != BLANK}
        return frozenset(lemmas | {Field.FEATS for word in self.words if word.feats != BLANK})

    def feats(self, guesses: Column, words: Words) -> Column:
        """Where a word has several lines, the one that shares most features with the guess is taken."""

        def choose(guess: str, form: str, tag: str) -> str:
            listed = [line.feats for line in self._lines(form, tag) if line.feats != BLANK]
            guessed = set(guess.split("|"))
            return max(listed, key=lambda feats: len(guessed.intersection(feats.split("|"))), default=guess)

        return self._applied(choose, [guesses, words.forms, words.tags], words)

    def lemmas(self, guesses: Column, words: Words, feats: Column) -> Column:
        """Where a word has several lines, its FEATS pick one, or else the guess."""

        def choose(guess: str, form: str, tag: str, its_feats: str) -> str:
            lines = [line for line in self._lines(form, tag) if line.lemma != BLANK]
            best = max(lines, key=lambda line: (line.feats == its_feats, line.lemma == guess), default=None)
            return best.lemma if best else guess

        return self._applied(choose, [guesses, words.forms, words.tags, feats], words)

    def _applied(self, choose: Callable[..., str], columns: list[Column], words: Words) -> Column:
        if not self.words:
            return columns[0]
        return combine(
            choose, columns, words.forms.to_numbers(lambda form: lower_case(form) in self._by_form)
        )

    def _lines(self, form: str, tag: str) -> list[ListedWord]:
        lines = [line for line in self._by_form[lower_case(form)] if line.upos in (tag, BLANK)]
        return [line for line in lines if line.form == form] or lines

    @cached_property
    def _by_form(self) -> dict[str, list[ListedWord]]:
        by_form: dict[str, list[ListedWord]] = {}
        for word in self.words:
            by_form.setdefault(lower_case(word.form), []).append(word)
        return by_form
