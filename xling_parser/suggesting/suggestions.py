"""Suggestions for one parser: what it has learnt is left out, and the rest comes with its guesses."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.parser import Parser
from xling_parser.suggesting.corpus import Corpus
from xling_parser.suggesting.sentences import SentenceChooser
from xling_parser.suggesting.words import words_to_tag
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK

logger = logging.getLogger(__name__)

# The text is held in memory, and more of it would hardly change which words are common.
MOST_WORDS = 5_000_000
# Other sentences are parsed along with a short selection, for the estimate of the word order.
_CONTEXT_WORDS = 1000
# An example shows at most this many characters on each side of its word.
_EXAMPLE_REACH = 60


class SuggestedWord(NamedTuple):
    form: str
    upos: str  # the parser's guess
    frequency: int
    example: str  # with the word in square brackets


def suggest_sentences(
    parser: Parser, blocks: Iterable[Block], count: int, progress: Progress = no_progress
) -> list[Block]:
    """The sentences to correct next, best first, parsed, and each as a block of its own."""
    _check_count(count, "sentences")
    chooser = SentenceChooser(_opening(parser, blocks))
    for block in parser.learnt:
        for sentence in block:
            chooser.learn(sentence)
    chooser.learn_words(word.form for word in parser.listed_words)
    numbers = chooser.choose_numbers(count)
    _tell_of_shortage(len(numbers), count, "sentences")
    return _parse(parser, chooser.corpus, numbers, progress)


def suggest_words(
    parser: Parser, blocks: Iterable[Block], count: int, progress: Progress = no_progress
) -> list[SuggestedWord]:
    """The commonest words that the parser has been given no tag for, commonest first."""
    _check_count(count, "words")
    corpus = Corpus(_opening(parser, blocks))
    learnt = (word for block in parser.learnt for sentence in block for word in sentence)
    known = [word.form for word in parser.listed_words] + [word.form for word in learnt if word.upos != BLANK]
    common = words_to_tag(corpus, count, known)
    _tell_of_shortage(len(common), count, "words")

    numbers = sorted({place.sentence for word in common for place in word.occurrences})
    sentences = (block.sentence(0) for block in _parse(parser, corpus, numbers, progress))
    parsed = dict(zip(numbers, sentences, strict=True))
    suggested = []
    for form, frequency, occurrences in common:
        tags = [parsed[place.sentence].word(place.word).upos for place in occurrences]
        [(guess, _)] = Counter(tags).most_common(1)
        shown = occurrences[tags.index(guess)]
        suggested.append(SuggestedWord(form, guess, frequency, _example(parsed[shown.sentence], shown.word)))
    return suggested


def _check_count(count: int, things: str) -> None:
    if count < 1:
        raise UsageError(f"the number of {things} is {count}; expected 1 or more")


def _tell_of_shortage(found: int, count: int, things: str) -> None:
    if found < count:
        logger.warning(f"The text has only {found} of the {count} {things} asked for, besides those learnt.")


def _opening(parser: Parser, blocks: Iterable[Block]) -> Iterator[Block]:
    words = 0
    for block in blocks:
        if words >= MOST_WORDS:
            logger.warning(f"Choosing from the first {words:,} words of the text.")
            return
        parser.check(block)
        words += block.word_count
        yield block


def _parse(parser: Parser, corpus: Corpus, numbers: Sequence[int], progress: Progress) -> list[Block]:
    if not numbers:
        return []
    others = np.random.default_rng(0).permutation(np.setdiff1d(np.flatnonzero(~corpus.is_repeat), numbers))
    others = others[corpus.lengths[others].cumsum() <= _CONTEXT_WORDS - corpus.lengths[numbers].sum()]
    blocks = map(corpus.block_of, [*numbers, *others.tolist()])
    return list(parser.parse_blocks(blocks, progress))[: len(numbers)]


def _example(sentence: Sentence, word_id: int) -> str:
    """The words are set apart by spaces, which shows how the text was cut."""
    forms = [word.form for word in sentence]
    before, after = " ".join(forms[: word_id - 1]), " ".join(forms[word_id:])
    if len(before) > _EXAMPLE_REACH:
        before = "… " + before[-_EXAMPLE_REACH:].partition(" ")[2]
    if len(after) > _EXAMPLE_REACH:
        after = after[:_EXAMPLE_REACH].rpartition(" ")[0] + " …"
    return f"{before} [{forms[word_id - 1]}] {after}".strip()
