"""A config's parameters as typed records."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from xling_parser.nn.settings import InputSettings, Settings
from xling_parser.training.examples import ExampleSettings

Record = TypeVar("Record")


class Recipe(Settings, frozen=True):
    """A model's parameters besides its registered parts. `docs/configs.md` describes each."""

    inputs: InputSettings
    examples: ExampleSettings = ExampleSettings()
    dropout: float = 0.0
    # What the network reads and predicts.
    reads_profile: bool = False
    reads_cues: bool = False
    features: list[str] = []
    tags_words: bool = False
    rereads_tags: bool = True
    # How the lexicon learns, if at all.
    fine_tune: bool = False
    update_rank: int = 0
    updates_from: str | None = None
    reordered_text: float = 0.0
    word_swaps: float = 0.0
    bfloat16: bool = False
    # What parsing uses besides the network.
    fallback: str | None = None
    valid_trees: bool = False
    uses_source_languages: bool = False


def checked(parameters: Mapping[str, Any], kind: type[Record]) -> Record:
    """A parameter that is null gets its default."""
    plain = {
        name: value.as_dict(quiet=True) if isinstance(value, Params) else value
        for name, value in parameters.items()
        if value is not None
    }
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise ConfigurationError(f"in the config's {kind.__name__}: {error}") from None
