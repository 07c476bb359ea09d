"""A backbone that is trained with the parser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import safetensors.torch
import torch
from torch.nn import functional
from transformers import AutoModel

from xling_parser.lexicon.backbone import Backbone
from xling_parser.lexicon.pretrained import Pieces
from xling_parser.nn.low_rank import add_updates
from xling_parser.plugin.examples import Examples
from xling_parser.plugin.fields import Excerpt
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block


class TunedBackbone(torch.nn.Module):
    """
    The pieces, windows and layers of `backbone`. Its weights learn or, with a `rank`, updates to them.

    In the share `reordered` of batches it reads the sentences as re-linearised. Otherwise it would learn
    the order of the training language, which is the habit that re-linearising is there to break.
    """

    def __init__(self, backbone: Backbone, rank: int, reordered: float) -> None:
        super().__init__()
        self.backbone, self._reordered = backbone, reordered
        self.transformer = AutoModel.from_pretrained(
            backbone.source.name, revision=backbone.source.revision, add_pooling_layer=False
        )
        self.transformer.config.num_hidden_layers = max(backbone.layers)
        del self.transformer.encoder.layer[max(backbone.layers) :]
        # Only the training language's pieces would move, away from those of the others.
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.updated = add_updates(self.transformer, rank) if rank else {}
        self._pieces: WeakKeyDictionary[Block, Pieces] = WeakKeyDictionary()

    def forward(self, excerpts: Sequence[Excerpt], examples: Examples) -> torch.Tensor:
        """The vectors of the examples that were made from `excerpts`. Shape: (batch, position, feature)"""
        pieces = Pieces.join([self._split(excerpt.block).part(excerpt.words) for excerpt in excerpts])
        lengths, sources = np.array([len(excerpt) for excerpt in excerpts]), examples.sources
        if np.random.random() < self._reordered:
            is_word = examples.mask & (np.arange(sources.shape[1]) > 0)
            pieces, lengths = pieces.take(sources[is_word]), is_word.sum(1)
            sources = (is_word.cumsum().reshape(is_word.shape) - 1) * is_word
        return functional.embedding(self._tensor(sources), self._encode(pieces, to_offsets(lengths)))

    @torch.no_grad()
    def vectors(self, block: Block) -> np.ndarray:
        return np.asarray(self._encode(self._split(block), block.offsets).cpu())

    def _split(self, block: Block) -> Pieces:
        if block not in self._pieces:
            self._pieces[block] = self.backbone.split(block)
        return self._pieces[block]

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.transformer.device)

    def _encode(self, pieces: Pieces, offsets: np.ndarray) -> torch.Tensor:
        """Shape: (word, feature)"""
        counts, tensor, device = np.diff(pieces.offsets), self._tensor, self.transformer.device
        word_of_piece = np.repeat(np.arange(len(counts)), counts)
        totals = torch.zeros(len(counts), self.backbone.dim, device=device)
        for batch in self.backbone.window_batches(pieces, offsets, device.type):
            mask = np.arange(batch.ids.shape[1]) < batch.lengths[:, None]
            states = self.transformer(
                tensor(batch.ids), tensor(mask), output_hidden_states=True
            ).hidden_states
            hidden = torch.stack([states[layer] for layer in self.backbone.layers]).mean(0)
            totals = totals.index_add(
                0, tensor(word_of_piece[batch.targets]), hidden[tensor(batch.is_kept)].float()
            )
        return totals / tensor(counts).unsqueeze(1)

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the tuned weights as a model folder, and return the settings that read it."""
        self.transformer.save_pretrained(folder)
        self.backbone.source.tokenizer.save(str(folder / "tokenizer.json"))
        return {"model": folder.name, "revision": None, "quantize": False}

    def serialize_updates(self, *, half: bool) -> bytes:
        """The low-rank updates, as `Backbone` takes them."""
        factors = {
            f"{path}.{name}": getattr(layer, name).weight.to(torch.float16 if half else torch.float32)
            for path, layer in self.updated.items()
            for name in ("up", "down")
        }
        return bytes(safetensors.torch.save(factors))
