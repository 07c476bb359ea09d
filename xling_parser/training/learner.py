"""From annotated sentences to a loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
import torch

from xling_parser.nn.network import Network
from xling_parser.nn.settings import NetworkInputs
from xling_parser.training.examples import ExampleMaker, Examples, Excerpt, Targets
from xling_parser.training.losses import parsing_loss
from xling_parser.training.precision import has_bfloat16, usual_size
from xling_parser.training.swaps import WordSwapper
from xling_parser.treebank.block import Block


class VectorSource(Protocol):
    def __call__(self, excerpts: Sequence[Excerpt], examples: Examples) -> torch.Tensor:
        """The vectors of the examples that were made from `excerpts`. Shape: (batch, position, feature)"""


@dataclass(frozen=True)
class FrozenVectors:
    """Vectors that do not learn, and so are computed once for each block."""

    compute: Callable[[Block], np.ndarray]
    swap_words: WordSwapper | None = None
    _computed: WeakKeyDictionary[Block, np.ndarray] = field(default_factory=WeakKeyDictionary)

    def of_block(self, block: Block) -> np.ndarray:
        if block not in self._computed:
            self._computed[block] = self.compute(block)
        return self._computed[block]

    def __call__(self, excerpts: Sequence[Excerpt], examples: Examples) -> torch.Tensor:
        rows = [self.of_block(excerpt.block)[excerpt.words] for excerpt in excerpts]
        if self.swap_words:
            rows = list(map(self.swap_words, excerpts, rows))
        return torch.from_numpy(np.concatenate(rows).take(examples.sources, 0))


@dataclass(frozen=True)
class Learner:
    """With `bfloat16`, a CPU that has instructions for it multiplies in that type, several times faster."""

    network: Network
    make_examples: ExampleMaker
    vectors: VectorSource | None = None
    bfloat16: bool = False

    def loss(self, excerpts: Sequence[Excerpt]) -> torch.Tensor:
        examples, device = self.make_examples(excerpts), self.network.device
        is_halved = self.bfloat16 and device.type == "cpu" and has_bfloat16()
        if is_halved:
            examples = examples.padded(*map(usual_size, examples.sources.shape))
        present = {name: torch.as_tensor(a, device=device) for name, a in examples.inputs.present().items()}
        targets = Targets(*(torch.as_tensor(array, device=device) for array in examples.targets))
        if examples.ngrams is not None and self.network.spelling:
            present["spellings"] = self.network.spelling(torch.as_tensor(examples.ngrams, device=device))
        if self.vectors:
            vectors = self.vectors(excerpts, examples)
            present["vectors"] = vectors.to(device, torch.bfloat16 if is_halved else torch.float32)
        with torch.autocast("cpu", torch.bfloat16, enabled=is_halved):
            return parsing_loss(self.network, NetworkInputs(**present), targets)
