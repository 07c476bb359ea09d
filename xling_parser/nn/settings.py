"""What networks are built from and what they read, as records that need no torch."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct, field


class NetworkInputs(NamedTuple):
    """A batch, as arrays or as tensors, with the root at position 0. What a network does not read is None."""

    upos: Any  # (batch, position)
    mask: Any  # (batch, position) true for the root and for words
    vectors: Any = None  # (batch, position, vector_dim) from a lexicon
    profile: Any = None  # (batch, profile_size) the word order
    feats: Any = None  # (batch, position, morphological feature)
    cues: Any = None  # (batch, position, cue) how the word behaves in its text
    spellings: Any = None  # (batch, position, spelling_dim) from the stage `spell`

    def present(self) -> dict[str, Any]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if value is not None}


class Settings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A record that is checked when it is read from JSON or from a config."""


class InputSettings(Settings, frozen=True):
    """
    A word's vector is projected to `word_dim` features if that is given. With `add`, it is added to the
    tag's embedding, not joined to it. The `sentence_` rates act on whole sentences.
    """

    tag_dim: int
    word_dim: int | None = None
    add: bool = False
    tag_dropout: float = 0.0
    word_dropout: float = 0.0
    vector_dropout: float = field(default=0.0, name="feature_dropout")
    feats_dropout: float = field(default=0.0, name="flag_dropout")
    sentence_tag_dropout: float = 0.0
    sentence_word_dropout: float = 0.0
    sentence_word_noise: float = 0.0
    sentence_feats_dropout: float = field(default=0.0, name="sentence_flag_dropout")
    sentence_cue_dropout: float = 0.0
    # Of the sentences that lose their tags, the share that keep some, as a word list would give them.
    partly_tagged: float = 0.0


class SpellingSettings(Settings, frozen=True):
    """Embeddings of `count` character n-grams. Training drops single n-grams, and all those of a word."""

    count: int
    dim: int
    ngram_dropout: float = 0.3
    word_dropout: float = 0.15


class SelfAttentionSettings(Settings, frozen=True, tag="self_attention"):
    """The parameters of `SelfAttentionEncoder`."""

    input_dim: int
    layers: int
    heads: int
    head_dim: int
    feedforward_dim: int
    positions: Literal["undirected", "signed", "absolute", "none"] = "undirected"
    clip: int = 10
    position_dim: int = 50
    root_first: bool = False
    attention_dropout: float = 0.0
    relu_dropout: float = 0.0
    residual_dropout: float = 0.0


class BilstmSettings(Settings, frozen=True, tag="bilstm"):
    """The parameters of `BilstmEncoder`."""

    input_size: int
    hidden_size: int
    num_layers: int
    dropout: float = 0.0


class BiaffineSettings(Settings, frozen=True, tag="biaffine"):
    """The parameters of `BiaffineScorer`."""

    arc_dim: int
    label_dim: int
    dropout: float


class DirectedSettings(Settings, frozen=True, tag="directed"):
    """The parameters of `DirectedScorer`."""

    arc_dim: int
    label_dim: int
    clip: int = 10


EncoderSettings = SelfAttentionSettings | BilstmSettings
ScorerSettings = BiaffineSettings | DirectedSettings


class Architecture(Settings, frozen=True):
    """Enough to build a graph parser's network again in torch, and so to train it further."""

    inputs: InputSettings
    encoder: EncoderSettings
    decoder: ScorerSettings
    dropout: float = 0.0
    spelling: SpellingSettings | None = None
