"""Training batches: gold sentences gathered from their blocks, re-linearised and given profiles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.plugin.fields import Excerpt
from xling_parser.runtime.words import Batch
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.features import FeatureFlags
from xling_parser.treebank.tags import ROOT_TAG
from xling_parser.word_order.linearize import Linearizer
from xling_parser.word_order.profile import Profile
from xling_parser.word_order.rewrite import DEPRELS, Trees
from xling_parser.word_order.slots import SLOTS


class Examples(NamedTuple):
    """The first five have the shape (batch, position)."""

    upos: np.ndarray
    mask: np.ndarray
    heads: np.ndarray
    labels: np.ndarray  # -1 where there is none to learn
    sources: np.ndarray  # the word, counted through the given sentences, whose vector stands here
    leanings: np.ndarray  # (batch, leaning)
    flags: np.ndarray  # (batch, position, morphological feature)


class ExampleMaker:
    """
    `relinearize` is the share of sentences that get a sampled grammar; the others carry their block's
    profile. Profiles get Gaussian `profile_noise` and lose `relation_dropout` of their relations;
    `profile_dropout` of them lose every relation, and half of those their function words too.
    """

    def __init__(
        self,
        labels: Sequence[str],
        features: Sequence[str],
        *,
        relinearize: float = 0.0,
        profile_noise: float = 0.15,
        profile_dropout: float = 0.3,
        relation_dropout: float = 0.0,
    ) -> None:
        self._deprels = list(dict.fromkeys([*DEPRELS, *labels]))
        self._labels = np.array(
            [labels.index(deprel) if deprel in labels else -1 for deprel in self._deprels]
        )
        self._linearize = (
            Linearizer(self._deprels, relinearize, np.random.randint(2**31)) if relinearize else None
        )
        self._noise, self._dropout = profile_noise, profile_dropout
        self._relation_dropout = relation_dropout
        self._read_flags = FeatureFlags(features)
        self._blocks: dict[Block, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def _read(self, block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A block's tags, heads and deprels as rows, its profile, and its words' flags."""
        if block not in self._blocks:
            numbers = defaultdict(lambda: DEPRELS.index("root"), {d: n for n, d in enumerate(self._deprels)})
            rows = np.stack([block.upos, block.heads, block.deprels.to_numbers(numbers.__getitem__)])
            self._blocks[block] = rows, Profile.from_trees([block]).vector, self._read_flags(block)
        return self._blocks[block]

    def __call__(self, excerpts: Sequence[Excerpt]) -> Examples:
        rows = [self._read(excerpt.block)[0][:, excerpt.words] for excerpt in excerpts]
        upos, heads, deprels = np.concatenate(rows, axis=1)
        trees = Trees(upos, heads, deprels, to_offsets(np.array([row.shape[1] for row in rows])))
        sources, leanings = (
            np.arange(len(upos)),
            np.array([self._read(excerpt.block)[1] for excerpt in excerpts]),
        )
        if self._linearize:
            trees, sources, leanings = self._linearize(trees, leanings)
        leanings = leanings + np.random.normal(0, self._noise, leanings.shape)
        leanings[:, : len(SLOTS)] *= np.random.random((len(leanings), len(SLOTS))) >= self._relation_dropout
        draws = np.random.random(len(leanings))
        # An estimate starts out knowing the function words but not the order.
        leanings[draws < self._dropout, : len(SLOTS)] = 0
        leanings[draws < self._dropout / 2] = 0
        batch = Batch.of(trees.offsets, np.arange(len(excerpts)))
        flags = np.concatenate([self._read(excerpt.block)[2][excerpt.words] for excerpt in excerpts])
        sources = sources[batch.places]
        return Examples(
            batch.pad(trees.upos, ROOT_TAG),
            batch.mask,
            batch.pad(trees.heads, 0),
            batch.pad(np.where(trees.heads == 0, -1, self._labels[trees.deprels]), -1),
            sources,
            leanings.astype(np.float32),
            flags[sources],
        )
