"""What there is to know about a model, apart from its weights."""

from typing import Annotated

from msgspec import Meta

from xling_parser.lexicon.base import LexiconSettings
from xling_parser.nn.settings import Architecture, Settings

Positive = Annotated[float, Meta(gt=0)]


class Calibration(Settings, frozen=True):
    """Scores are divided by a temperature before they become probabilities."""

    head_temperature: Positive = 1.0
    label_temperature: Positive = 1.0
    # Where the model tags words itself, both are multiplied by exp(unfamiliar * (1 - familiarity) ** 2).
    unfamiliar: float = 0.0


class Description(Settings, frozen=True):
    # The network's labels: main relations, without `root`.
    deprels: list[str]
    lexicon: LexiconSettings | None = None
    # The morphological features that the network reads, as `FeatureFlags` takes them.
    features: list[str] = []
    reads_profile: bool = False
    reads_cues: bool = False
    tags_words: bool = False
    # Whether the network encodes a sentence again with the tags that it has predicted.
    rereads_tags: bool = True
    # Whether it can also parse from tags without words, by itself or through a fallback model.
    doubts_words: bool = False
    # For a stack-pointer decoder; a graph decoder has none.
    beam_size: Annotated[int, Meta(ge=1)] | None = None
    calibration: Calibration = Calibration()
    # The rules of UD that decoding keeps, as `validity.rules` names them.
    rules: list[str] = []
    # Whether text is split, and further columns filled, by what was learnt from the source languages.
    uses_source_languages: bool = False
    # None for a network that only AllenNLP can build, which runs but cannot be adapted.
    architecture: Architecture | None = None

    @property
    def reads_spelling(self) -> bool:
        return self.architecture is not None and self.architecture.spelling is not None
