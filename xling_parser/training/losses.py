"""The one loss that training, adapting and distilling share."""

import torch

from xling_parser.nn.graph import summed_cross_entropy
from xling_parser.nn.network import Network
from xling_parser.nn.settings import NetworkInputs
from xling_parser.training.examples import Targets


def parsing_loss(network: Network, inputs: NetworkInputs, targets: Targets) -> torch.Tensor:
    """The decoder's loss on heads and labels, plus any tagger's cross-entropy, for each word."""
    encoded = network.encode(inputs)
    loss = network.decoder.loss(encoded, inputs.mask, targets.heads, targets.labels)
    if network.tagger is None:
        return loss
    return (
        loss + summed_cross_entropy(network.tag(encoded, inputs.spellings), targets.tags) / inputs.mask.sum()
    )
