"""The self-attention and BiLSTM encoders, for any AllenNLP model."""

from typing import Any

from allennlp.modules import Seq2SeqEncoder
from msgspec.structs import asdict

from xling_parser.nn.attention import SelfAttentionEncoder
from xling_parser.nn.recurrent import BilstmEncoder
from xling_parser.nn.settings import BilstmSettings, SelfAttentionSettings
from xling_parser.plugin.settings import checked


@Seq2SeqEncoder.register("xling_self_attention")
class SelfAttention(SelfAttentionEncoder, Seq2SeqEncoder):
    """Takes the parameters of `SelfAttentionEncoder`."""

    def __init__(self, input_dim: int, **kwargs: Any) -> None:
        settings = checked({"input_dim": input_dim} | kwargs, SelfAttentionSettings)
        super().__init__(**asdict(settings))
        self.settings = settings

    def get_input_dim(self) -> int:
        return self.input_dim

    def get_output_dim(self) -> int:
        return self.output_dim

    def is_bidirectional(self) -> bool:
        return False


@Seq2SeqEncoder.register("xling_bilstm")
class Bilstm(BilstmEncoder, Seq2SeqEncoder):
    """Equal to AllenNLP's bidirectional `lstm`, and faster on a CPU."""

    def __init__(self, input_size: int, hidden_size: int, num_layers: int, dropout: float = 0.0) -> None:
        super().__init__(input_size, hidden_size, num_layers, dropout)
        self.settings = BilstmSettings(input_size, hidden_size, num_layers, dropout)

    def get_input_dim(self) -> int:
        return self.input_dim

    def get_output_dim(self) -> int:
        return self.output_dim

    def is_bidirectional(self) -> bool:
        return True
