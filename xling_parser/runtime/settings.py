"""What parsing needs to know about a model, apart from its weights."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ModelSettings:
    """`deprels` are the network's labels, without `root`. `beam_size` is `None` for a graph decoder."""

    deprels: list[str]
    lexicon: dict[str, Any] | None
    reads_profile: bool
    tags_words: bool
    # Whether the network tags, and can also parse without its words, by itself or through a fallback.
    doubts_words: bool = False
    has_fallback: bool = False
    # The morphological features that the network reads, as `FeatureFlags` takes them.
    features: list[str] = field(default_factory=list)
    # Whether the model brings low-rank updates for its backbone.
    has_updates: bool = False
    beam_size: int | None = None
    # Scores are divided by these before they become probabilities.
    head_temperature: float = 1.0
    label_temperature: float = 1.0

    @property
    def stages(self) -> tuple[str, ...]:
        """The parts of the network that parsing calls."""
        decoding = ("arcs", "labels") if self.beam_size is None else ("prepare", "step", "label")
        return ("encode", *decoding, *(("tagger",) if self.tags_words else ()))
