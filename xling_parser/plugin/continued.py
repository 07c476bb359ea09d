"""A parser that goes on from a shipped or exported model, as `xling adapt` does."""

from typing import Any

import numpy as np
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model

from xling_parser.lexicon.ngrams import commonest_keys
from xling_parser.plugin.base import DependencyParser
from xling_parser.plugin.fields import FORM_NAMESPACE, labels_of, tokens_of
from xling_parser.plugin.held import HeldModel
from xling_parser.training.adapting import plan
from xling_parser.training.examples import ExampleMaker
from xling_parser.training.growing import MOST_NGRAMS, grow
from xling_parser.training.learner import FrozenVectors, Learner


@Model.register("xling_continued")
class ContinuedParser(DependencyParser):
    """`start` is a shipped model's name or a folder. The reader needs `counts_forms`."""

    def __init__(self, vocab: Vocabulary, start: str, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.start = HeldModel(start)
        self._grow()

    def _grow(self) -> None:
        if not (forms := tokens_of(self.vocab, FORM_NAMESPACE)):
            raise ConfigurationError("xling_continued needs a dataset reader with counts_forms")
        base = self.start.stored
        # The vocabulary keeps no counts, but has the commonest words first.
        keys = commonest_keys(forms, 1 / np.arange(1, len(forms) + 1), MOST_NGRAMS)
        deprels = list(dict.fromkeys([*base.description.deprels, *labels_of(self.vocab)]))
        self.description, self.network, self.ngrams = grow(base, keys, deprels)
        self._graphs = {}

    def backbone_updates(self) -> dict[str, np.ndarray]:
        return self.start.stored.updates

    def create_learner(self) -> Learner:
        plan.regularize(self.network)
        lexicon, seed = self.open_lexicon(), np.random.randint(2**31)
        examples = ExampleMaker(self.description, plan.EXAMPLES, seed, ngrams=self.ngrams)
        return Learner(self.network, examples, FrozenVectors(lexicon.reusable_vectors) if lexicon else None)

    def _load_from_state_dict(self, weights: dict[str, Any], prefix: str, *rest: Any) -> None:
        # The name may stand for another network than when the archive was made.
        named = self.start.stored.description
        self.start.set_extra_state(weights[prefix + "start._extra_state"])
        if self.start.stored.description != named:
            self._grow()
        super()._load_from_state_dict(weights, prefix, *rest)
