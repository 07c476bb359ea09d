"""The self-attention encoder, for any AllenNLP model."""

from typing import Any

from allennlp.modules import Seq2SeqEncoder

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
