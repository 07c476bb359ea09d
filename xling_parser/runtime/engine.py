"""From words to trees: batching, the network's stages and decoding."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.settings import ModelSettings
from xling_parser.runtime.words import Batch, Words
from xling_parser.treebank.columns import Column
from xling_parser.treebank.features import FeatureFlags
from xling_parser.treebank.tags import NO_TAG, ROOT_DEPREL
from xling_parser.trees.beam import RunStage, beam_search
from xling_parser.trees.constraints import constrain
from xling_parser.trees.marginals import arc_marginals
from xling_parser.trees.projective import projective_trees
from xling_parser.trees.spanning import spanning_trees

# The most positions in a batch, and the most that are padding. A graph model pays for padding, and its
# batches should stay in the cache. A beam search pays for each step, and a GPU for each call.
_GRAPH_BATCH, _STACK_BATCH, _GPU_BATCH = (1024, 32), (4096, 1024), (16384, 8192)
_BARRED = -1e4


class Kept(NamedTuple):
    """Annotation to keep. Shape of each: (word,)"""

    heads: np.ndarray  # negative where free
    cannot_be_root: np.ndarray


class Decoding(NamedTuple):
    projective: bool = False
    confidence: bool = False
    kept: Kept | None = None


class Prediction(NamedTuple):
    heads: np.ndarray  # (word,)
    deprels: Column
    probabilities: np.ndarray  # (word, 2) of the head, and of the label given the head; 1 unless asked for


class Engine:
    """Where words are doubted, `fallback` reads the tags alone. Without one, the network itself does."""

    def __init__(
        self, settings: ModelSettings, run: RunStage, fallback: "Engine | None" = None, device: str = "cpu"
    ) -> None:
        self.settings, self._run, self._fallback = settings, run, fallback
        self.deprels = [*settings.deprels, ROOT_DEPREL]
        self._batch = _GPU_BATCH if device != "cpu" else _STACK_BATCH if settings.beam_size else _GRAPH_BATCH
        self.read_flags: FeatureFlags | None = FeatureFlags(settings.features) if settings.features else None
        if fallback:
            known = fallback.settings.deprels
            self._fallback_labels = np.array([known.index(d) if d in known else -1 for d in settings.deprels])
            self.read_flags = self.read_flags or fallback.read_flags

    def tag(self, words: Words, sentences: np.ndarray | None = None) -> np.ndarray:
        """`words.upos`, with the blank ones predicted in `sentences`, by default all."""
        is_blank = words.upos == NO_TAG
        predicted = words.upos.copy()
        if sentences is None:
            sentences = np.flatnonzero(np.logical_or.reduceat(is_blank, words.offsets[:-1]))
        for batch in words.batches(sentences, *self._batch):
            [scores] = self._run("tagger", self._encode(words, batch))
            batch.unpad(scores.argmax(2) + 1, predicted)
        return np.where(is_blank, predicted, words.upos)

    def predict(
        self, words: Words, decoding: Decoding = Decoding(), sentences: np.ndarray | None = None
    ) -> Prediction:
        """Parse `sentences`, by default all. The words of the others come back as roots."""
        beam_size, count = self.settings.beam_size, len(words.upos)
        all_heads, all_labels = np.zeros((2, count), np.int64)
        probabilities = np.ones((count, 2), np.float32)
        sentences = np.arange(len(words.offsets) - 1) if sentences is None else sentences
        for batch in words.batches(sentences, *self._batch):
            if beam_size:
                prepared = self._run("prepare", self._encode(words, batch), batch.mask)
                heads, labels = beam_search(self._run, prepared, batch.lengths, beam_size)
            else:
                score = self._scorer(words, batch)
                scores = _constrained(score("arcs"), batch, decoding.kept)
                heads = (projective_trees if decoding.projective else spanning_trees)(scores, batch.lengths)
                label_scores = score("labels", heads)
                labels = label_scores.argmax(2)
                if decoding.confidence:
                    batch.unpad(self._probabilities(scores, label_scores, heads, batch), probabilities)
            batch.unpad(heads, all_heads)
            batch.unpad(labels, all_labels)
        all_labels[all_heads == 0] = len(self.deprels) - 1
        return Prediction(all_heads, Column(all_labels, self.deprels), probabilities)

    def _encode(self, words: Words, batch: Batch) -> np.ndarray:
        inputs = (words if self.settings.features else words._replace(flags=None)).inputs(batch)
        [encoded] = self._run("encode", *inputs)
        if words.doubts is not None and (doubts := words.doubts[batch.sentences]).any():
            upos, mask, vectors, *rest = inputs
            [from_tags] = self._run("encode", upos, mask, np.zeros_like(vectors), *rest)
            encoded = encoded + doubts[:, None, None] * (from_tags - encoded)
        return encoded

    def _scorer(self, words: Words, batch: Batch) -> Callable[..., np.ndarray]:
        """A function that runs the stage `arcs`, or `labels` for given heads, on this batch."""
        if self._fallback is None or words.doubts is None:
            encoded = self._encode(words, batch)
            return lambda stage, *heads: self._run(stage, encoded, *heads)[0]
        doubts, trusted = words.doubts[batch.sentences, None, None], words._replace(doubts=None)
        from_words = self._scorer(trusted, batch)
        from_tags = self._fallback._scorer(trusted._replace(vectors=None), batch)

        def score(stage: str, *heads: np.ndarray) -> np.ndarray:
            own, other = from_words(stage, *heads), from_tags(stage, *heads)
            if stage == "labels":
                labels = self._fallback_labels
                other = np.where(labels < 0, other.min(2, keepdims=True), other[:, :, labels])
            return np.asarray(own + doubts * (other - own))

        return score

    def _probabilities(
        self, scores: np.ndarray, label_scores: np.ndarray, heads: np.ndarray, batch: Batch
    ) -> np.ndarray:
        marginals = arc_marginals(scores / self.settings.head_temperature, batch.lengths)
        of_head = np.take_along_axis(marginals, heads[:, :, None], 2)[:, :, 0]
        gaps = (label_scores - label_scores.max(2, keepdims=True)) / self.settings.label_temperature
        return np.stack([of_head, np.where(heads == 0, 1, 1 / np.exp(gaps).sum(2))], 2)


def _constrained(scores: np.ndarray, batch: Batch, kept: Kept | None) -> np.ndarray:
    if kept is None:
        return scores
    scores[:, :, 0][kept.cannot_be_root[batch.places]] = _BARRED
    return constrain(scores, batch.lengths, batch.pad(kept.heads, -1))
