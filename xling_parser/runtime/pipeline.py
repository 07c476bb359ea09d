"""The stages in order: embed, tag, estimate the context, score, decode, write and fill."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.lexicon.cues import WordStatistics
from xling_parser.runtime.constraints import Constraints, Kept
from xling_parser.runtime.context import Context
from xling_parser.runtime.decoding import Prediction, decode_graph, predict
from xling_parser.runtime.embedding import embed
from xling_parser.runtime.estimating import (
    Passage,
    estimate_familiarity,
    estimate_orders,
    estimate_trust,
    with_contexts,
)
from xling_parser.runtime.filling import fill_columns
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import DEFAULT_OPTIONS, Options
from xling_parser.runtime.scoring import ScoredBatch, score_batches
from xling_parser.runtime.tagging import Tags, tag, tags_from_scores, with_listed_tags
from xling_parser.runtime.words import Words
from xling_parser.runtime.writing import write_prediction
from xling_parser.treebank.annotation import refuse_in_sentence
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.joining import join_blocks, split_like
from xling_parser.treebank.tags import NO_TAG, Field
from xling_parser.trees.projective import projective_trees
from xling_parser.validity.checking import broken_rules
from xling_parser.validity.rules import Rule
from xling_parser.validity.words import word_facts
from xling_parser.word_order.pooling import find_passages
from xling_parser.word_order.profile import Profile


class Reading(NamedTuple):
    """A block that is ready to be decoded. Where `words` still lack tags, `tags` come from `scored`."""

    words: Words
    passages: list[Passage]
    tags: Tags | None
    # The scores, if tagging has already computed them.
    scored: list[ScoredBatch] | None = None

    @property
    def upos(self) -> np.ndarray:
        return self.tags.upos if self.tags else self.words.upos

    def with_scores(self, model: Model) -> "Reading":
        """With scores that are kept, to decode again and again."""
        return self._replace(
            scored=self.scored or list(score_batches(model, self.words, self.words.sentences))
        )

    def part(self, start: int, stop: int) -> "Reading":
        """The sentences from `start` up to `stop`, to be scored afresh."""
        words = slice(self.words.offsets[start], self.words.offsets[stop])
        tags = Tags(*(array[words] for array in self.tags)) if self.tags else None
        return Reading(self.words.part(start, stop), [], tags)


class Parsed(NamedTuple):
    blocks: list[Block]
    passages: list[Passage]


def parse_together(
    model: Model, blocks: Sequence[Block], options: Options, progress: Progress = no_progress
) -> Parsed:
    """Parse blocks that have passed `check`, pooling their context. `progress` hears of every word once."""
    block, vectors = join_blocks(blocks), joined_vectors(model, blocks, progress)
    file_sizes = [sum(map(len, run)) for _, run in groupby(blocks, lambda block: block.path)]
    reading = read(model, block, vectors, options, to_offsets(np.array(file_sizes)))
    parsed = finish(model, block, reading, options)
    progress(0 if model.lexicon else block.word_count)
    return Parsed(split_like(parsed, blocks), reading.passages)


def joined_vectors(
    model: Model, blocks: Sequence[Block], progress: Progress = no_progress
) -> np.ndarray | None:
    if model.lexicon is None or model.lexicon.reads_sentences_alone or len(blocks) == 1:
        return model.vectors(join_blocks(blocks), progress) if model.lexicon else None
    return np.concatenate([np.asarray(model.vectors(block, progress)) for block in blocks])


def check(model: Model, block: Block, options: Options) -> None:
    """Raise the errors that parsing the block would meet."""
    description = model.description
    if description.beam_size and (options.confidence or options.keep_heads or options.projective):
        raise UsageError(
            "confidence, kept heads and projective trees need a graph model, not a stack-pointer one"
        )
    if isinstance(options.order, Profile) and not description.reads_profile:
        raise UsageError("this model was not trained to read a word-order profile")
    if options.names_columns and not (description.uses_source_languages or model.knowledge.morphology):
        raise UsageError("this model knows no lemmas, features or subtypes; `fast` and `accurate` do")
    cause = "this word has no UPOS tag, which this model needs; the model `accurate` tags words itself"
    block.refuse((block.upos == NO_TAG) & (not description.tags_words), cause)
    if options.keep_heads:
        kept = Kept.of(block)
        if options.projective:
            _check_projective(model, block, kept)


def _check_projective(model: Model, block: Block, kept: Kept) -> None:
    """Under even scores, the decoder keeps the annotation if any projective tree can."""
    words, heads = Words(block.upos, block.offsets), kept.heads.copy()
    is_annotated = np.logical_or.reduceat((kept.heads >= 0) | kept.cannot_be_root, block.offsets[:-1])
    for batch in words.batches(np.flatnonzero(is_annotated), model.batch_size):
        even = np.zeros((*batch.places.shape, batch.places.shape[1]), np.float32)
        batch.unpad(projective_trees(kept.apply(even, batch), batch.lengths), heads)
    is_lost = (kept.heads >= 0) & (kept.heads != heads) | kept.cannot_be_root & (heads == 0)
    refuse_in_sentence(block, is_lost, "no projective tree holds all of the heads and labels given")


def read(
    model: Model,
    block: Block,
    vectors: np.ndarray | None,
    options: Options = DEFAULT_OPTIONS,
    file_starts: np.ndarray | None = None,
) -> Reading:
    """Embed, tag and estimate the context. With no `file_starts`, the block is taken to be one passage."""
    description, known = model.description, options.context or model.knowledge.context
    context = known or Context()
    if description.reads_cues and known is None:
        context = Context(statistics=WordStatistics.count(block.column(Field.FORM), block.offsets))
    if options.order != "auto":
        context = replace(context, order=options.order if isinstance(options.order, Profile) else None)
    is_predicted = block.upos == NO_TAG
    given = embed(model, block, vectors, context.statistics)
    passages = [Passage(given.sentences, context)]
    given = with_contexts(model, given, passages, is_predicted)

    words, tags, scored = given, None, None
    # Where the words are doubted, the reading without them needs every tag.
    may_doubt = description.doubts_words and (context.trust < 1 or not is_predicted.all())
    if is_predicted.any() and (description.rereads_tags or may_doubt):
        tags = tag(model, given)
        words = replace(given, upos=tags.upos)
    elif is_predicted.any():
        words = with_listed_tags(given)
        scored = list(score_batches(model, words, words.sentences))
        tags = tags_from_scores(words, scored)

    # Scores that are kept were computed without an order, which adds little to the backbone's words.
    estimates_order = description.reads_profile and options.order == "auto" and scored is None
    if known or not (estimates_order or description.doubts_words):
        return Reading(words, passages, tags, scored)
    upos = tags.upos if tags else words.upos
    groups = [words.sentences] if file_starts is None else find_passages(upos, words.offsets, file_starts)
    passages = []
    for sentences in groups:
        trust = estimate_trust(model, given, sentences) if description.doubts_words else 1.0
        familiarity = estimate_familiarity(given, tags, sentences) if tags else 1.0
        passages.append(Passage(sentences, replace(context, trust=trust, familiarity=familiarity)))
    if estimates_order:
        kept = Kept.of(block) if options.keep_heads else None
        trusted = with_contexts(model, words, passages, is_predicted) if description.doubts_words else words
        passages = estimate_orders(model, trusted, passages, kept)
    return Reading(with_contexts(model, words, passages, is_predicted), passages, tags, scored)


def finish(model: Model, block: Block, reading: Reading, options: Options) -> Block:
    """Score, unless the scores have been kept, and then decode, write and fill."""
    words = replace(reading.words, upos=reading.upos)
    if model.description.beam_size:
        return write_prediction(block, words.upos, predict(model, words, words.sentences))
    constraints = constraints_of(model, block, words.upos, options)
    scored = reading.scored or score_batches(model, reading.words, words.sentences)
    prediction = decode_graph(model, words, scored, constraints, with_confidence=options.confidence)
    return write(model, block, words, prediction, options)


def write(model: Model, block: Block, words: Words, prediction: Prediction, options: Options) -> Block:
    parsed = write_prediction(block, words.upos, prediction, Kept.of(block) if options.keep_heads else None)
    return fill_columns(model, block, parsed, words.vectors, options)


def constraints_of(model: Model, block: Block, upos: np.ndarray, options: Options) -> Constraints:
    """A rule that the kept annotation breaks is switched off."""
    rules, kept = frozenset(map(Rule, model.description.rules)), None
    if options.keep_heads:
        kept = Kept.of(block)
        rules -= broken_rules(block) if rules else rules
    facts = word_facts(block, upos, keep_labels=options.keep_heads) if rules else None
    return Constraints(options.projective, kept, rules, facts)
