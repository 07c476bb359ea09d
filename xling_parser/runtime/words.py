"""A network's input: flat over sentences, and padded into batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xling_parser.nn.settings import NetworkInputs
from xling_parser.treebank.batches import batches, ranges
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


class BatchSize(NamedTuple):
    """The most positions in a batch, and the most of them that are padding."""

    positions: int
    padding: int | None = None


@dataclass(frozen=True, eq=False)
class Words:
    """Sentences end to end, with what the stages have found out about them. What is not needed is None."""

    upos: np.ndarray  # (word,)
    offsets: np.ndarray  # (sentence + 1,)
    vectors: np.ndarray | None = None  # (word, feature)
    feats: np.ndarray | None = None  # (word, morphological feature)
    fallback_feats: np.ndarray | None = None  # the same, as a fallback model reads them
    cues: np.ndarray | None = None  # (word, cue)
    spellings: np.ndarray | None = None  # (word, feature)
    possible_tags: np.ndarray | None = None  # (word, tag) where a word list says
    profiles: np.ndarray | None = None  # (sentence, profile_size)
    trust: np.ndarray | None = None  # (sentence,) the weight of the words against the tags alone
    temperatures: np.ndarray | None = None  # (sentence,) a factor on the model's own

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def sentences(self) -> np.ndarray:
        return np.arange(len(self.offsets) - 1)

    def places(self, sentences: np.ndarray) -> np.ndarray:
        """The indices of these sentences' words."""
        starts = self.offsets[sentences]
        return ranges(starts, self.offsets[sentences + 1] - starts)

    def part(self, start: int, stop: int) -> "Words":
        """The sentences from `start` up to `stop`."""
        words = slice(self.offsets[start], self.offsets[stop])
        parts = {
            name: array[start:stop] if name in _BY_SENTENCE else array[words]
            for name, array in vars(self).items()
            if array is not None
        }
        return Words(**parts | {"offsets": self.offsets[start : stop + 1] - words.start})

    def batches(self, sentences: np.ndarray, size: BatchSize) -> Iterator[Batch]:
        lengths = self.offsets[sentences + 1] - self.offsets[sentences]
        return (Batch.of(self.offsets, sentences[batch]) for batch in batches(lengths + 1, *size))

    def inputs(self, batch: Batch) -> NetworkInputs:
        def padded(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values.take(batch.places, axis=0)

        vectors = padded(self.vectors)
        return NetworkInputs(
            upos=batch.pad(self.upos, ROOT_TAG),
            mask=batch.mask,
            vectors=None if vectors is None else vectors.astype(np.float32, copy=False),
            profile=None if self.profiles is None else self.profiles[batch.sentences],
            feats=padded(self.feats),
            cues=padded(self.cues),
            spellings=padded(self.spellings),
        )


_BY_SENTENCE = ("profiles", "trust", "temperatures")
