"""A trained model made ready to learn a new language: with that language's n-grams and labels."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from xling_parser.lexicon.ngrams import NgramIndex
from xling_parser.nn.graph import DirectedScorer
from xling_parser.nn.network import Network
from xling_parser.nn.settings import SpellingSettings
from xling_parser.runtime.description import Calibration, Description
from xling_parser.runtime.stored import NGRAM_KEYS, StoredModel
from xling_parser.training.networks import build_network, load_network
from xling_parser.treebank.errors import UsageError

# These keep an adapted model under about 12 MB.
MOST_NGRAMS, _SPELLING_DIM = 40_000, 80
# Typical of models that have learnt from few sentences, and are too sure of themselves.
USUAL_TEMPERATURE = 1.5


class Grown(NamedTuple):
    description: Description
    network: Network
    ngrams: NgramIndex


def grow(base: StoredModel, ngram_keys: np.ndarray, deprels: list[str]) -> Grown:
    """A network that parses as `base` does, and has these labels, and room for these n-grams too."""
    old, architecture = load_network(base), base.description.architecture
    assert architecture is not None
    old_keys = base.weights.get(NGRAM_KEYS, np.zeros(0, np.int64))
    keys = np.concatenate([old_keys, np.setdiff1d(ngram_keys, old_keys)])
    if deprels != base.description.deprels and not isinstance(old.decoder, DirectedScorer):
        raise UsageError("this model's decoder cannot take other labels than it was trained on")
    spelling = structs.replace(architecture.spelling or SpellingSettings(0, _SPELLING_DIM), count=len(keys))
    description = structs.replace(
        base.description,
        deprels=deprels,
        # It will know the language better than a fallback does.
        doubts_words=False,
        rereads_tags=False,
        calibration=Calibration(USUAL_TEMPERATURE, USUAL_TEMPERATURE),
        architecture=structs.replace(architecture, spelling=spelling),
    )
    network = build_network(description)
    shared = [label for label in deprels if label in base.description.deprels]
    new_rows, old_rows = (
        [labels.index(label) for label in shared] for labels in (deprels, base.description.deprels)
    )
    grown = network.state_dict()
    for name, weight in old.state_dict().items():
        if name.startswith("decoder.label_output"):
            grown[name][new_rows] = weight[old_rows]
        else:
            # The table of n-grams grows at its end.
            grown[name][: len(weight)] = weight
    return Grown(description, network, NgramIndex(keys))
