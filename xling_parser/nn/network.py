"""A whole parser: inputs, any encoder, a decoder and perhaps a tagger."""

from typing import Any

import numpy as np
import torch
from torch import nn

from xling_parser.nn.dropout import drop_features
from xling_parser.nn.graph import GraphScorer
from xling_parser.nn.inputs import WordInputs
from xling_parser.nn.settings import NetworkInputs
from xling_parser.nn.spelling import Spelling
from xling_parser.nn.stack_pointer import StackPointer
from xling_parser.treebank.tags import UPOS

# The tagger's class `i` is the tag `i + 1`: the blank is never predicted.
TAG_COUNT = len(UPOS) - 1


class Network(nn.Module):
    """Parsing calls it in stages, from tensors to tensors, so that each can also run as an ONNX graph."""

    def __init__(
        self,
        inputs: WordInputs,
        encoder: nn.Module,
        decoder: GraphScorer | StackPointer,
        *,
        tagger: nn.Linear | None = None,
        spelling: Spelling | None = None,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.inputs, self.encoder, self.decoder = inputs, encoder, decoder
        self.tagger, self.spelling, self.dropout = tagger, spelling, dropout

    @property
    def device(self) -> torch.device:
        return self.inputs.tags.weight.device

    def encode(self, inputs: NetworkInputs) -> torch.Tensor:
        """Shape: (batch, position, feature)"""
        encoded = self.encoder(self.inputs(inputs), inputs.mask)
        return drop_features(self.dropout * self.training, encoded)[0]

    def tag(self, encoded: torch.Tensor, spellings: torch.Tensor | None = None) -> torch.Tensor:
        """Shape: (batch, position, tag). A spelling's first features vote for tags directly."""
        assert self.tagger is not None
        scores: torch.Tensor = self.tagger(encoded)
        return scores if spellings is None else scores + spellings[..., :TAG_COUNT]

    def call_stage(self, stage: str, *tensors: torch.Tensor, **named: torch.Tensor) -> Any:
        """`encode` takes the fields of `NetworkInputs` by name. The decoder's stages are its methods."""
        if stage == "encode":
            return self.encode(NetworkInputs(**named))
        if stage == "tagger":
            return self.tag(*tensors, **named)
        if stage == "spell":
            assert self.spelling is not None
            return self.spelling(*tensors)
        return getattr(self.decoder, stage)(*tensors)

    @torch.no_grad()
    def run(self, stage: str, *arrays: np.ndarray, **named: np.ndarray) -> list[np.ndarray]:
        """Call a stage with arrays, as an exported model is called; in mixed precision on a GPU."""
        device = self.device
        tensors = [torch.as_tensor(array, device=device) for array in arrays]
        named_tensors = {name: torch.as_tensor(array, device=device) for name, array in named.items()}
        with torch.autocast(device.type, enabled=device.type == "cuda"):
            outputs = self.call_stage(stage, *tensors, **named_tensors)
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [
            (output.float() if output.is_floating_point() else output).cpu().numpy() for output in outputs
        ]
