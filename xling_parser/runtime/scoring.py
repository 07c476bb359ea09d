"""The stage that scores a batch: its tags, its arcs, and the labels of chosen arcs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from xling_parser.runtime.model import Model
from xling_parser.runtime.words import Batch, Words


class Scores(Protocol):
    """A batch's scores. They can be kept, and decoded again under new constraints."""

    def tags(self) -> np.ndarray:
        """Shape: (batch, position, tag)"""

    def arcs(self) -> np.ndarray:
        """A new array of the shape (batch, dependent, head)."""

    def labels(self, rows: np.ndarray, heads: np.ndarray) -> np.ndarray:
        """The scores (row, dependent, label) in some `rows` of the batch, of the arcs from `heads`."""


def blend(from_words: np.ndarray, from_tags: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Two readings of a batch as one. `trust` (batch,) is the weight of the first."""
    return np.asarray(from_words + (1 - trust[:, None, None]) * (from_tags - from_words))


@dataclass(frozen=True)
class NetworkScores:
    model: Model
    encoded: np.ndarray  # (batch, position, feature)
    spellings: np.ndarray | None

    def tags(self) -> np.ndarray:
        named = {} if self.spellings is None else {"spellings": self.spellings}
        return self.model.run("tagger", self.encoded, **named)[0]

    def arcs(self) -> np.ndarray:
        return self.model.run("arcs", self.encoded)[0]

    def labels(self, rows: np.ndarray, heads: np.ndarray) -> np.ndarray:
        return self.model.run(
            "labels", self.encoded if len(rows) == len(self.encoded) else self.encoded[rows], heads
        )[0]


@dataclass(frozen=True)
class BlendedScores:
    """A model's scores with those of its fallback."""

    from_words: NetworkScores
    from_tags: NetworkScores
    trust: np.ndarray  # (batch,)

    def tags(self) -> np.ndarray:
        return self.from_words.tags()

    def arcs(self) -> np.ndarray:
        return blend(self.from_words.arcs(), self.from_tags.arcs(), self.trust)

    def labels(self, rows: np.ndarray, heads: np.ndarray) -> np.ndarray:
        numbers, other = self.from_words.model.fallback_labels, self.from_tags.labels(rows, heads)
        other = np.where(numbers < 0, other.min(2, keepdims=True), other[:, :, numbers])
        return blend(self.from_words.labels(rows, heads), other, self.trust[rows])


def encode(model: Model, words: Words, batch: Batch) -> NetworkScores:
    """The network's own reading. If it has no fallback, it reads doubted words again from their tags."""
    inputs = words.inputs(batch)
    [encoded] = model.run("encode", **inputs.present())
    if model.fallback is None and (trust := _partial_trust(words, batch)) is not None:
        [from_tags] = model.run("encode", **inputs._replace(vectors=np.zeros_like(inputs.vectors)).present())
        encoded = blend(encoded, from_tags, trust)
    return NetworkScores(model, encoded, inputs.spellings)


def score(model: Model, words: Words, batch: Batch) -> Scores:
    own = encode(model, words, batch)
    if model.fallback is None or (trust := _partial_trust(words, batch)) is None:
        return own
    tags_alone = replace(words, vectors=None, cues=None, feats=words.fallback_feats, trust=None)
    return BlendedScores(own, encode(model.fallback, tags_alone, batch), trust)


def _partial_trust(words: Words, batch: Batch) -> np.ndarray | None:
    """The trust in a batch's words, unless it is whole."""
    if words.trust is None or (words.trust[batch.sentences] == 1).all():
        return None
    return np.asarray(words.trust[batch.sentences])


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


class ScoredBatch(NamedTuple):
    batch: Batch
    scores: Scores


def score_batches(model: Model, words: Words, sentences: np.ndarray) -> Iterator[ScoredBatch]:
    for batch in words.batches(sentences, model.batch_size):
        yield ScoredBatch(batch, score(model, words, batch))
