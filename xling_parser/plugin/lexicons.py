"""The sources of word vectors, as registered parts of a model."""

from typing import Any

from allennlp.common import Registrable

from xling_parser.lexicon.base import AlignedSettings, BackboneSettings, LexiconSettings, SubwordSettings
from xling_parser.plugin.settings import checked


class LexiconPart(Registrable):
    """Takes the parameters of `settings_type`, which an exported model keeps."""

    settings_type: type[LexiconSettings]

    def __init__(self, **parameters: Any) -> None:
        self.settings: LexiconSettings = checked(parameters, self.settings_type)


@LexiconPart.register("aligned")
class AlignedPart(LexiconPart):
    settings_type = AlignedSettings


@LexiconPart.register("subword")
class SubwordPart(LexiconPart):
    settings_type = SubwordSettings


@LexiconPart.register("backbone")
class BackbonePart(LexiconPart):
    settings_type = BackboneSettings
