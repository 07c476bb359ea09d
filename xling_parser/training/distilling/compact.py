"""The compact network, and its training."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from xling_parser.lexicon.ngrams import NgramIndex, commonest_keys
from xling_parser.nn.settings import Architecture, BilstmSettings, DirectedSettings, InputSettings, SpellingSettings
from xling_parser.runtime.context import Context
from xling_parser.runtime.description import Description
from xling_parser.runtime.stored import StoredModel
from xling_parser.training.examples import ExampleMaker, ExampleSettings, excerpts_of
from xling_parser.training.exporting import export_network
from xling_parser.training.fitting import endless_batches, fit
from xling_parser.training.learner import Learner
from xling_parser.training.muon import Muon
from xling_parser.training.networks import build_network
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import Field

# At 16 bits these take 5.8 MB.
_NGRAMS, _WIDTH = 45_000, 64
H: dict = {}


def train_compact(
    teacher: Description, blocks: Sequence[Block], random: np.random.Generator, on_step: Callable[[float], object]
) -> StoredModel:
    """A network that reads spelling alone, and gives tags and trees from one encoding."""
    forms = Counter(form for block in blocks for form in block.column(Field.FORM).to_list())
    ngrams = NgramIndex(commonest_keys(list(forms), np.array(list(forms.values())), _NGRAMS))
    architecture = Architecture(
        InputSettings(_WIDTH, sentence_tag_dropout=0.85, partly_tagged=0.1),
        BilstmSettings(_WIDTH, hidden_size=H.get("hid", 80), num_layers=2, dropout=H.get("drop", 0.25)),
        DirectedSettings(arc_dim=48, label_dim=64),
        dropout=H.get("drop", 0.25),
        spelling=SpellingSettings(len(ngrams.keys), _WIDTH, ngram_dropout=H.get("nd", 0.4), word_dropout=H.get("wd", 0.08)),
    )
    description = Description(
        teacher.deprels, tags_words=True, rereads_tags=False, rules=teacher.rules, architecture=architecture
    )
    network, weights = build_network(description), {}
    weights = dict(network.named_parameters())
    table = weights.pop("spelling.table.weight")
    hidden = [weights.pop(name) for name in list(weights) if name.startswith(("encoder", "decoder.arc_", "decoder.label_dep", "decoder.label_head"))]
    groups = [
        {"params": [table], "lr": H.get("tlr", 1.5e-2), "weight_decay": H.get("twd", 0.1)},
        {"params": hidden, "orthogonal": True},
        {"params": list(weights.values())},
    ]
    examples = ExampleMaker(description, ExampleSettings(), 0, ngrams=ngrams, context=Context())
    # A small sample gets many passes, in small batches.
    scale = forms.total() / 20_000
    positions = round(700 * scale**0.35)
    steps = max(150, round(H.get("s", 1) * 600_000 * scale**0.7 / positions))
    batches = endless_batches(excerpts_of(blocks), positions, random)
    fit(Learner(network, examples), Muon(groups, lr=H.get("lr", 8e-3), weight_decay=H.get("nwd", 0.1)), batches, steps, on_step)
    return export_network(network, description, updates={}, ngram_keys=ngrams.keys)
