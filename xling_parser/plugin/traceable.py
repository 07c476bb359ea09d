"""Stock encoders in a form that can be traced. Theirs sort, slice and count in Python."""

import copy
from typing import Any

import torch
from allennlp.modules.seq2seq_encoders import ComposeEncoder, PytorchSeq2SeqWrapper, PytorchTransformer
from allennlp.modules.stacked_bidirectional_lstm import StackedBidirectionalLstm
from torch import nn
from torch.nn import functional

from xling_parser.nn.recurrent import run_packed
from xling_parser.treebank.errors import UsageError


def traceable(module: Any) -> Any:
    """A module that shares the weights of `module`, and gives the same outputs in evaluation."""
    if isinstance(module, PytorchSeq2SeqWrapper):
        return _Packed(module._module).eval()
    copied = copy.copy(module)
    copied._modules = {
        name: None if child is None else traceable(child) for name, child in module._modules.items()
    }
    if isinstance(module, ComposeEncoder):
        # It calls its parts through a plain list.
        copied.encoders = list(copied.children())
    if type(module) is nn.MultiheadAttention and module.in_proj_weight is not None:
        copied.__class__ = _Attention
    if isinstance(module, PytorchTransformer) and module._sinusoidal_positional_encoding:
        copied._sinusoidal_positional_encoding = False
        return _WithSinusoids(copied)
    return copied


class _WithSinusoids(nn.Module):
    """Adds positions as AllenNLP's `add_positional_features` does, but for any length."""

    def __init__(self, encoder: PytorchTransformer) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        pairs, odd = divmod(self.encoder.get_input_dim(), 2)
        angles = torch.arange(inputs.size(1)).unsqueeze(1) * 1e4 ** (-torch.arange(pairs) / (pairs - 1))
        waves = functional.pad(torch.cat([angles.sin(), angles.cos()], 1), (0, odd))
        return self.encoder(inputs + waves, mask)


class _Packed(nn.Module):
    def __init__(self, recurrent: nn.Module) -> None:
        super().__init__()
        if isinstance(recurrent, StackedBidirectionalLstm):
            recurrent = _as_torch_lstm(recurrent)
        if not isinstance(recurrent, nn.RNNBase):
            raise UsageError(f"ONNX has no layer like {type(recurrent).__name__}, so it cannot be exported")
        self.recurrent = recurrent

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return run_packed(self.recurrent, inputs, mask)


class _Attention(nn.MultiheadAttention):
    """Torch's own turns the sentence's length into a constant."""

    def forward(  # type: ignore[override]
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        key_padding_mask: torch.Tensor | None = None,
        attn_mask: torch.Tensor | None = None,
        **_: Any,
    ) -> tuple[torch.Tensor, None]:
        weights = self.in_proj_weight.split(self.embed_dim)
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.split(self.embed_dim)
        roles = []
        for inputs, weight, bias in zip((query, key, value), weights, biases, strict=True):
            projected = functional.linear(
                inputs if self.batch_first else inputs.transpose(0, 1), weight, bias
            )
            # Shape: (batch, head, position, head_dim)
            roles.append(
                projected.reshape(projected.size(0), -1, self.num_heads, self.head_dim).transpose(1, 2)
            )
        scores = roles[0] @ roles[1].transpose(2, 3) / self.head_dim**0.5
        for mask in (attn_mask, None if key_padding_mask is None else key_padding_mask[:, None, None]):
            if mask is not None:
                scores = scores.masked_fill(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
        attended = self.out_proj((scores.softmax(3) @ roles[2]).transpose(1, 2).flatten(2))
        return (attended if self.batch_first else attended.transpose(0, 1)), None


def _as_torch_lstm(stacked: StackedBidirectionalLstm) -> nn.LSTM:
    lstm = nn.LSTM(stacked.input_size, stacked.hidden_size, stacked.num_layers, bidirectional=True)
    weights = {}
    for layer, directions in enumerate(stacked.lstm_layers):
        for suffix, direction in zip(("", "_reverse"), directions, strict=True):
            if direction.cell.use_highway:
                raise UsageError("ONNX has no LSTM with highway connections; train with use_highway false")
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
