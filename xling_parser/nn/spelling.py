"""A word as the sum of its character n-grams' embeddings."""

import torch
from torch import nn

from xling_parser.nn.settings import SpellingSettings


class Spelling(nn.Module):
    """The embeddings start at zero, so that adding them to a trained network changes nothing at first."""

    def __init__(self, settings: SpellingSettings) -> None:
        super().__init__()
        self.settings = settings
        # Row 0 stands for an n-gram that was never seen, and for padding.
        self.table = nn.Embedding(settings.count + 1, settings.dim, padding_idx=0)
        nn.init.zeros_(self.table.weight)

    def forward(self, ngrams: torch.Tensor) -> torch.Tensor:
        """(..., n-gram) rows of the table to (..., dim)."""
        if not self.training:
            return torch.sum(self.table(ngrams), -2)
        rows = ngrams.flatten(0, -2)
        is_kept = torch.rand(rows.shape, device=rows.device) >= self.settings.ngram_dropout
        is_kept &= torch.rand(len(rows), 1, device=rows.device) >= self.settings.word_dropout
        # The same sum, without a tensor of every n-gram's embedding. ONNX has no such operator.
        totals = nn.functional.embedding_bag(rows * is_kept, self.table.weight, mode="sum", padding_idx=0)
        return totals.view(*ngrams.shape[:-1], -1) / (1 - self.settings.ngram_dropout)
