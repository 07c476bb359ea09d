"""Whether a column is worth writing, judged on words that were held back from learning."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xling_parser.morphology.examples import Examples
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, UPOS_IDS, Field

# The sentences are cut into runs, which are dealt out to the folds: neighbours tend to share their words.
_FOLDS, _RUNS = 5, 10
_ENOUGH_HELD_BACK_WORDS = 500
_MOST_TRIAL_WORDS = 40_000


class Measure(NamedTuple):
    """Counts of held-back words, with their gold tags and trees. Punctuation is left out."""

    words: int = 0
    right: int = 0
    right_if_unwritten: int = 0  # with `_` for a cell, or the main relation for a label
    written: int = 0
    written_right: int = 0

    @classmethod
    def of(cls, field: Field, guesses: Column, examples: Examples, chosen: np.ndarray) -> "Measure":
        def cells(column: Column) -> np.ndarray:
            return np.array(column.values, object)[column.ids[chosen]]

        guessed, gold = cells(guesses), cells(examples.gold[field])
        unwritten = cells(examples.words.relations) if field == Field.DEPREL else BLANK
        is_right, is_written = guessed == gold, guessed != unwritten
        counted = is_right, gold == unwritten, is_written, is_written & is_right
        return cls(len(chosen), *(int(flags.sum()) for flags in counted))

    def plus(self, other: "Measure") -> "Measure":
        return Measure(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def shows_useful(self, field: Field) -> bool:
        if field == Field.DEPREL:
            # One example of a subtype cannot be both learnt and held back; it is written if it does no harm.
            return self.right >= self.right_if_unwritten
        # Written cells are more often right than wrong, by more than one standard error.
        lead = 2 * self.written_right - self.written
        return self.right > self.right_if_unwritten and lead > self.written**0.5


class Trial(NamedTuple):
    learnt: np.ndarray
    held_back: np.ndarray


def trials(examples: Examples, field: Field) -> Iterator[Trial]:
    """Folds, until enough words have been held back. Listed words are, only if there are no others."""
    is_annotated = examples.is_annotated[field]
    is_judged = is_annotated & ~examples.is_related
    if (is_judged & ~examples.is_listed).any():
        is_judged &= ~examples.is_listed
    judged = np.flatnonzero(is_judged)[:_MOST_TRIAL_WORDS]
    others = np.flatnonzero(is_annotated & ~is_judged)[:_MOST_TRIAL_WORDS]
    sentences = np.unique(np.searchsorted(examples.words.offsets, judged, "right"), return_inverse=True)[1]
    count = sentences[-1] + 1
    folds = sentences * min(_RUNS, count) // count % _FOLDS
    is_word = examples.words.upos[judged] != UPOS_IDS["PUNCT"]
    held_back_words = 0
    for fold in range(_FOLDS):
        trial = Trial(np.union1d(judged[folds != fold], others), judged[(folds == fold) & is_word])
        if len(trial.held_back) and (~examples.is_related[trial.learnt]).any():
            yield trial
            held_back_words += len(trial.held_back)
        if held_back_words >= _ENOUGH_HELD_BACK_WORDS:
            return
