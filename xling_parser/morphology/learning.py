"""Learn one column: try the ways that are open on held-back words, then take the best to all the words."""

from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.morphology.classifier import Classifier
from xling_parser.morphology.examples import Examples
from xling_parser.morphology.lemmatizer import Lemmatizer
from xling_parser.morphology.measuring import Measure, trials
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import Field

# A few words are not enough to overrule the measure of the base.
_FEWEST_WORDS_TO_OVERRULE = 50
# In words. The vectors of a language that the backbone does not know can do harm.
_LEAST_GAIN_FROM_VECTORS = 3


class LearntColumn(msgspec.Struct, frozen=True):
    predictor: Classifier | Lemmatizer
    measure: Measure  # without vectors, which not every parser has
    is_useful: bool


class _Way(NamedTuple):
    """To learn with or without the base and the related treebanks, whose conventions may differ."""

    borrows: bool
    measure: Measure
    right_with_vectors: int


def learn_column(
    field: Field, examples: Examples, base: LearntColumn | None, seed: int
) -> LearntColumn | None:
    """`base` itself if the examples say nothing of the column."""
    is_annotated = examples.is_annotated[field]
    if not (is_annotated & ~examples.is_related).any():
        return base
    if field == Field.DEPREL and not base and not _has_subtypes(examples):
        return None

    def learn(chosen: np.ndarray, borrows: bool, examples: Examples) -> Classifier | Lemmatizer:
        start = base.predictor if base and borrows else None
        chosen = chosen if borrows else chosen[~examples.is_related[chosen]]
        if field == Field.LEMMA:
            return Lemmatizer.learn(examples, chosen, start if isinstance(start, Lemmatizer) else None, seed)
        return Classifier.learn(
            field, examples, chosen, start if isinstance(start, Classifier) else None, seed
        )

    def attempt(borrows: bool) -> _Way:
        measure, right_with_vectors = Measure(), 0
        for trial in trials(examples, field):
            predictor = learn(trial.learnt, borrows, examples)
            guesses = _guesses(predictor, examples, None)
            measure = measure.plus(Measure.of(field, guesses, examples, trial.held_back))
            if isinstance(predictor, Classifier) and examples.vectors is not None:
                guesses = _guesses(predictor, examples, examples.vectors)
            right_with_vectors += Measure.of(field, guesses, examples, trial.held_back).right
        return _Way(borrows, measure, right_with_vectors)

    can_borrow = base is not None or (is_annotated & examples.is_related).any()
    ways = [attempt(True), attempt(False)] if can_borrow else [attempt(False)]
    best = max(ways, key=lambda way: way.measure.right)
    if best.right_with_vectors < best.measure.right + _LEAST_GAIN_FROM_VECTORS:
        examples = replace(examples, vectors=None)
    predictor = learn(np.flatnonzero(is_annotated), best.borrows, examples)
    if base and best.borrows and best.measure.words < _FEWEST_WORDS_TO_OVERRULE and base.is_useful:
        return LearntColumn(predictor, base.measure, True)
    return LearntColumn(predictor, best.measure, best.measure.shows_useful(field))


def _guesses(predictor: Classifier | Lemmatizer, examples: Examples, vectors: np.ndarray | None) -> Column:
    if isinstance(predictor, Classifier):
        return predictor.predict(examples.words, vectors)
    # The gold FEATS of a held-back word would give its lemma away more than predicted ones do.
    unknown_feats = Column(np.zeros(len(examples.words), np.int64), ["?"])
    return predictor.predict(examples.words, unknown_feats)


def _has_subtypes(examples: Examples) -> bool:
    labels, relations = examples.gold[Field.DEPREL], examples.words.relations
    return any(labels.values[i] != relations.values[i] for i in np.unique(labels.ids[~examples.is_related]))
