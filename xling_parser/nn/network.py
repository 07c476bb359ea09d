"""A whole parser: inputs, any encoder, a decoder and perhaps a tagger."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from xling_parser.nn.dropout import drop_features
from xling_parser.nn.graph import GraphScorer
from xling_parser.nn.inputs import WordInputs
from xling_parser.nn.stack_pointer import StackPointer
from xling_parser.treebank.tags import ROOT_TAG, UPOS


class Network(nn.Module):
    """Parsing calls it in stages, from tensors to tensors, so that each can also run as an ONNX graph."""

    def __init__(
        self,
        inputs: WordInputs,
        encoder: nn.Module,
        decoder: GraphScorer | StackPointer,
        *,
        encoded_dim: int,
        dropout: float,
        tags_words: bool,
    ) -> None:
        super().__init__()
        self.inputs, self.encoder, self.decoder, self.dropout = inputs, encoder, decoder, dropout
        # Class `i` is the tag `i + 1`: the blank is never predicted.
        self.tagger = nn.Linear(encoded_dim, len(UPOS) - 1) if tags_words else None

    def encode(self, upos: torch.Tensor, mask: torch.Tensor, *extras: torch.Tensor) -> torch.Tensor:
        """`extras` go to `WordInputs`."""
        encoded = self.encoder(self.inputs(upos, *extras), mask)
        return drop_features(self.dropout * self.training, encoded)[0]

    def loss(
        self,
        upos: torch.Tensor,
        mask: torch.Tensor,
        heads: torch.Tensor,
        deprels: torch.Tensor,
        *extras: torch.Tensor,
    ) -> torch.Tensor:
        encoded = self.encode(upos, mask, *extras)
        loss = self.decoder.loss(encoded, mask, heads, deprels)
        if self.tagger is not None:
            targets = (upos - 1).masked_fill(~mask | (upos == ROOT_TAG), -1).flatten()
            total = functional.cross_entropy(
                self.tagger(encoded).flatten(0, 1), targets, ignore_index=-1, reduction="sum"
            )
            loss = loss + total / mask.sum()
        return loss

    def stage(self, name: str) -> Callable[..., Any]:
        stage: Callable[..., Any] = getattr(self if name in ("encode", "tagger") else self.decoder, name)
        return stage

    @torch.no_grad()
    def run(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        """Call a stage with arrays, as an exported model is called; in mixed precision on a GPU."""
        device = self.inputs.tags.weight.device
        with torch.autocast(device.type, enabled=device.type == "cuda"):
            outputs = self.stage(stage)(*(torch.as_tensor(array, device=device) for array in arrays))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [
            (output.float() if output.is_floating_point() else output).cpu().numpy() for output in outputs
        ]
