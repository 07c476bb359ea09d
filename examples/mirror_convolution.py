"""An encoder of one's own: convolutions that weigh a neighbour by its distance, whichever side it is on."""

import torch
from allennlp.modules import Seq2SeqEncoder
from torch import nn


@Seq2SeqEncoder.register("mirror_convolution")
class MirrorConvolution(Seq2SeqEncoder):
    """Each layer sees `reach` words to either side."""

    def __init__(self, input_dim: int, layers: int, reach: int) -> None:
        super().__init__()
        self.dim, self.reach = input_dim, reach
        self.norms = nn.ModuleList(nn.LayerNorm(input_dim) for _ in range(layers))
        self.mixers = nn.ModuleList(nn.Linear((reach + 1) * input_dim, input_dim) for _ in range(layers))

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """`inputs` and the result have shape (batch, position, dim), and `mask` (batch, position)."""
        hidden = inputs
        for norm, mixer in zip(self.norms, self.mixers, strict=True):
            # Padding must be zero, or a tree would depend on the other sentences in its batch.
            words = norm(hidden) * mask.unsqueeze(2)
            neighbours = [_neighbours(words, distance) for distance in range(1, self.reach + 1)]
            hidden = hidden + mixer(torch.cat([words, *neighbours], dim=2)).relu()
        return hidden

    def get_input_dim(self) -> int:
        return self.dim

    def get_output_dim(self) -> int:
        return self.dim

    def is_bidirectional(self) -> bool:
        return False


def _neighbours(words: torch.Tensor, distance: int) -> torch.Tensor:
    """The sum of the two words at `distance` from each word."""
    padded = nn.functional.pad(words, (0, 0, distance, distance))
    return padded[:, : -2 * distance] + padded[:, 2 * distance :]
