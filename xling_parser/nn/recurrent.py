"""A BiLSTM over padded sentences."""

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def run_packed(recurrent: nn.RNNBase, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """(batch, position, feature) through a recurrent layer that never sees the padding."""
    packed = pack_padded_sequence(inputs, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(recurrent(packed)[0], batch_first=True)[0]


class BilstmEncoder(nn.Module):
    """On a CPU it does without packed sequences, which have no fused kernel there."""

    def __init__(self, input_size: int, hidden_size: int, num_layers: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.input_dim, self.output_dim = input_size, 2 * hidden_size
        # Named as in AllenNLP's `lstm` encoder, so that the two can exchange weights.
        self._module = nn.LSTM(
            input_size, hidden_size, num_layers, batch_first=True, dropout=dropout, bidirectional=True
        )

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        if inputs.is_cuda:
            return run_packed(self._module, inputs, mask)
        lstm, (batch, length) = self._module, mask.shape
        # Each sentence backwards, with its padding still last. Shape: (position, batch)
        mirror = (mask.sum(1) - 1 - torch.arange(length).unsqueeze(1)) % length * batch + torch.arange(batch)
        start = [inputs.new_zeros(1, batch, lstm.hidden_size)] * 2

        def run(steps: torch.Tensor, weights: list[nn.Parameter]) -> torch.Tensor:
            return torch.lstm(steps, start, list(weights), True, 1, 0.0, self.training, False, False)[0]

        def reverse(steps: torch.Tensor) -> torch.Tensor:
            return functional.embedding(mirror, steps.flatten(0, 1))

        hidden = inputs.transpose(0, 1).contiguous()
        for layer in range(lstm.num_layers):
            hidden = functional.dropout(hidden, lstm.dropout, self.training and layer > 0)
            forwards, backwards = lstm.all_weights[2 * layer : 2 * layer + 2]
            hidden = torch.cat([run(hidden, forwards), reverse(run(reverse(hidden), backwards))], 2)
        return hidden.transpose(0, 1) * mask.unsqueeze(2)
