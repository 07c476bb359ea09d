"""The decoders, as registered parts of a model."""

from typing import Any

from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import nn

from xling_parser.nn.settings import BiaffineSettings, DirectedSettings, ScorerSettings
from xling_parser.nn.stack_pointer import StackPointer
from xling_parser.plugin.settings import checked
from xling_parser.runtime.description import Calibration
from xling_parser.training.networks import build_scorer


class Decoder:
    """Builds the part of a network above the encoder."""

    calibration: Calibration = Calibration()
    beam_size: int | None = None
    # With them, the decoder can be built again without AllenNLP.
    settings: ScorerSettings | None = None

    def build(self, input_dim: int, label_count: int) -> nn.Module:
        raise NotImplementedError


class GraphDecoder(Decoder, Registrable):
    """Its `build` gives a `GraphScorer`."""

    default_implementation = "biaffine"


class _OwnGraphDecoder(GraphDecoder):
    """Takes the parameters of `settings_type`, and those of `Calibration`."""

    settings_type: type[ScorerSettings]
    settings: ScorerSettings

    def __init__(self, **parameters: Any) -> None:
        calibration = {name: parameters.pop(name, None) for name in Calibration.__struct_fields__}
        self.calibration = checked(calibration, Calibration)
        self.settings = checked(parameters, self.settings_type)

    def build(self, input_dim: int, label_count: int) -> nn.Module:
        return build_scorer(self.settings, input_dim, label_count)


@GraphDecoder.register("biaffine")
class BiaffineDecoder(_OwnGraphDecoder):
    settings_type = BiaffineSettings


@GraphDecoder.register("directed")
class DirectedDecoder(_OwnGraphDecoder):
    settings_type = DirectedSettings


class StackDecoder(Decoder, Registrable):
    """Its `build` gives a module with the stages of `StackPointer`."""

    default_implementation = "stack_pointer"


@StackDecoder.register("stack_pointer")
class StackPointerDecoder(StackDecoder):
    """Takes the parameters of `StackPointer`."""

    def __init__(self, beam_size: int = 5, **parameters: Any) -> None:
        if beam_size < 1:
            raise ConfigurationError(f"the decoder's beam_size is {beam_size}; expected 1 or more")
        self.beam_size, self._parameters = beam_size, parameters

    def build(self, input_dim: int, label_count: int) -> nn.Module:
        return StackPointer(input_dim, label_count, **self._parameters)
