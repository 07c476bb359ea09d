"""Biaffine scorers for arcs and their labels (Dozat and Manning 2017)."""

import torch
from torch import nn


class ArcBiaffine(nn.Module):
    """
    Score every pair as `dependent' U head + w . head`.

    Terms that do not depend on the head are left out, as a softmax over heads cancels them.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(dim, dim)))
        self.head_weight = nn.Parameter(torch.zeros(dim))

    def forward(self, dependents: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        """Map (batch, dependent, dim) and (batch, head, dim) to (batch, dependent, head)."""
        return (dependents @ self.weight + self.head_weight) @ heads.transpose(-1, -2)

    def fold(self, heads: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """
        Return keys (..., head, dim) and biases (..., head) such that a score is `dependent . key + bias`.

        This pays when the same heads meet many dependents, a few at a time.
        """
        return heads @ self.weight.t(), (heads * self.head_weight).sum(-1)


class LabelBiaffine(nn.Module):
    """Score each label `l` of given arcs as `dependent' U_l head + p_l . dependent + q_l . head + b_l`."""

    def __init__(self, dim: int, label_count: int) -> None:
        super().__init__()
        self.dim = dim
        self.label_count = label_count
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(dim, label_count * dim)))
        self.linear = nn.Linear(2 * dim, label_count)

    def forward(self, dependents: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        """Map two tensors of shape (..., dim), one row for each arc, to (..., label)."""
        linear = self.linear(torch.cat([dependents, heads], dim=-1))
        # Shape: (arc, label, dim)
        projected = (dependents @ self.weight).reshape(-1, self.label_count, self.dim)
        # Shape: (arc, label, 1)
        bilinear = projected @ heads.reshape(-1, self.dim, 1)
        return linear + bilinear.reshape_as(linear)
