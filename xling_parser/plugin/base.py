"""What the plugin's models share: the calls that AllenNLP makes, passed on to `training` and `runtime`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon
from xling_parser.lexicon.kinds import create_lexicon
from xling_parser.lexicon.ngrams import NgramIndex
from xling_parser.nn.network import Network
from xling_parser.plugin.archives import ARCHIVE_VERSION, migrate_weights
from xling_parser.plugin.held import HeldModel
from xling_parser.plugin.metric import AttachmentScores
from xling_parser.plugin.parsing import ExcerptParser
from xling_parser.runtime import model as runtime
from xling_parser.runtime.description import Description
from xling_parser.training.examples import Excerpt
from xling_parser.training.learner import Learner
from xling_parser.training.networks import named_weights
from xling_parser.training.tracing import trace_stages
from xling_parser.treebank.block import Block
from xling_parser.trees.beam import RunStage


class DependencyParser(Model):
    """A subclass sets `description` and `network`, and says how they learn."""

    default_predictor = "xling_conllu"
    description: Description
    network: Network

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.register_buffer("archive_version", torch.tensor(ARCHIVE_VERSION))
        self.fallback: HeldModel | None = None
        self.ngrams: NgramIndex | None = None
        self._scores = AttachmentScores()
        self._learner: Learner | None = None
        # They hold no weights, so they are traced once.
        self._graphs: dict[str, bytes] = {}
        # For the weights as they are now; training or loading drops it.
        self._parser: ExcerptParser | None = None

    def create_learner(self) -> Learner:
        raise NotImplementedError

    def backbone_updates(self) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def open_lexicon(self) -> Lexicon | None:
        """The lexicon that parsing reads, with the weights as they are now."""
        if (settings := self.description.lexicon) is None:
            return None
        return create_lexicon(settings, Compute(torch.get_num_threads()), self.backbone_updates())

    def forward(self, sentences: list[Excerpt]) -> dict[str, Any]:
        """In training, the loss. Otherwise each sentence as parsed CoNLL-U, scored against its gold tree."""
        if self.training:
            self._learner, self._parser = self._learner or self.create_learner(), None
            return {"loss": self._learner.loss(sentences)}
        # Dev files come round again in each epoch.
        parsed = self.parse(sentences, recurring=self._learner is not None)
        for gold, predicted in parsed:
            self._scores(gold, predicted)
        return {"conllu": [sentence.conllu for _, predicted in parsed for sentence in predicted]}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._scores.get_metric(reset, self.network.device)

    def parse(self, excerpts: Sequence[Excerpt], *, recurring: bool = False) -> list[tuple[Block, Block]]:
        """
        Runs of the sentences, each as it was given and as parsed. Their annotation is not read.

        The word vectors of `recurring` text are cached on disk, for other epochs and models to use.
        """
        if self._parser is None:
            model = runtime.Model(
                self.description,
                self._stages(),
                self.open_lexicon(),
                fallback=runtime.start_model(self.fallback.stored, Compute(1)) if self.fallback else None,
                ngrams=self.ngrams,
                device=self.network.device.type,
            )
            self._parser = ExcerptParser(model)
        return list(self._parser.parse(excerpts, recurring=recurring))

    def _stages(self) -> RunStage:
        """On a CPU, ONNX Runtime is faster than torch. Only our own encoders are sure to trace rightly."""
        if self.network.device.type != "cpu" or not type(self.network.encoder).__module__.startswith(
            "xling_parser."
        ):
            return self.network.run
        self._graphs = self._graphs or trace_stages(self.network, self.description)
        return runtime.stage_runner(
            self._graphs, named_weights(self.network), Compute(torch.get_num_threads())
        )

    def _load_from_state_dict(self, weights: dict[str, Any], prefix: str, *rest: Any) -> None:
        migrate_weights(weights, prefix, self.fallback)
        self._parser = None
        super()._load_from_state_dict(weights, prefix, *rest)
