"""The stage that gives UPOS tags to the words that have none."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.model import Model
from xling_parser.runtime.scoring import ScoredBatch, score_batches, softmax
from xling_parser.runtime.words import Words
from xling_parser.treebank.tags import NO_TAG, UPOS


class Tags(NamedTuple):
    upos: np.ndarray  # (word,)
    # Column `i` is the tag `i + 1`. A given tag has the probability 1.
    probabilities: np.ndarray  # (word, tag)


def tag(model: Model, words: Words, sentences: np.ndarray | None = None) -> Tags:
    """Fill the blank tags of `sentences`, by default all."""
    if sentences is None:
        sentences = np.flatnonzero(np.logical_or.reduceat(words.upos == NO_TAG, words.offsets[:-1]))
    words = with_listed_tags(replace(words, trust=None))
    return tags_from_scores(words, score_batches(model, words, sentences))


def with_listed_tags(words: Words) -> Words:
    """A word that the word list gives one tag counts as tagged, which helps to tag its neighbours."""
    if words.possible_tags is None:
        return words
    is_settled = (words.upos == NO_TAG) & (words.possible_tags.sum(1) == 1)
    return replace(words, upos=np.where(is_settled, words.possible_tags.argmax(1) + 1, words.upos))


def tags_from_scores(words: Words, scored: Iterable[ScoredBatch]) -> Tags:
    upos, probabilities = words.upos.copy(), np.eye(len(UPOS), dtype=np.float32)[words.upos, 1:]
    for batch, scores in scored:
        is_blank = batch.is_word & (words.upos[batch.places] == NO_TAG)
        places, tag_scores = batch.places[is_blank], scores.tags()[is_blank]
        if words.possible_tags is not None:
            tag_scores[~words.possible_tags[places]] = -np.inf
        upos[places], probabilities[places] = tag_scores.argmax(1) + 1, softmax(tag_scores)
    return Tags(upos, probabilities)
