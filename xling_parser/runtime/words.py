"""A network's input: flat over sentences, and padded into batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xling_parser.treebank.batches import batches
from xling_parser.treebank.tags import ROOT_TAG


class Batch(NamedTuple):
    """Padded sentences, with the root at position 0."""

    sentences: np.ndarray  # (batch,)
    lengths: np.ndarray  # (batch,) without the root
    places: np.ndarray  # (batch, position) each word's flat index; any valid index on root and padding
    is_word: np.ndarray  # (batch, position)

    @classmethod
    def of(cls, offsets: np.ndarray, sentences: np.ndarray) -> "Batch":
        starts = offsets[sentences]
        lengths = offsets[sentences + 1] - starts
        steps = np.arange(-1, lengths.max())
        is_word = steps < lengths[:, None]
        is_word[:, 0] = False
        return cls(sentences, lengths, starts[:, None] + steps * is_word, is_word)

    @property
    def mask(self) -> np.ndarray:
        """True for the root and for words."""
        mask = self.is_word.copy()
        mask[:, 0] = True
        return mask

    def pad(self, flat: np.ndarray, filler: int) -> np.ndarray:
        return np.where(self.is_word, flat[self.places], filler)

    def unpad(self, padded: np.ndarray, flat: np.ndarray) -> None:
        flat[self.places[self.is_word]] = padded[self.is_word]


class Words(NamedTuple):
    """Sentences end to end."""

    upos: np.ndarray  # (word,)
    offsets: np.ndarray  # (sentence + 1,)
    vectors: Any = None  # (word, feature), if the model reads words
    leanings: Any = None  # (sentence, leaning), if the model reads profiles
    doubts: Any = None  # (sentence,) the weight of a second reading without the vectors
    flags: Any = None  # (word, morphological feature), if the model reads them

    def part(self, start: int, stop: int) -> "Words":
        """The sentences from `start` up to `stop`."""
        words = slice(self.offsets[start], self.offsets[stop])
        return Words(
            self.upos[words],
            self.offsets[start : stop + 1] - words.start,
            None if self.vectors is None else self.vectors[words],
            None if self.leanings is None else self.leanings[start:stop],
            None if self.doubts is None else self.doubts[start:stop],
            None if self.flags is None else self.flags[words],
        )

    def batches(self, sentences: np.ndarray, budget: int, most_padding: int | None = None) -> Iterator[Batch]:
        lengths = self.offsets[sentences + 1] - self.offsets[sentences]
        return (
            Batch.of(self.offsets, sentences[batch]) for batch in batches(lengths + 1, budget, most_padding)
        )

    def inputs(self, batch: Batch) -> list[np.ndarray]:
        """The arguments of the stage `encode`."""
        inputs = [batch.pad(self.upos, ROOT_TAG), batch.mask]
        if self.vectors is not None:
            inputs.append(self.vectors[batch.places].astype(np.float32, copy=False))
        if self.leanings is not None:
            inputs.append(self.leanings[batch.sentences])
        if self.flags is not None:
            inputs.append(self.flags.take(batch.places, axis=0))
        return inputs
