"""The self-attention and BiLSTM encoders, for any AllenNLP model."""

from typing import Any

import torch
from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.seq2seq_encoders import LstmSeq2SeqEncoder
from torch.nn import functional

from xling_parser.nn.attention import SelfAttentionEncoder


@Seq2SeqEncoder.register("xling_self_attention")
class SelfAttention(SelfAttentionEncoder, Seq2SeqEncoder):
    """Takes the parameters of `SelfAttentionEncoder`."""

    def __init__(self, input_dim: int, **kwargs: Any) -> None:
        super().__init__(input_dim, **kwargs)

    def get_input_dim(self) -> int:
        return self.input_dim

    def get_output_dim(self) -> int:
        return self.output_dim

    def is_bidirectional(self) -> bool:
        return False


@Seq2SeqEncoder.register("xling_bilstm")
class Bilstm(LstmSeq2SeqEncoder):
    """AllenNLP's bidirectional `lstm` without packed sequences, which have no fused kernel on a CPU."""

    def __init__(self, input_size: int, hidden_size: int, num_layers: int, dropout: float = 0.0) -> None:
        super().__init__(input_size, hidden_size, num_layers, dropout=dropout, bidirectional=True)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        if inputs.is_cuda:
            return torch.as_tensor(super().forward(inputs, mask))
        lstm, (batch, length) = self._module, mask.shape
        # Each sentence backwards, with its padding still last. Shape: (position, batch)
        mirror = (mask.sum(1) - 1 - torch.arange(length).unsqueeze(1)) % length * batch + torch.arange(batch)
        start = [inputs.new_zeros(1, batch, lstm.hidden_size)] * 2

        def run(steps: torch.Tensor, weights: list[torch.Tensor]) -> torch.Tensor:
            return torch.lstm(steps, start, weights, True, 1, 0.0, self.training, False, False)[0]

        def reverse(steps: torch.Tensor) -> torch.Tensor:
            return functional.embedding(mirror, steps.flatten(0, 1))

        hidden = inputs.transpose(0, 1).contiguous()
        for layer in range(lstm.num_layers):
            hidden = functional.dropout(hidden, lstm.dropout, self.training and layer > 0)
            forwards, backwards = lstm.all_weights[2 * layer : 2 * layer + 2]
            hidden = torch.cat([run(hidden, forwards), reverse(run(reverse(hidden), backwards))], 2)
        return hidden.transpose(0, 1) * mask.unsqueeze(2)
