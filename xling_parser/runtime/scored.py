"""One sentence whose scores are kept, to be decoded again as its annotation changes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.decoding import Prediction, constrained_arcs, deprel_column, head_probabilities
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import Options
from xling_parser.runtime.pipeline import Reading, check, constraints_of, finish, read, write
from xling_parser.runtime.scoring import ScoredBatch, softmax
from xling_parser.runtime.tagging import Tags, tags_from_scores
from xling_parser.runtime.words import Words
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import NO_TAG, UPOS, Field
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.trees.best import best_trees

_ALTERNATIVES = 4


class Arc(NamedTuple):
    head: int
    deprel: str
    probability: float


class Tag(NamedTuple):
    upos: str
    probability: float


class Alternatives(NamedTuple):
    """A word's likeliest arcs and tags, the best first."""

    arcs: list[Arc]
    tags: list[Tag]


class RankedTree(NamedTuple):
    """`score` is the sum of the arcs' scores. Only differences between a sentence's trees mean anything."""

    sentence: Sentence
    score: float


class ScoredSentence:
    """The backbone runs once. The network above it runs again only when the tags or features change."""

    def __init__(self, model: Model, block: Block, options: Options) -> None:
        if model.description.beam_size:
            raise UsageError("kept scores and the best trees need a graph model, not a stack-pointer one")
        if options.fill == "untagged" and NO_TAG in block.upos:
            # A word keeps its lemma and features when it is given a tag later.
            options = replace(options, fill="everywhere")
        self._model, self._block, self._options = model, block, options
        self._vectors = model.vectors(block)
        # The tags and features that were given last, and their reading.
        self._latest: tuple[object, Reading] | None = None

    def decode(self, partial: Sentence) -> Sentence:
        """The same words with every blank cell predicted. What `partial` has filled in stays."""
        block, options = self._block_of(partial), replace(self._options, keep_heads=True)
        return finish(self._model, block, self._read(block, options), options).sentence(0)

    def alternatives(self, partial: Sentence) -> list[Alternatives]:
        """For each word, given what `partial` has filled in."""
        block, options = self._block_of(partial), replace(self._options, keep_heads=True)
        words, tags, scored = self._scores(block, options)
        arcs = constrained_arcs(scored, constraints_of(self._model, block, tags.upos, options))
        # Shape: (dependent, head)
        [of_heads] = head_probabilities(self._model, words, scored.batch, arcs)
        # Shape: (rank, position)
        heads = np.argsort(-of_heads, axis=1, kind="stable")[:, :_ALTERNATIVES].T.copy()
        label_scores = scored.scores.labels(np.zeros(len(heads), np.int64), heads)
        of_labels = softmax(label_scores / self._model.description.calibration.label_temperature)

        def arcs_of(word: int) -> list[Arc]:
            found = []
            for head, shares in zip(heads[:, word].tolist(), of_labels[:, word], strict=True):
                labels = enumerate(shares.tolist()) if head else [(-1, 1.0)]
                of_head = float(of_heads[word, head])
                found += [Arc(head, self._model.deprels[label], of_head * share) for label, share in labels]
            return sorted((arc for arc in found if arc.probability > 1e-4), key=lambda arc: -arc.probability)

        def tags_of(shares: np.ndarray) -> list[Tag]:
            return [
                Tag(UPOS[tag + 1], float(shares[tag])) for tag in np.argsort(-shares) if shares[tag] > 1e-4
            ]

        return [
            Alternatives(arcs_of(word)[:_ALTERNATIVES], tags_of(shares)[:_ALTERNATIVES])
            for word, shares in enumerate(tags.probabilities, 1)
        ]

    def best_trees(self, count: int) -> list[RankedTree]:
        """By their arcs' scores alone, the best first, each with its best labels."""
        block, options = self._block, self._options
        words, tags, scored = self._scores(block, options)
        [arcs] = constrained_arcs(scored, constraints_of(self._model, block, tags.upos, options))
        ranked = []
        for heads, total in best_trees(arcs, count, projective=options.projective):
            [labels] = scored.scores.labels(np.zeros(1, np.int64), heads[None]).argmax(2)
            prediction = Prediction(heads[1:], deprel_column(self._model, heads[1:], labels[1:]))
            parsed = write(self._model, block, replace(words, upos=tags.upos), prediction, options)
            ranked.append(RankedTree(parsed.sentence(0), total))
        return ranked

    def _block_of(self, partial: Sentence) -> Block:
        [block] = blocks_of_words([partial])
        if block.column(Field.FORM).to_list() != self._block.column(Field.FORM).to_list():
            raise UsageError("the sentence has other words than were scored; score it again")
        return block

    def _read(self, block: Block, options: Options) -> Reading:
        check(self._model, block, options)
        given, latest = (block.upos.tolist(), block.column(Field.FEATS).to_list()), self._latest
        if latest is None or latest[0] != given:
            reading = read(self._model, block, self._vectors, replace(options, keep_heads=False))
            latest = self._latest = given, reading.with_scores(self._model)
        return latest[1]

    def _scores(self, block: Block, options: Options) -> tuple[Words, Tags, ScoredBatch]:
        words, _, tags, scored = self._read(block, options)
        assert scored
        return words, tags or tags_from_scores(words, []), scored[0]
