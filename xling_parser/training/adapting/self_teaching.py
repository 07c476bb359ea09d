"""Sentences for a student to learn from that nobody has annotated: raw text as it parses it, and listed words."""

from collections.abc import Sequence

import numpy as np

from xling_parser.runtime import pipeline
from xling_parser.runtime.cells import blank_column, choose
from xling_parser.runtime.trials import Trial
from xling_parser.training.adapting.plan import H
from xling_parser.training.adapting.student import Student
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.joining import join_blocks
from xling_parser.treebank.tags import NO_TAG, UPOS, Field
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.treebank.word_list import ListedWord


def self_labelled(student: Student, text: Block) -> Block:
    """The text with the student's own tags and trees. Tags that it already has stay."""
    blank = blank_column(text.word_count)
    text = text.with_columns({Field.HEAD: blank, Field.DEPREL: blank})
    vectors = student.vectors(text)
    if NO_TAG in text.upos:
        upos = _pooled_tags(text, pipeline.read(student.model, text, vectors).tags)
        text = text.with_columns({Field.UPOS: Column(upos, UPOS)})
    trial = Trial(student.model, text, vectors, with_tags=True)
    heads, deprels, _ = trial.prediction
    numerals = Column(heads, [str(number) for number in range(heads.max() + 1)])
    is_sure = trial.confidence(1.5).head >= H.get("sure", 0.0)
    return text.with_columns(
        {Field.HEAD: choose(is_sure, numerals, blank), Field.DEPREL: choose(is_sure, deprels, blank)}
    )


def _pooled_tags(text: Block, tags) -> np.ndarray:
    """Each word's best tag, once its other occurrences have had a say."""
    numbers: dict[str, int] = {}
    ids = text.column(Field.FORM).to_numbers(lambda form: numbers.setdefault(form.lower(), len(numbers)))
    totals = np.zeros((len(numbers), tags.probabilities.shape[1]))
    np.add.at(totals, ids, tags.probabilities)
    return np.asarray((tags.probabilities * totals[ids] ** H.get("pool", 1.0)).argmax(1) + 1)


def listed_as_sentences(words: Sequence[ListedWord]) -> Block:
    """Each word alone with its tag, from which its n-grams learn."""
    return join_blocks(list(blocks_of_words([[(word.form, word.upos)] for word in words])))
