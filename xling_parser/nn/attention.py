"""Self-attention with relative positions (Shaw et al. 2018), with or without their direction."""

import math

import torch
from torch import nn

POSITIONS = ("undirected", "signed", "absolute", "none")
_HEADS_AT_ONCE = 2


class Distances(nn.Module):
    """Sort pairs of positions into `count` classes by their clipped distance."""

    def __init__(self, clip: int, *, signed: bool, root_first: bool) -> None:
        super().__init__()
        self.clip, self.signed, self.root_first = clip, signed, root_first
        self.count = (2 * clip if signed else clip) + 1 + root_first

    def forward(self, origins: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """The arguments broadcast against each other."""
        steps = (targets - origins).clamp(-self.clip, self.clip)
        classes = steps + self.clip if self.signed else steps.abs()
        if self.root_first:
            # An ordinary distance to the root would mark the left end, and so give direction away.
            classes = classes.masked_fill((origins == 0) ^ (targets == 0), self.count - 1)
        return classes

    def of_pairs(self, batch: torch.Tensor) -> torch.Tensor:
        """The classes (origin, target) for a batch of shape (batch, position, ...)."""
        positions = torch.arange(batch.size(1), device=batch.device)
        classes: torch.Tensor = self(positions.unsqueeze(1), positions.unsqueeze(0))
        return classes


class RelativeAttention(nn.Module):
    """Multi-head attention. With `distance_count` classes, each has a key and a value for all heads."""

    def __init__(self, dim: int, heads: int, head_dim: int, distance_count: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.head_dim = heads, head_dim
        self.project = nn.Linear(dim, 3 * heads * head_dim)
        self.output = nn.Linear(heads * head_dim, dim)
        self.dropout = nn.Dropout(dropout)
        if distance_count:
            self.distance_keys = nn.Parameter(nn.init.xavier_normal_(torch.empty(distance_count, head_dim)))
            self.distance_values = nn.Parameter(nn.init.xavier_normal_(torch.empty(distance_count, head_dim)))

    def forward(
        self, inputs: torch.Tensor, padding: torch.Tensor, classes: torch.Tensor | None
    ) -> torch.Tensor:
        """`padding` (batch, 1, 1, key) is added to the scores. `classes` has shape (query, key)."""
        batch, length = inputs.size(0), inputs.size(1)
        projected = self.project(inputs).view(batch, length, 3, self.heads, self.head_dim)
        # Shape of each: (batch, head, position, head_dim)
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).contiguous().unbind(0)
        queries = queries / math.sqrt(self.head_dim)
        if self.training:
            attended = self._attend(queries, keys, values, padding, classes)
        else:
            # All heads at once would take gigabytes for a sentence of thousands of words.
            sizes = [min(_HEADS_AT_ONCE, left) for left in range(self.heads, 0, -_HEADS_AT_ONCE)]
            groups = zip(*(role.split(sizes, 1) for role in (queries, keys, values)), strict=True)
            attended = torch.cat([self._attend(q, k, v, padding, classes) for q, k, v in groups], 1)
        outputs: torch.Tensor = self.output(attended.transpose(1, 2).flatten(2))
        return outputs

    def _attend(
        self,
        queries: torch.Tensor,
        keys: torch.Tensor,
        values: torch.Tensor,
        padding: torch.Tensor,
        classes: torch.Tensor | None,
    ) -> torch.Tensor:
        # Shape: (batch, head, query, key)
        scores = queries @ keys.transpose(2, 3) + padding
        if classes is not None:
            # Work by class, not by pair, so that no tensor has shape (query, key, head_dim).
            classes = classes.expand_as(scores)
            by_class = queries @ self.distance_keys.t()
            scores = scores + by_class.gather(3, classes)
        weights = self.dropout(scores.softmax(3))
        attended: torch.Tensor = weights @ values
        if classes is not None:
            class_weights = torch.zeros_like(by_class, dtype=weights.dtype).scatter_add(3, classes, weights)
            attended = attended + class_weights @ self.distance_values
        return attended


class _Layer(nn.Module):
    def __init__(
        self, attention: RelativeAttention, feedforward: nn.Module, dim: int, dropout: float
    ) -> None:
        super().__init__()
        self.attention, self.feedforward = attention, feedforward
        self.attention_norm, self.feedforward_norm = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, hidden: torch.Tensor, padding: torch.Tensor, classes: torch.Tensor | None
    ) -> torch.Tensor:
        hidden = hidden + self.dropout(self.attention(self.attention_norm(hidden), padding, classes))
        hidden = hidden + self.dropout(self.feedforward(self.feedforward_norm(hidden)))
        return hidden


class SelfAttentionEncoder(nn.Module):
    """
    Pre-norm layers, from (batch, position, input_dim) to (batch, position, output_dim).

    With `root_first`, position 0 is at a distance of its own from every word. Absolute positions are
    `position_dim` sinusoids, joined to the input.
    """

    def __init__(
        self,
        input_dim: int,
        *,
        layers: int,
        heads: int,
        head_dim: int,
        feedforward_dim: int,
        positions: str = "undirected",
        clip: int = 10,
        position_dim: int = 50,
        root_first: bool = False,
        attention_dropout: float = 0.0,
        relu_dropout: float = 0.0,
        residual_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if positions not in POSITIONS:
            raise ValueError(f"positions is {positions!r}; expected one of {', '.join(POSITIONS)}")
        self.position_dim = position_dim if positions == "absolute" else 0
        self.input_dim = input_dim
        self.output_dim = dim = input_dim + self.position_dim
        self.distances = None
        if positions in ("undirected", "signed"):
            self.distances = Distances(clip, signed=positions == "signed", root_first=root_first)
        distance_count = self.distances.count if self.distances else 0
        self.layers = nn.ModuleList(
            _Layer(
                RelativeAttention(dim, heads, head_dim, distance_count, attention_dropout),
                nn.Sequential(
                    nn.Linear(dim, feedforward_dim),
                    nn.ReLU(),
                    nn.Dropout(relu_dropout),
                    nn.Linear(feedforward_dim, dim),
                ),
                dim,
                residual_dropout,
            )
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(dim)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        padding = torch.zeros_like(inputs[:, :, 0])
        if mask is not None:
            # Far enough down to vanish in a softmax, and finite in half precision too.
            padding = padding.masked_fill(~mask, -1e4)
        padding = padding[:, None, None, :]
        hidden = torch.cat([inputs, self._sinusoids(inputs)], 2) if self.position_dim else inputs
        classes = self.distances.of_pairs(inputs) if self.distances else None
        for layer in self.layers:
            hidden = layer(hidden, padding, classes)
        outputs: torch.Tensor = self.norm(hidden)
        return outputs

    def _sinusoids(self, inputs: torch.Tensor) -> torch.Tensor:
        features = torch.arange(self.position_dim, device=inputs.device)
        rates = 10_000 ** (-(features - features % 2) / self.position_dim)
        angles = torch.arange(inputs.size(1), device=inputs.device).unsqueeze(1) * rates
        waves = torch.where(features % 2 == 0, angles.sin(), angles.cos())
        return waves.to(inputs.dtype).expand(inputs.size(0), -1, -1)
