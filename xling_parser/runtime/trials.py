"""A model tried on annotated sentences: what it gets right, and how far its confidence can be trusted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from xling_parser.runtime import pipeline
from xling_parser.runtime.cells import blank_column, is_blank
from xling_parser.runtime.decoding import Confidence, Prediction, decode_graph
from xling_parser.runtime.description import Calibration
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import DEFAULT_OPTIONS, Options
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.tags import NO_TAG, Field

_TEMPERATURES = np.exp(np.linspace(-0.3, 1.5, 10)).round(2).tolist()


class Outcomes(NamedTuple):
    """For each word, whether the annotation has the answer, and whether the model found it."""

    has_tag: np.ndarray
    tag_is_right: np.ndarray
    has_head: np.ndarray
    head_is_right: np.ndarray
    has_arc: np.ndarray
    arc_is_right: np.ndarray


class Trial:
    """`gold` may be annotated in part. Unless `with_tags`, the model sees its words alone."""

    def __init__(
        self,
        model: Model,
        gold: Block,
        vectors: np.ndarray | None,
        *,
        with_tags: bool,
        options: Options = DEFAULT_OPTIONS,
    ) -> None:
        blank = blank_column(gold.word_count)
        given = gold if with_tags else gold.with_columns({Field.UPOS: blank, Field.FEATS: blank})
        self.model, self.gold = model, gold
        reading = pipeline.read(model, given, vectors, options).with_scores(model)
        self.words, self.passages, self.upos = reading.words, reading.passages, reading.upos
        self._scored = reading.scored or []
        self._constraints = pipeline.constraints_of(model, given, self.upos, options)
        self.prediction = decode_graph(model, self.words, self._scored, self._constraints)

    @property
    def outcomes(self) -> Outcomes:
        gold, (heads, deprels, _) = self.gold, self.prediction
        has_head, head_is_right = gold.heads != NO_HEAD, gold.heads == heads
        label_is_right = np.array(gold.deprels.to_list()) == np.array(deprels.to_list())
        return Outcomes(
            has_tag=gold.upos != NO_TAG,
            tag_is_right=gold.upos == self.upos,
            has_head=has_head,
            head_is_right=head_is_right,
            has_arc=has_head & ~is_blank(gold.deprels),
            arc_is_right=head_is_right & label_is_right,
        )

    def confidence(self, temperature: float | None = None) -> Confidence:
        """As the model is calibrated, or else with this one temperature."""
        model, words = self.model, self.words
        if temperature:
            description = structs.replace(
                model.description, calibration=Calibration(temperature, temperature)
            )
            model, words = replace(model, description=description), replace(words, temperatures=None)
        prediction: Prediction = decode_graph(
            model, words, self._scored, self._constraints, with_confidence=True
        )
        assert prediction.confidence
        return prediction.confidence


def best_temperatures(trials: Sequence[Trial]) -> tuple[float, float]:
    """The temperatures of heads and of labels under which the confidence has the least log loss."""
    losses = np.zeros((len(_TEMPERATURES), 2))
    for trial in trials:
        outcomes = trial.outcomes
        has_label = outcomes.has_arc & outcomes.head_is_right
        for row, temperature in zip(losses, _TEMPERATURES, strict=True):
            of_head, of_label = trial.confidence(temperature)
            row += [
                _log_loss(of_head, outcomes.head_is_right)[outcomes.has_head].sum(),
                _log_loss(of_label, outcomes.arc_is_right)[has_label].sum(),
            ]
    head, label = losses.argmin(0)
    return _TEMPERATURES[head], _TEMPERATURES[label]


def _log_loss(confidence: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    return np.asarray(-np.log(np.where(is_right, confidence, 1 - confidence).clip(1e-3)))
