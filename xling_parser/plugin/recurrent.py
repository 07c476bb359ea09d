"""AllenNLP's recurrent encoders in a form that can be traced. Theirs sort, slice and loop in Python."""

import torch
from allennlp.modules.seq2seq_encoders import PytorchSeq2SeqWrapper
from allennlp.modules.stacked_bidirectional_lstm import StackedBidirectionalLstm
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def traceable(encoder: nn.Module) -> nn.Module:
    """An encoder that gives the same outputs in evaluation."""
    if not isinstance(encoder, PytorchSeq2SeqWrapper):
        return encoder
    recurrent = encoder._module
    if isinstance(recurrent, StackedBidirectionalLstm):
        recurrent = _as_torch_lstm(recurrent)
    if not isinstance(recurrent, nn.RNNBase):
        raise ValueError(
            f"ONNX has no recurrent layer like {type(recurrent).__name__}, so it cannot be exported"
        )
    return _Packed(recurrent).eval()


class _Packed(nn.Module):
    def __init__(self, recurrent: nn.RNNBase) -> None:
        super().__init__()
        self.recurrent = recurrent

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        packed = pack_padded_sequence(inputs, mask.sum(1), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.recurrent(packed)[0], batch_first=True)[0]


def _as_torch_lstm(stacked: StackedBidirectionalLstm) -> nn.LSTM:
    lstm = nn.LSTM(stacked.input_size, stacked.hidden_size, stacked.num_layers, bidirectional=True)
    weights = {}
    for layer, directions in enumerate(stacked.lstm_layers):
        for suffix, direction in zip(("", "_reverse"), directions, strict=True):
            if direction.cell.use_highway:
                raise ValueError("ONNX has no LSTM with highway connections; train with use_highway false")
            for kind, linear in (
                ("ih", direction.cell.input_linearity),
                ("hh", direction.cell.state_linearity),
            ):
                weights[f"weight_{kind}_l{layer}{suffix}"] = linear.weight
                weights[f"bias_{kind}_l{layer}{suffix}"] = (
                    linear.weight.new_zeros(len(linear.weight)) if linear.bias is None else linear.bias
                )
    lstm.load_state_dict(weights)
    return lstm
