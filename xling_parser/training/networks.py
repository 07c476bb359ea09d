"""Building a model's network in torch, from its description and its named weights."""

import numpy as np
import torch
from msgspec.structs import asdict
from torch import nn

from xling_parser.lexicon.cues import CUE_COUNT
from xling_parser.nn.attention import SelfAttentionEncoder
from xling_parser.nn.graph import BiaffineScorer, DirectedScorer, GraphScorer
from xling_parser.nn.inputs import InputSizes, WordInputs
from xling_parser.nn.network import TAG_COUNT, Network
from xling_parser.nn.recurrent import BilstmEncoder
from xling_parser.nn.settings import BiaffineSettings, BilstmSettings, ScorerSettings
from xling_parser.nn.spelling import Spelling
from xling_parser.runtime.description import Description
from xling_parser.runtime.stored import StoredModel, widened
from xling_parser.treebank.errors import UsageError
from xling_parser.word_order.profile import PROFILE_SIZE


def input_sizes(description: Description) -> InputSizes:
    spelling = description.architecture and description.architecture.spelling
    return InputSizes(
        vectors=description.lexicon.dim if description.lexicon else 0,
        profile=PROFILE_SIZE if description.reads_profile else 0,
        feats=len(description.features),
        cues=CUE_COUNT if description.reads_cues else 0,
        spellings=spelling.dim if spelling else 0,
    )


def build_scorer(settings: ScorerSettings, input_dim: int, label_count: int) -> GraphScorer:
    kind = BiaffineScorer if isinstance(settings, BiaffineSettings) else DirectedScorer
    return kind(input_dim, label_count, **asdict(settings))


def build_tagger(description: Description, input_dim: int) -> nn.Linear | None:
    return nn.Linear(input_dim, TAG_COUNT) if description.tags_words else None


def build_network(description: Description) -> Network:
    """With random weights."""
    architecture = description.architecture
    if architecture is None:
        raise UsageError(
            "this model cannot learn further: that needs a graph decoder, one of this package's encoders, "
            "and an export by release 0.4 or later"
        )
    kind = BilstmEncoder if isinstance(architecture.encoder, BilstmSettings) else SelfAttentionEncoder
    encoder = kind(**asdict(architecture.encoder))
    return Network(
        WordInputs(input_sizes(description), architecture.inputs),
        encoder,
        build_scorer(architecture.decoder, encoder.output_dim, len(description.deprels)),
        tagger=build_tagger(description, encoder.output_dim),
        spelling=Spelling(architecture.spelling) if architecture.spelling else None,
        dropout=architecture.dropout,
    )


def load_network(stored: StoredModel) -> Network:
    network = build_network(stored.description)
    network.load_state_dict(
        {name: torch.tensor(widened(stored.weights[name])) for name in network.state_dict()}
    )
    return network.eval()


def named_weights(network: nn.Module) -> dict[str, np.ndarray]:
    """A copy of the weights as they are now."""
    return {name: weight.cpu().numpy().copy() for name, weight in network.state_dict().items()}
