"""A backbone that is trained with the parser."""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel

from xling_parser.lexicon.backbone import Backbone, WindowBatch
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.pretrained import Pieces
from xling_parser.nn.low_rank import add_updates
from xling_parser.training.examples import Examples, Excerpt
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
        backbone.source.require_bert_layout()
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
            is_word = examples.inputs.mask & (np.arange(sources.shape[1]) > 0)
            pieces, lengths = pieces.take(sources[is_word]), is_word.sum(1)
            sources = (is_word.cumsum().reshape(is_word.shape) - 1) * is_word
        return functional.embedding(self._tensor(sources), self._encode(pieces, to_offsets(lengths)))

    def as_lexicon(self) -> Lexicon:
        """Runs in torch, with the weights of the moment."""
        return _LiveLexicon(self)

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
            hidden = self._encode_windows(batch)[tensor(batch.is_kept)].float()
            totals = totals.index_add(0, tensor(word_of_piece[batch.targets]), hidden)
        return totals / tensor(counts).unsqueeze(1)

    def _encode_windows(self, batch: WindowBatch) -> torch.Tensor:
        """Shape: (window, piece, feature)"""
        hidden, outputs = self.transformer.embeddings(self._tensor(batch.ids)), []
        lengths, pool_after = batch.lengths, self.backbone.pool_after
        for number, layer in enumerate(self.transformer.encoder.layer, 1):
            is_padding = self._tensor(np.arange(hidden.size(1)) >= lengths[:, None, None, None])
            hidden = layer(hidden, is_padding.to(hidden.dtype) * -1e4)[0]
            if number == pool_after:
                hidden, lengths = self._tensor(batch.pooling) @ hidden, batch.word_counts
            if number in self.backbone.layers:
                outputs.append(hidden)
        mean = torch.stack(outputs).mean(0)
        return mean.take_along_dim(self._tensor(batch.word_numbers[:, :, None]), 1) if pool_after else mean

    def save(self, folder: Path) -> None:
        """Write the tuned weights as a model folder."""
        self.transformer.save_pretrained(folder)
        self.backbone.source.tokenizer.save(str(folder / "tokenizer.json"))

    def updates(self) -> dict[str, np.ndarray]:
        """The low-rank updates, as `Backbone` takes them."""
        return {
            f"{path}.{name}": getattr(layer, name).weight.detach().cpu().numpy().copy()
            for path, layer in self.updated.items()
            for name in ("up", "down")
        }


class _LiveLexicon(Lexicon):
    def __init__(self, tuned: TunedBackbone) -> None:
        super().__init__(tuned.backbone.dim, tuned.backbone.compute)
        self._tuned = tuned

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        vectors = self._tuned.vectors(block)
        progress(block.word_count)
        return vectors
