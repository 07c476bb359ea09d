"""Training batches: sentences gathered from their blocks, re-linearised and given profiles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from xling_parser.lexicon.cues import WordStatistics, word_cues
from xling_parser.lexicon.ngrams import NgramIndex
from xling_parser.nn.settings import NetworkInputs, Settings
from xling_parser.runtime.context import Context
from xling_parser.runtime.description import Description
from xling_parser.runtime.words import Batch
from xling_parser.treebank.batches import batches, to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.features import FeatureFlags
from xling_parser.treebank.tags import ROOT_DEPREL, ROOT_TAG, Field
from xling_parser.word_order.linearize import Linearizer
from xling_parser.word_order.profile import Profile
from xling_parser.word_order.rewrite import DEPRELS, Trees
from xling_parser.word_order.slots import SLOTS

NOT_LEARNT = -1


@dataclass(frozen=True)
class Excerpt:
    """A sentence in its block, which is the text that its context is taken from."""

    block: Block
    index: int

    @property
    def words(self) -> slice:
        return slice(*self.block.offsets[self.index : self.index + 2].tolist())

    def __len__(self) -> int:
        return int(self.block.offsets[self.index + 1] - self.block.offsets[self.index])


def excerpts_of(blocks: Sequence[Block]) -> list[Excerpt]:
    return [Excerpt(block, index) for block in blocks for index in range(len(block))]


def shuffled_batches(lengths: np.ndarray, positions: int, random: Any) -> Iterator[np.ndarray]:
    """Each sentence once, among others of like length. A batch has at most `positions`, or one sentence."""
    shuffled = random.permutation(len(lengths))
    drawn = list(batches(lengths[shuffled] + 1, positions))
    for index in random.permutation(len(drawn)):
        yield shuffled[drawn[index]]


def exchanged(kinds: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """For each word, its own index or, for `share` of them, that of a random word of the same kind."""
    partners = np.empty(len(kinds), np.int64)
    partners[np.argsort(kinds, kind="stable")] = np.lexsort([random.random(len(kinds)), kinds])
    return np.where(random.random(len(kinds)) < share, partners, np.arange(len(kinds)))


class Targets(NamedTuple):
    """Shape of each: (batch, position), with `NOT_LEARNT` where there is nothing to learn."""

    tags: Any  # in the tagger's order
    heads: Any
    labels: Any


class Examples(NamedTuple):
    # Without the vectors and the spellings, which come from parts that may learn.
    inputs: NetworkInputs
    targets: Targets
    sources: np.ndarray  # (batch, position) the word, counted through the given sentences, that stands here
    ngrams: np.ndarray | None  # (batch, position, n-gram)

    def padded(self, sentences: int, positions: int) -> "Examples":
        """With further padding, and further sentences that have a root alone."""

        def pad(array: np.ndarray, filler: int = 0, axes: int = 2) -> np.ndarray:
            larger = np.full((sentences, positions)[:axes] + array.shape[axes:], filler, array.dtype)
            larger[tuple(map(slice, array.shape))] = array
            return larger

        present = {
            name: pad(a, axes=1 if name == "profile" else 2) for name, a in self.inputs.present().items()
        }
        present["mask"][:, 0] = True
        targets = Targets(*(pad(array, NOT_LEARNT) for array in self.targets))
        ngrams = None if self.ngrams is None else pad(self.ngrams)
        return Examples(NetworkInputs(**present), targets, pad(self.sources), ngrams)


class ExampleSettings(Settings, frozen=True):
    """
    `relinearize` is the share of sentences that get a sampled grammar; the others carry their block's
    profile. Profiles get Gaussian `profile_noise` and lose `relation_dropout` of their relations;
    `profile_dropout` of them lose every relation, and half of those their function words too.
    `word_exchanges` of the words are replaced by another of the batch with the same tag and label.
    """

    relinearize: float = 0.0
    profile_noise: float = 0.15
    profile_dropout: float = 0.3
    relation_dropout: float = 0.0
    word_exchanges: float = 0.0


class _Annotation(NamedTuple):
    """A block as arrays. What the network does not read is None."""

    trees: np.ndarray  # (3, word) tags, heads and relations
    profile: np.ndarray | None
    feats: np.ndarray | None
    cues: np.ndarray | None
    ngrams: np.ndarray | None


class ExampleMaker:
    """Every sentence has `context` if that is given. Otherwise its block, of whole trees, is its context."""

    def __init__(
        self,
        description: Description,
        settings: ExampleSettings,
        seed: int,
        *,
        ngrams: NgramIndex | None = None,
        context: Context | None = None,
    ) -> None:
        self._description, self._settings, self._ngrams, self._context = (
            description,
            settings,
            ngrams,
            context,
        )
        self._random, labels = np.random.default_rng(seed), description.deprels
        # Re-linearising tells apart relations that the network may lack.
        self._relations = list(dict.fromkeys([*DEPRELS, *labels]))
        self._labels = np.array([labels.index(r) if r in labels else NOT_LEARNT for r in self._relations])
        self._linearize = (
            Linearizer(self._relations, settings.relinearize, seed) if settings.relinearize else None
        )
        self._read_feats = FeatureFlags(description.features)
        self._annotations: WeakKeyDictionary[Block, _Annotation] = WeakKeyDictionary()

    def __call__(self, excerpts: Sequence[Excerpt]) -> Examples:
        parts = [(self._annotation(excerpt.block), excerpt.words) for excerpt in excerpts]
        upos, heads, relations = np.concatenate([block.trees[:, words] for block, words in parts], axis=1)
        trees = Trees(upos, heads, relations, to_offsets(np.array([len(excerpt) for excerpt in excerpts])))
        sources, profiles = np.arange(len(upos)), np.array([block.profile for block, _ in parts])
        if self._linearize:
            trees, sources, profiles = self._linearize(trees, profiles)
        if self._settings.word_exchanges:
            kinds = trees.upos * len(self._relations) + trees.deprels
            sources = sources[exchanged(kinds, self._settings.word_exchanges, self._random)]
        batch = Batch.of(trees.offsets, np.arange(len(excerpts)))
        sources = sources[batch.places]

        def gathered(name: str) -> np.ndarray | None:
            if getattr(parts[0][0], name) is None:
                return None
            return np.concatenate([getattr(block, name)[words] for block, words in parts]).take(sources, 0)

        inputs = NetworkInputs(
            upos=batch.pad(trees.upos, ROOT_TAG),
            mask=batch.mask,
            profile=self._blurred(profiles) if self._description.reads_profile else None,
            feats=gathered("feats"),
            cues=gathered("cues"),
        )
        targets = Targets(
            tags=batch.pad(trees.upos - 1, NOT_LEARNT),
            heads=batch.pad(trees.heads, 0),
            labels=batch.pad(np.where(trees.heads == 0, NOT_LEARNT, self._labels[trees.deprels]), NOT_LEARNT),
        )
        return Examples(inputs, targets, sources, gathered("ngrams"))

    def _blurred(self, profiles: np.ndarray) -> np.ndarray:
        settings, random = self._settings, self._random
        profiles = profiles + random.normal(0, settings.profile_noise, profiles.shape)
        profiles[:, : len(SLOTS)] *= random.random((len(profiles), len(SLOTS))) >= settings.relation_dropout
        draws = random.random(len(profiles))
        # An estimate starts out knowing the function words but not the order.
        profiles[draws < settings.profile_dropout, : len(SLOTS)] = 0
        profiles[draws < settings.profile_dropout / 2] = 0
        return profiles.astype(np.float32)

    def _annotation(self, block: Block) -> _Annotation:
        if block in self._annotations:
            return self._annotations[block]
        description, forms = self._description, block.column(Field.FORM)
        context = self._context or Context(
            Profile.from_trees([block]),
            statistics=WordStatistics.count(forms, block.offsets) if description.reads_cues else None,
        )
        # A blank or unknown label is numbered as `root`, which is never learnt.
        numbers = defaultdict(
            lambda: DEPRELS.index(ROOT_DEPREL), {r: n for n, r in enumerate(self._relations)}
        )
        self._annotations[block] = _Annotation(
            trees=np.stack([block.upos, block.heads, block.deprels.to_numbers(numbers.__getitem__)]),
            profile=context.profile_vector,
            feats=self._read_feats(block) if description.features else None,
            cues=word_cues(context.statistics, forms) if description.reads_cues else None,
            ngrams=self._ngrams.rows(forms.values).astype(np.int32)[forms.ids] if self._ngrams else None,
        )
        return self._annotations[block]
