"""The words most worth tagging: the commonest ones whose tags are not yet known."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from xling_parser.suggesting.corpus import Corpus, word_type
from xling_parser.treebank.batches import to_offsets

# A word is looked at in up to this many sentences, each as near to this length as may be.
_SAMPLED_SENTENCES, _GOOD_LENGTH = 3, 10


class Occurrence(NamedTuple):
    sentence: int  # its number in the corpus
    word: int  # its ID


class CommonWord(NamedTuple):
    form: str  # as it is most often written
    frequency: int
    occurrences: list[Occurrence]  # a few, in different sentences; the first is the best example


def words_to_tag(corpus: Corpus, count: int, known: Iterable[str] = ()) -> list[CommonWord]:
    """The `count` commonest words, commonest first, less the `known` forms and words with no letter."""
    known_types, names = set(map(word_type, known)), list(corpus.type_ids)
    chosen: list[int] = []
    for type_id in np.argsort(-corpus.counts, kind="stable").tolist():
        if len(chosen) >= count or not corpus.counts[type_id]:
            break
        if names[type_id] not in known_types and any(map(str.isalpha, names[type_id])):
            chosen.append(type_id)

    words_by_type, starts = np.argsort(corpus.types, kind="stable"), to_offsets(np.bincount(corpus.types))
    sentence_of_word = np.repeat(np.arange(len(corpus)), corpus.lengths)
    common = []
    for type_id in chosen:
        words = words_by_type[starts[type_id] : starts[type_id + 1]]
        words = words[~corpus.is_repeat[sentence_of_word[words]]]
        sentences, firsts = np.unique(sentence_of_word[words], return_index=True)
        best = np.argsort(abs(corpus.lengths[sentences] - _GOOD_LENGTH), kind="stable")[:_SAMPLED_SENTENCES]
        ids = words[firsts[best]] - corpus.offsets[sentences[best]] + 1
        occurrences = list(map(Occurrence, sentences[best].tolist(), ids.tolist()))
        form = corpus.spellings[np.bincount(corpus.spelling_ids[words]).argmax()]
        common.append(CommonWord(form, len(words), occurrences))
    return common
