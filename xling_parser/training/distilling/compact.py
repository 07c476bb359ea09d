"""The compact network, and its training."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from xling_parser.lexicon.ngrams import NgramIndex, commonest_keys
from xling_parser.nn.network import Network
from xling_parser.nn.settings import (
    Architecture,
    BilstmSettings,
    DirectedSettings,
    InputSettings,
    SpellingSettings,
)
from xling_parser.runtime.context import Context
from xling_parser.runtime.description import Description
from xling_parser.runtime.stored import StoredModel
from xling_parser.training.examples import ExampleMaker, ExampleSettings, Excerpt, exchanged, shuffled_batches
from xling_parser.training.exporting import export_network
from xling_parser.training.fitting import fit
from xling_parser.training.learner import Learner
from xling_parser.training.muon import Muon
from xling_parser.training.networks import build_network
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import join_blocks
from xling_parser.treebank.tags import Field

# At 16 bits these take 5.8 MB.
_NGRAMS, _WIDTH = 45_000, 64
_DROPOUT, _EXCHANGED_WORDS = 0.3, 0.6
_HIDDEN_MATRICES = ("encoder", "decoder.arc_", "decoder.label_dependent", "decoder.label_head")


def train_compact(
    teacher: Description,
    blocks: Sequence[Block],
    random: np.random.Generator,
    on_step: Callable[[float], object],
) -> StoredModel:
    """A network that reads spelling alone, and gives tags and trees from one encoding."""
    forms = Counter(form for block in blocks for form in block.column(Field.FORM).to_list())
    ngrams = NgramIndex(commonest_keys(list(forms), np.array(list(forms.values())), _NGRAMS))
    architecture = Architecture(
        InputSettings(_WIDTH, sentence_tag_dropout=0.85, partly_tagged=0.1),
        BilstmSettings(_WIDTH, hidden_size=80, num_layers=2, dropout=_DROPOUT),
        DirectedSettings(arc_dim=48, label_dim=64),
        dropout=_DROPOUT,
        spelling=SpellingSettings(len(ngrams.keys), _WIDTH, ngram_dropout=0.45, word_dropout=0.1),
    )
    description = Description(
        teacher.deprels, tags_words=True, rereads_tags=False, rules=teacher.rules, architecture=architecture
    )
    network = build_network(description)
    examples = ExampleMaker(description, ExampleSettings(), 0, ngrams=ngrams, context=Context())
    # A small sample gets many passes, in small batches.
    scale = forms.total() / 20_000
    positions = round(700 * scale**0.35)
    steps = max(150, round(750_000 * scale**0.7 / positions))
    batches = _varied_batches(join_blocks(blocks), positions, random)
    fit(Learner(network, examples), _optimizer(network), batches, steps, on_step)
    return export_network(network, description, updates={}, ngram_keys=ngrams.keys)


def _optimizer(network: Network) -> Muon:
    weights = dict(network.named_parameters())
    table = weights.pop("spelling.table.weight")
    hidden = [weights.pop(name) for name in list(weights) if name.startswith(_HIDDEN_MATRICES)]
    groups = [
        {"params": [table], "lr": 1.5e-2},
        {"params": hidden, "orthogonal": True},
        {"params": list(weights.values())},
    ]
    return Muon(groups, lr=1e-2, weight_decay=0.15)


def _varied_batches(block: Block, positions: int, random: np.random.Generator) -> Iterator[list[Excerpt]]:
    """Each pass exchanges words that have the same tag, label, features and last letter."""
    forms = block.column(Field.FORM)
    last_letters = forms.to_numbers(lambda form: ord(form[-1]))
    traits = np.column_stack([block.upos, block.deprels.ids, block.column(Field.FEATS).ids, last_letters])
    kinds = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
    while True:
        ids = forms.ids[exchanged(kinds, _EXCHANGED_WORDS, random)]
        varied = block.with_columns({Field.FORM: forms._replace(ids=ids)})
        for batch in shuffled_batches(np.diff(block.offsets), positions, random):
            yield [Excerpt(varied, index) for index in batch]
