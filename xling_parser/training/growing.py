"""A trained model made ready to learn a new language: with that language's n-grams and labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from msgspec import structs

from xling_parser.lexicon.ngrams import NgramIndex
from xling_parser.nn.graph import DirectedScorer
from xling_parser.nn.network import Network
from xling_parser.nn.settings import SpellingSettings
from xling_parser.runtime.description import Description
from xling_parser.runtime.stored import NGRAM_KEYS, StoredModel
from xling_parser.training.networks import build_network, load_network
from xling_parser.treebank.errors import UsageError

# These keep an adapted model under about 12 MB.
MOST_NGRAMS, _SPELLING_DIM = 40_000, 80


class Grown(NamedTuple):
    description: Description
    network: Network
    ngrams: NgramIndex


def grow(base: StoredModel, ngram_keys: np.ndarray, labels: Iterable[str]) -> Grown:
    """A network that parses as `base` does, and has room for the n-grams and labels that `base` lacks."""
    old, architecture = load_network(base), base.description.architecture
    assert architecture is not None
    old_keys = base.weights.get(NGRAM_KEYS, np.zeros(0, np.int64))
    keys = np.concatenate([old_keys, np.setdiff1d(ngram_keys, old_keys)])
    deprels = list(dict.fromkeys([*base.description.deprels, *labels]))
    if len(deprels) > len(base.description.deprels) and not isinstance(old.decoder, DirectedScorer):
        raise UsageError(f"this model's decoder cannot take new labels, such as {deprels[-1]!r}")
    spelling = structs.replace(architecture.spelling or SpellingSettings(0, _SPELLING_DIM), count=len(keys))
    description = structs.replace(
        base.description,
        deprels=deprels,
        # It will know the language better than a fallback does.
        doubts_words=False,
        architecture=structs.replace(architecture, spelling=spelling),
    )
    network = build_network(description)
    with torch.no_grad():
        grown = network.state_dict()
        for name, weight in old.state_dict().items():
            # Tables and labels grow by rows, at the end.
            grown[name][: len(weight)] = weight
    return Grown(description, network, NgramIndex(keys))
