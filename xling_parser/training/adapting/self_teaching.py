"""Sentences to learn from that nobody has annotated: raw text as the student parses it, and listed words."""

from collections.abc import Sequence

import numpy as np

from xling_parser.runtime import pipeline
from xling_parser.runtime.options import Options
from xling_parser.runtime.tagging import Tags
from xling_parser.training.adapting.student import Student
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import join_blocks
from xling_parser.treebank.tags import Field
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.treebank.word_list import ListedWord


def self_labelled(student: Student, text: Block) -> Block:
    """The text with the student's own tags and trees. Tags that it already has stay."""
    reading = pipeline.read(student.model, text, student.vectors(text))
    if reading.tags:
        reading = reading._replace(tags=_pooled(text, reading.tags))
    return pipeline.finish(student.model, text, reading, Options(fill=frozenset()))


def _pooled(text: Block, tags: Tags) -> Tags:
    """Each word's best tag, once its other occurrences have had a say."""
    numbers: dict[str, int] = {}
    ids = text.column(Field.FORM).to_numbers(lambda form: numbers.setdefault(form.lower(), len(numbers)))
    totals = np.zeros((len(numbers), tags.probabilities.shape[1]))
    np.add.at(totals, ids, tags.probabilities)
    return tags._replace(upos=(tags.probabilities * totals[ids]).argmax(1) + 1)


def listed_as_sentences(words: Sequence[ListedWord]) -> Block:
    """Each word alone with its tag, from which its n-grams learn."""
    return join_blocks(list(blocks_of_words([[(word.form, word.upos)] for word in words])))
