"""A backbone that is trained with the parser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from xling_parser.lexicon.backbone import Backbone
from xling_parser.plugin.fields import Excerpt
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import Field


class TunedBackbone(torch.nn.Module):
    """The pieces, windows and layers of `backbone`, through weights that can learn."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self.transformer = AutoModel.from_pretrained(
            backbone.source.name,
            revision=backbone.source.revision,
            num_hidden_layers=max(backbone.layers),
            add_pooling_layer=False,
        )
        # Only the training language's pieces would move, away from those of the others.
        self.transformer.get_input_embeddings().requires_grad_(False)

    def forward(self, excerpts: Sequence[Excerpt]) -> torch.Tensor:
        """Shape: (word, feature)"""
        sentences = [excerpt.block.part(excerpt.index, excerpt.index + 1) for excerpt in excerpts]
        pieces = self.backbone.source.split(
            [form for s in sentences for form in s.column(Field.FORM).to_list()]
        )
        offsets = to_offsets(np.array([len(excerpt) for excerpt in excerpts]))
        counts = np.diff(pieces.offsets)
        word_of_piece = np.repeat(np.arange(len(counts)), counts)

        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.as_tensor(array, device=self.transformer.device)

        totals = torch.zeros(len(counts), self.backbone.dim, device=self.transformer.device)
        for batch in self.backbone.window_batches(pieces, offsets):
            mask = np.arange(batch.ids.shape[1]) < batch.lengths[:, None]
            states = self.transformer(
                tensor(batch.ids), tensor(mask), output_hidden_states=True
            ).hidden_states
            hidden = torch.stack([states[layer] for layer in self.backbone.layers]).mean(0)
            totals = totals.index_add(
                0, tensor(word_of_piece[batch.targets]), hidden[tensor(batch.is_kept)].float()
            )
        return totals / tensor(counts).unsqueeze(1)

    @torch.no_grad()
    def vectors(self, block: Block) -> np.ndarray:
        return np.asarray(self([Excerpt(block, index) for index in range(len(block))]).cpu())

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the tuned weights as a model folder, and return the settings that read it."""
        self.transformer.save_pretrained(folder)
        self.backbone.source.tokenizer.save(str(folder / "tokenizer.json"))
        return {"model": folder.name, "revision": None, "quantize": False}
