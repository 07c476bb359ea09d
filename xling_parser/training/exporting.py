"""From a network in torch to a model that parses without torch."""

from collections.abc import Mapping

import numpy as np

from xling_parser.compute import Compute
from xling_parser.nn.network import Network
from xling_parser.runtime.description import Description
from xling_parser.runtime.model import stage_runner
from xling_parser.runtime.stored import NGRAM_KEYS, UPDATES_PREFIX, StoredModel
from xling_parser.training.networks import named_weights
from xling_parser.training.tracing import check_stages, trace_stages


def export_network(
    network: Network,
    description: Description,
    *,
    updates: Mapping[str, np.ndarray],
    ngram_keys: np.ndarray | None = None,
    original: Network | None = None,
) -> StoredModel:
    """The export is checked against `network`, or the `original` of which that is a traceable copy."""
    graphs, weights = trace_stages(network, description), named_weights(network)
    check_stages((original or network).eval(), description, stage_runner(graphs, weights, Compute(1)))
    weights |= {UPDATES_PREFIX + name: update for name, update in updates.items()}
    if ngram_keys is not None:
        weights[NGRAM_KEYS] = ngram_keys
    return StoredModel(description, weights, graphs)
