"""The graph decoder's scores: one for every arc, and labels for the arcs that were chosen."""

import torch
from torch import nn
from torch.nn import functional

from xling_parser.nn.attention import Distances
from xling_parser.nn.biaffine import ArcBiaffine, LabelBiaffine
from xling_parser.nn.dropout import drop_features


class GraphScorer(nn.Module):
    """`arcs` and `labels` are the stages that parsing calls. Labels do not include `root`."""

    def arcs(self, encoded: torch.Tensor) -> torch.Tensor:
        """(batch, position, feature) to (batch, dependent, head). Padding and self-loops are not masked."""
        raise NotImplementedError

    def labels(self, encoded: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        """The scores (batch, dependent, label) of the arcs from `heads` (batch, dependent)."""
        raise NotImplementedError

    def loss(
        self, encoded: torch.Tensor, mask: torch.Tensor, heads: torch.Tensor, deprels: torch.Tensor
    ) -> torch.Tensor:
        """The mean over words of the head's and the label's cross-entropy. A target of -1 is not scored."""
        scores = self.arcs(encoded)
        is_self_loop = torch.eye(mask.size(1), dtype=torch.bool, device=mask.device)
        scores = scores.masked_fill(is_self_loop | ~mask.unsqueeze(1), torch.finfo(scores.dtype).min)
        total = summed_cross_entropy(scores, heads.masked_fill(~mask | is_self_loop[0], -1))
        # A label that is given without its head is learnt on the likeliest arc.
        heads = torch.where(heads < 0, scores.argmax(2), heads)
        return (total + summed_cross_entropy(self.labels(encoded, heads), deprels)) / mask[:, 1:].sum()


class BiaffineScorer(GraphScorer):
    """Dozat and Manning's, as in the paper. It knows nothing of positions."""

    def __init__(
        self, input_dim: int, label_count: int, *, arc_dim: int, label_dim: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.arc_projection = nn.Linear(input_dim, 2 * arc_dim)
        self.label_projection = nn.Linear(input_dim, 2 * label_dim)
        self.arc_scorer = ArcBiaffine(arc_dim)
        self.label_scorer = LabelBiaffine(label_dim, label_count)

    def _sides(self, projection: nn.Linear, encoded: torch.Tensor) -> tuple[torch.Tensor, ...]:
        sides = functional.elu(projection(encoded)).split(projection.out_features // 2, 2)
        return drop_features(self.dropout * self.training, *sides)

    def arcs(self, encoded: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.arc_scorer(*self._sides(self.arc_projection, encoded))
        return scores

    def labels(self, encoded: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        as_dependent, as_head = self._sides(self.label_projection, encoded)
        scores: torch.Tensor = self.label_scorer(as_dependent, _at_heads(as_head, heads))
        return scores


class DirectedScorer(GraphScorer):
    """
    A light scorer that sees direction, for an encoder that is told the word order.

    An arc scores a dot product plus the dependent's liking for that signed distance.
    """

    def __init__(
        self, input_dim: int, label_count: int, *, arc_dim: int, label_dim: int, clip: int = 10
    ) -> None:
        super().__init__()
        self.distances = Distances(clip, signed=True, root_first=True)
        self.arc_dependent, self.arc_head = (
            nn.Linear(input_dim, arc_dim),
            nn.Linear(input_dim, arc_dim, bias=False),
        )
        self.arc_distance = nn.Linear(input_dim, self.distances.count)
        self.label_dependent = nn.Linear(input_dim, label_dim)
        self.label_head = nn.Linear(input_dim, label_dim, bias=False)
        self.label_distance = nn.Embedding(self.distances.count, label_dim)
        self.label_output = nn.Linear(label_dim, label_count)
        nn.init.zeros_(self.label_distance.weight)

    def arcs(self, encoded: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.arc_dependent(encoded) @ self.arc_head(encoded).transpose(1, 2)
        classes = self.distances.of_pairs(encoded).expand_as(scores)
        scores = scores + self.arc_distance(encoded).gather(2, classes)
        return scores

    def labels(self, encoded: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        classes = self.distances(torch.arange(heads.size(1), device=heads.device), heads)
        hidden = self.label_dependent(encoded) + _at_heads(self.label_head(encoded), heads)
        scores: torch.Tensor = self.label_output((hidden + self.label_distance(classes)).relu())
        return scores


def _at_heads(features: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
    """Each word's head's features. Copying whole rows is much faster than `gather`."""
    starts = torch.arange(heads.size(0), device=heads.device).unsqueeze(1) * heads.size(1)
    return functional.embedding(starts + heads, features.reshape(-1, features.size(2)))


def summed_cross_entropy(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Over (batch, position, class) scores, leaving out targets of -1."""
    logits = scores.flatten(0, 1).float()
    return functional.cross_entropy(logits, targets.flatten(), ignore_index=-1, reduction="sum")
