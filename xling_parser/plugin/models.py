"""The parsers as AllenNLP models. They wire parts together; `nn` and `runtime` do the work."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder

from xling_parser.compute import Compute
from xling_parser.lexicon.backbone import Backbone
from xling_parser.lexicon.base import Lexicon, create_lexicon
from xling_parser.nn.graph import BiaffineScorer, DirectedScorer, GraphScorer
from xling_parser.nn.inputs import WordInputs
from xling_parser.nn.network import Network
from xling_parser.nn.stack_pointer import StackPointer
from xling_parser.plugin.encoders import Bilstm, SelfAttention
from xling_parser.plugin.examples import ExampleMaker
from xling_parser.plugin.fields import DEPREL_NAMESPACE, Excerpt, consecutive_runs
from xling_parser.plugin.metric import AttachmentScores
from xling_parser.plugin.swaps import WordSwapper
from xling_parser.plugin.tracing import trace_stages
from xling_parser.plugin.tuning import TunedBackbone
from xling_parser.runtime.annotate import read_words, require_tags, write_prediction
from xling_parser.runtime.engine import Decoding, Engine
from xling_parser.runtime.model import Model as ExportedModel
from xling_parser.runtime.model import stage_runner
from xling_parser.runtime.settings import ModelSettings
from xling_parser.runtime.words import Words
from xling_parser.treebank.block import Block
from xling_parser.trees.beam import RunStage
from xling_parser.word_order.profile import PROFILE_SIZE

# Stored with the weights. Raise it, and migrate, when their names or meaning change.
ARCHIVE_VERSION = 1


class DependencyParser(Model):
    """
    What the graph and stack-pointer parsers share. `docs/configs.md` describes each parameter.

    `inputs` goes to `WordInputs`, `lexicon` to `create_lexicon` and `examples` to `ExampleMaker`.
    """

    default_predictor = "xling_conllu"

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Seq2SeqEncoder,
        decoder: dict[str, Any],
        inputs: dict[str, Any],
        lexicon: dict[str, Any] | None = None,
        examples: dict[str, Any] | None = None,
        dropout: float = 0.0,
        reads_profile: bool = False,
        tags_words: bool = False,
        features: list[str] | None = None,
        fine_tune: bool = False,
        update_rank: int = 0,
        reordered_text: float = 0.0,
        word_swaps: float = 0.0,
        fallback: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        labels = [label for _, label in sorted(vocab.get_index_to_token_vocabulary(DEPREL_NAMESPACE).items())]
        if not labels:
            raise ConfigurationError("the training data has no labelled arcs")
        self.lexicon = create_lexicon(lexicon, Compute(torch.get_num_threads())) if lexicon else None
        self.tuned = None
        if fine_tune or update_rank:
            if not isinstance(self.lexicon, Backbone):
                raise ConfigurationError("fine_tune and update_rank need a lexicon of the type backbone")
            self.tuned = TunedBackbone(self.lexicon, 0 if fine_tune else update_rank, reordered_text)
        self._swap_words = WordSwapper(self.lexicon, word_swaps) if word_swaps else None
        features = features or []
        word_inputs = WordInputs(
            self.lexicon.dim if self.lexicon else 0, PROFILE_SIZE * reads_profile, len(features), **inputs
        )
        if word_inputs.output_dim != encoder.get_input_dim():
            raise ConfigurationError(
                f"the inputs have {word_inputs.output_dim} features, "
                f"but the encoder takes {encoder.get_input_dim()}"
            )
        dim = encoder.get_output_dim()
        scorer, decoding = self._build_decoder(dim, len(labels), dict(decoder))
        self.network = Network(
            word_inputs, encoder, scorer, encoded_dim=dim, dropout=dropout, tags_words=tags_words
        )
        doubts_words = bool(lexicon and tags_words and (fallback or word_inputs.sentence_word_dropout))
        self.settings = ModelSettings(
            labels,
            lexicon,
            reads_profile,
            tags_words,
            doubts_words,
            has_fallback=bool(fallback),
            features=features,
            has_updates=bool(self.tuned and self.tuned.updated),
            **decoding,
        )
        self.fallback = fallback
        self._fallback_engine = _fallback_engine(fallback, self.settings) if fallback else None
        self.register_buffer("archive_version", torch.tensor(ARCHIVE_VERSION))
        self._make_examples = ExampleMaker(labels, features, **(examples or {}))
        self._scores = AttachmentScores()
        self._training_vectors: dict[Block, np.ndarray] = {}
        self._latest: tuple[Block, Words] | None = None
        # Tracing freezes Python's branches, so it is kept to the encoders whose code is known.
        self._is_traceable = type(encoder) in (SelfAttention, Bilstm)
        self._has_trained = False
        self._traced: RunStage | None = None
        self._updated_backbone: Lexicon | None = None

    def _build_decoder(
        self, input_dim: int, label_count: int, options: dict[str, Any]
    ) -> tuple[GraphScorer | StackPointer, dict[str, Any]]:
        """The decoder, and those of `options` that belong to `ModelSettings`."""
        raise NotImplementedError

    def forward(self, sentences: list[Excerpt]) -> dict[str, Any]:
        """In training, the loss. Otherwise each sentence as parsed CoNLL-U, scored against its gold tree."""
        if self.training:
            self._latest, self._has_trained = None, True
            return {"loss": self._loss(sentences)}
        parsed = self.parse(sentences)
        for gold, predicted in parsed:
            self._scores(gold, predicted)
        return {"conllu": [sentence.conllu for _, predicted in parsed for sentence in predicted]}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._scores.get_metric(reset, self.archive_version.device)

    def parse(self, excerpts: Sequence[Excerpt], *, recurring: bool = False) -> list[tuple[Block, Block]]:
        """
        Runs of the sentences, each as it was given and as parsed. Their annotation is not read.

        The word vectors of `recurring` text are cached on disk, for other models to use.
        """
        device, parsed = self.archive_version.device.type, []
        engine = Engine(self.settings, self._stages(), self._fallback_engine, device)
        for block, start, stop in consecutive_runs(excerpts):
            if self._latest is None or self._latest[0] is not block:
                require_tags(engine, block)
                self._latest = block, read_words(engine, block, self._vectors(block, recurring), "auto")
            part, words = block.part(start, stop), self._latest[1].part(start, stop)
            parsed.append((part, write_prediction(part, words.upos, engine.predict(words), Decoding())))
        return parsed

    @property
    def _prefers_onnx(self) -> bool:
        """On a CPU, ONNX Runtime is faster than torch. Weights in training are not worth converting."""
        return not self._has_trained and not self.archive_version.is_cuda

    def _stages(self) -> RunStage:
        if not (self._is_traceable and self._prefers_onnx):
            return self.network.run
        if self._traced is None:
            graphs = trace_stages(self.network, self.settings)
            self._traced = stage_runner(graphs, Compute(torch.get_num_threads()))
        return self._traced

    def _load_from_state_dict(self, weights: dict[str, Any], prefix: str, *rest: Any) -> None:
        if (version := int(weights.get(prefix + "archive_version", 0))) > ARCHIVE_VERSION:
            cause = f"the archive has version {version}, but this program reads {ARCHIVE_VERSION}"
            raise ConfigurationError(f"{cause}; upgrade xling_parser")
        self._latest = self._traced = self._updated_backbone = None
        super()._load_from_state_dict(weights, prefix, *rest)

    def _vectors(self, block: Block, recurring: bool = False) -> np.ndarray | None:
        lexicon = self.lexicon
        if self.tuned:
            if not (self.settings.has_updates and self._prefers_onnx):
                return self.tuned.vectors(block)
            if self._updated_backbone is None:
                updated = {
                    **(self.settings.lexicon or {}),
                    "updates": self.tuned.serialize_updates(half=False),
                }
                self._updated_backbone = create_lexicon(updated, self.tuned.backbone.compute)
            lexicon = self._updated_backbone
        if lexicon is None:
            return None
        # Dev files come round again each epoch; what a loaded model parses does not.
        if not self._has_trained:
            return lexicon.reusable_vectors(block) if recurring else lexicon.vectors(block)
        if block not in self._training_vectors:
            self._training_vectors[block] = lexicon.reusable_vectors(block)
        return self._training_vectors[block]

    def _loss(self, excerpts: list[Excerpt]) -> torch.Tensor:
        examples = self._make_examples(excerpts)
        *gold, sources, leanings, flags = (
            torch.as_tensor(array, device=self.archive_version.device) for array in examples
        )
        extras = [leanings] * self.settings.reads_profile + [flags] * bool(self.settings.features)
        if self.tuned:
            extras.insert(0, self.tuned(excerpts, examples))
        elif self.lexicon:
            vectors = self._frozen_vectors(excerpts).to(sources.device)
            extras.insert(0, torch.nn.functional.embedding(sources, vectors).float())
        return self.network.loss(*gold, *extras)

    def _frozen_vectors(self, excerpts: list[Excerpt]) -> torch.Tensor:
        rows = [np.asarray(self._vectors(excerpt.block))[excerpt.words] for excerpt in excerpts]
        if self._swap_words:
            rows = list(map(self._swap_words, excerpts, rows))
        return torch.from_numpy(np.concatenate(rows))


def _fallback_engine(name: str, own: ModelSettings) -> Engine:
    engine = ExportedModel(name, Compute(1)).engine
    other = engine.settings
    if not own.doubts_words or own.beam_size:
        raise ConfigurationError("a fallback needs a graph model with a lexicon and tags_words")
    if other.lexicon or other.beam_size or other.reads_profile != own.reads_profile:
        raise ConfigurationError(
            f"the fallback {name} must be a graph model with no lexicon and the same reads_profile"
        )
    if own.features and other.features and own.features != other.features:
        raise ConfigurationError(f"the fallback {name} must read the same features, or none")
    return engine


@Model.register("xling_graph")
class GraphParser(DependencyParser):
    """Scores every arc and takes the best tree. `decoder.type` is `biaffine` or `directed`."""

    def _build_decoder(
        self, input_dim: int, label_count: int, options: dict[str, Any]
    ) -> tuple[GraphScorer, dict[str, Any]]:
        scorers: dict[str, Any] = {"biaffine": BiaffineScorer, "directed": DirectedScorer}
        kind = options.pop("type", "biaffine")
        if kind not in scorers:
            raise ConfigurationError(f"the decoder type is {kind!r}; expected one of {', '.join(scorers)}")
        temperatures = {name: options.pop(name, 1.0) for name in ("head_temperature", "label_temperature")}
        return scorers[kind](input_dim, label_count, **options), temperatures


@Model.register("xling_stack")
class StackParser(DependencyParser):
    """Builds the tree from the root down, with a beam of `decoder.beam_size`."""

    def _build_decoder(
        self, input_dim: int, label_count: int, options: dict[str, Any]
    ) -> tuple[StackPointer, dict[str, Any]]:
        beam_size = options.pop("beam_size", 5)
        return StackPointer(input_dim, label_count, **options), {"beam_size": beam_size}
