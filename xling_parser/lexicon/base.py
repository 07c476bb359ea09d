"""What all kinds of word vector have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np

from xling_parser.compute import Compute
from xling_parser.treebank.block import Block

# Called with the number of words just finished.
Progress = Callable[[int], object]

_KINDS = {"aligned": "AlignedVectors", "subword": "SubwordTable", "backbone": "Backbone"}


def no_progress(words: int) -> None:
    """The `Progress` of callers that show none."""


class Lexicon(ABC):
    """A frozen source of word vectors. Making one is cheap: files are opened on first use."""

    def __init__(self, dim: int, compute: Compute) -> None:
        self.dim, self.compute = dim, compute

    @abstractmethod
    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        """Shape: (word, dim), float16 or float32. `progress` hears of every word once."""

    def reusable_vectors(self, block: Block) -> np.ndarray:
        """The same, for text that will be seen again, as in training."""
        return self.vectors(block)


def create_lexicon(settings: Mapping[str, Any], compute: Compute) -> Lexicon:
    """The lexicon that a config's or a model's `lexicon` object describes."""
    options = dict(settings)
    kind = options.pop("type", None)
    if kind not in _KINDS:
        raise ValueError(f"the lexicon type is {kind!r}; expected one of {', '.join(_KINDS)}")
    lexicon: Lexicon = getattr(import_module(f"xling_parser.lexicon.{kind}"), _KINDS[kind])(
        compute=compute, **options
    )
    return lexicon
