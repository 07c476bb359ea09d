"""The stage that turns scores into labelled trees: for graph models, and for stack-pointer ones."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.constraints import UNCONSTRAINED, Constraints
from xling_parser.runtime.model import Model
from xling_parser.runtime.scoring import ScoredBatch, encode, score_batches, softmax
from xling_parser.runtime.words import Batch, Words
from xling_parser.treebank.columns import Column
from xling_parser.trees.beam import beam_search
from xling_parser.trees.marginals import arc_marginals
from xling_parser.validity.decoding import LabelledTrees, valid_trees
from xling_parser.validity.words import WORD_FACTS


class Confidence(NamedTuple):
    """Shape of each: (word,)"""

    head: np.ndarray
    deprel: np.ndarray  # given the head


class Prediction(NamedTuple):
    """The words of sentences that were not decoded are roots."""

    heads: np.ndarray  # (word,)
    deprels: Column
    confidence: Confidence | None = None


def predict(
    model: Model, words: Words, sentences: np.ndarray, constraints: Constraints = UNCONSTRAINED
) -> Prediction:
    """Score and decode, with the model's kind of decoder."""
    if model.description.beam_size:
        return decode_stack(model, words, sentences, model.description.beam_size)
    return decode_graph(model, words, score_batches(model, words, sentences), constraints)


def decode_stack(model: Model, words: Words, sentences: np.ndarray, beam_size: int) -> Prediction:
    heads, labels = np.zeros((2, len(words.upos)), np.int64)
    for batch in words.batches(sentences, model.batch_size):
        prepared = model.run("prepare", encode(model, words, batch).encoded, batch.mask)
        batch_heads, batch_labels = beam_search(model.run, prepared, batch.lengths, beam_size)
        batch.unpad(batch_heads, heads)
        batch.unpad(batch_labels, labels)
    return Prediction(heads, deprel_column(model, heads, labels))


def decode_graph(
    model: Model,
    words: Words,
    scored: Iterable[ScoredBatch],
    constraints: Constraints = UNCONSTRAINED,
    *,
    with_confidence: bool = False,
) -> Prediction:
    heads, labels = np.zeros((2, len(words.upos)), np.int64)
    facts = np.zeros(len(heads), WORD_FACTS) if constraints.facts is None else constraints.facts
    confidence = Confidence(*np.ones((2, len(heads)), np.float32)) if with_confidence else None
    for scored_batch in scored:
        batch, arcs = scored_batch.batch, constrained_arcs(scored_batch, constraints)
        trees = valid_trees(
            arcs,
            batch.lengths,
            facts.take(batch.places),
            scored_batch.scores.labels,
            deprels=model.description.deprels,
            rules=constraints.rules,
            projective=constraints.projective,
        )
        batch.unpad(trees.heads, heads)
        batch.unpad(trees.labels, labels)
        if confidence:
            for padded, flat in zip(_confidence(model, words, batch, arcs, trees), confidence, strict=True):
                batch.unpad(padded, flat)
    return Prediction(heads, deprel_column(model, heads, labels), confidence)


def constrained_arcs(scored: ScoredBatch, constraints: Constraints) -> np.ndarray:
    arcs = scored.scores.arcs()
    return constraints.kept.apply(arcs, scored.batch) if constraints.kept else arcs


def deprel_column(model: Model, heads: np.ndarray, labels: np.ndarray) -> Column:
    return Column(np.where(heads == 0, len(model.deprels) - 1, labels), model.deprels)


def head_probabilities(model: Model, words: Words, batch: Batch, arcs: np.ndarray) -> np.ndarray:
    """Each arc's share of all trees. Shape: (batch, dependent, head)"""
    temperatures = model.description.calibration.head_temperature * _temperature_factors(words, batch)
    return arc_marginals(arcs / temperatures, batch.lengths)


def _confidence(
    model: Model, words: Words, batch: Batch, arcs: np.ndarray, trees: LabelledTrees
) -> Confidence:
    """Shape of each: (batch, position)"""
    of_heads = head_probabilities(model, words, batch, arcs)
    temperatures = model.description.calibration.label_temperature * _temperature_factors(words, batch)
    of_labels = softmax(trees.label_scores / temperatures)
    of_head = np.take_along_axis(of_heads, trees.heads[:, :, None], 2)[:, :, 0]
    of_label = np.take_along_axis(of_labels, trees.labels[:, :, None], 2)[:, :, 0]
    return Confidence(of_head, np.where(trees.heads == 0, 1, of_label))


def _temperature_factors(words: Words, batch: Batch) -> np.ndarray | float:
    return 1.0 if words.temperatures is None else words.temperatures[batch.sentences, None, None]
