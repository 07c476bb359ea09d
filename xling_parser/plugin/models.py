"""The parsers that learn from scratch, wired together from registered parts."""

from typing import TYPE_CHECKING, Any, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder

from xling_parser.compute import Compute
from xling_parser.lexicon.backbone import Backbone
from xling_parser.lexicon.base import Lexicon
from xling_parser.lexicon.kinds import create_lexicon
from xling_parser.nn.inputs import WordInputs
from xling_parser.nn.network import Network
from xling_parser.nn.settings import Architecture
from xling_parser.plugin.base import DependencyParser
from xling_parser.plugin.decoders import Decoder, GraphDecoder, StackDecoder
from xling_parser.plugin.encoders import Bilstm, SelfAttention
from xling_parser.plugin.fields import labels_of
from xling_parser.plugin.held import HeldModel
from xling_parser.plugin.lexicons import LexiconPart
from xling_parser.plugin.settings import Recipe, checked
from xling_parser.runtime.description import Description
from xling_parser.training.examples import ExampleMaker
from xling_parser.training.learner import FrozenVectors, Learner
from xling_parser.training.networks import build_tagger, input_sizes
from xling_parser.training.swaps import WordSwapper
from xling_parser.validity.rules import ALL_RULES

if TYPE_CHECKING:
    from xling_parser.training.backbone import TunedBackbone


class NewParser(DependencyParser):
    """Further parameters are those of `Recipe`, and of AllenNLP's `Model`."""

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Seq2SeqEncoder,
        decoder: Decoder,
        # AllenNLP cannot build a part that is annotated with `|`.
        lexicon: Optional[LexiconPart] = None,  # noqa: UP045
        **kwargs: Any,
    ) -> None:
        of_allennlp = {
            name: kwargs.pop(name, None) for name in ("regularizer", "serialization_dir", "ddp_accelerator")
        }
        super().__init__(vocab, **of_allennlp)
        self.recipe = recipe = checked(kwargs, Recipe)
        self.description = _describe(labels_of(vocab), recipe, encoder, decoder, lexicon)
        self.network = _assemble(self.description, recipe, encoder, decoder)
        self.fallback = HeldModel(recipe.fallback) if recipe.fallback else None
        self.tuned = self._tuned_backbone() if recipe.fine_tune or recipe.update_rank else None
        self.updates_from = HeldModel(recipe.updates_from) if recipe.updates_from and not self.tuned else None

    def _tuned_backbone(self) -> "TunedBackbone":
        from xling_parser.training.backbone import TunedBackbone

        settings, recipe = self.description.lexicon, self.recipe
        backbone = settings and create_lexicon(settings, Compute(torch.get_num_threads()))
        if not isinstance(backbone, Backbone):
            raise ConfigurationError("fine_tune and update_rank need a lexicon of the type backbone")
        return TunedBackbone(backbone, 0 if recipe.fine_tune else recipe.update_rank, recipe.reordered_text)

    def backbone_updates(self) -> dict[str, np.ndarray]:
        if self.tuned:
            return self.tuned.updates()
        return self.updates_from.stored.updates if self.updates_from else {}

    def open_lexicon(self) -> Lexicon | None:
        # Converting a backbone for ONNX Runtime pays only on a CPU, and once its weights have settled.
        if self.tuned and (self.recipe.fine_tune or self.network.device.type != "cpu" or self._learner):
            return self.tuned.as_lexicon()
        return super().open_lexicon()

    def create_learner(self) -> Learner:
        recipe = self.recipe
        if self.fallback:
            _check_fallback(self.description, self.fallback)
        lexicon = self.open_lexicon()
        swapper = WordSwapper(lexicon, recipe.word_swaps) if recipe.word_swaps else None
        frozen = FrozenVectors(lexicon.reusable_vectors, swapper) if lexicon else None
        examples = ExampleMaker(self.description, recipe.examples, np.random.randint(2**31))
        return Learner(self.network, examples, self.tuned or frozen, recipe.bfloat16)


def _describe(
    labels: list[str], recipe: Recipe, encoder: Seq2SeqEncoder, decoder: Decoder, lexicon: LexiconPart | None
) -> Description:
    architecture = None
    if decoder.settings and type(encoder) in (SelfAttention, Bilstm):
        architecture = Architecture(recipe.inputs, encoder.settings, decoder.settings, recipe.dropout)
    can_do_without_words = bool(recipe.fallback or recipe.inputs.sentence_word_dropout)
    return Description(
        labels,
        lexicon and lexicon.settings,
        features=recipe.features,
        reads_profile=recipe.reads_profile,
        reads_cues=recipe.reads_cues,
        tags_words=recipe.tags_words,
        rereads_tags=recipe.rereads_tags or decoder.beam_size is not None,
        doubts_words=lexicon is not None and recipe.tags_words and can_do_without_words,
        beam_size=decoder.beam_size,
        calibration=decoder.calibration,
        rules=sorted(rule.value for rule in ALL_RULES) if recipe.valid_trees else [],
        uses_source_languages=recipe.uses_source_languages,
        architecture=architecture,
    )


def _assemble(description: Description, recipe: Recipe, encoder: Seq2SeqEncoder, decoder: Decoder) -> Network:
    inputs, dim = WordInputs(input_sizes(description), recipe.inputs), encoder.get_output_dim()
    if inputs.output_dim != encoder.get_input_dim():
        raise ConfigurationError(
            f"the inputs have {inputs.output_dim} features, but the encoder takes {encoder.get_input_dim()}"
        )
    scorer: Any = decoder.build(dim, len(description.deprels))
    return Network(inputs, encoder, scorer, tagger=build_tagger(description, dim), dropout=recipe.dropout)


def _check_fallback(own: Description, fallback: HeldModel) -> None:
    if not own.doubts_words or own.beam_size:
        raise ConfigurationError("a fallback needs a graph model with a lexicon and tags_words")
    other = fallback.stored.description
    if (
        other.lexicon
        or other.reads_spelling
        or other.reads_cues
        or other.beam_size
        or other.reads_profile != own.reads_profile
    ):
        raise ConfigurationError(
            f"the fallback {fallback.name} must be a graph model with no lexicon and the same reads_profile"
        )


@Model.register("xling_graph")
class GraphParser(NewParser):
    """Scores every arc and takes the best tree."""

    def __init__(self, decoder: GraphDecoder, **kwargs: Any) -> None:
        super().__init__(decoder=decoder, **kwargs)


@Model.register("xling_stack")
class StackParser(NewParser):
    """Builds the tree from the root down, with a beam."""

    def __init__(self, decoder: StackDecoder, **kwargs: Any) -> None:
        super().__init__(decoder=decoder, **kwargs)
