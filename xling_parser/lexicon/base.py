"""What all kinds of word vector have in common, and the settings that describe each."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from xling_parser.compute import Compute
from xling_parser.treebank.block import Block

# Called with the number of words just finished.
Progress = Callable[[int], object]


def no_progress(words: int) -> None:
    """The `Progress` of callers that show none."""


class Lexicon(ABC):
    """A source of word vectors. Making one is cheap: files are opened on first use."""

    # Whether a sentence's vectors are the same in any block.
    reads_sentences_alone = False

    def __init__(self, dim: int, compute: Compute) -> None:
        self.dim, self.compute = dim, compute

    @abstractmethod
    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        """Shape: (word, dim), float16 or float32. `progress` hears of every word once."""

    def reusable_vectors(self, block: Block) -> np.ndarray:
        """The same, for text that will be seen again, as in training."""
        return self.vectors(block)


class _Settings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    dim: int


class AlignedSettings(_Settings, frozen=True, tag="aligned"):
    vectors: str
    matrices: str | None = None
    pivot: str | None = None
    language: str | None = None
    max_words: int | None = None


class SubwordSettings(_Settings, frozen=True, tag="subword"):
    model: str
    revision: str | None = None


class BackboneSettings(_Settings, frozen=True, tag="backbone"):
    model: str
    layers: tuple[int, ...]
    revision: str | None = None
    quantize: bool = True
    pool_after: int | None = None


LexiconSettings = AlignedSettings | SubwordSettings | BackboneSettings
