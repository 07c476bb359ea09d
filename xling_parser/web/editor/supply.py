"""The text that sentences are drawn from."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from xling_parser.parser import Parser
from xling_parser.suggesting.sentences import SentenceChooser
from xling_parser.suggesting.words import words_to_tag
from xling_parser.treebank.block import Block
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK
from xling_parser.web.editor.draft import Draft, comment_key, sources_of

# Sentences come out of order, so these comments would no longer be true.
_PLACE_COMMENTS = ("newpar", "newpar id", "newdoc", "newdoc id", "global.columns")
_WORDS_BEFORE = 6


class WordInUse(NamedTuple):
    form: str
    frequency: int
    share: float
    # An example: the word as it is written there, and the text around it.
    before: str
    written: str
    after: str


class Supply:
    """Sentences are known by the fingerprints of their texts, however they are later cut into words."""

    def __init__(self, parser: Parser, paths: Sequence[StrPath] = ()) -> None:
        blocks: list[Block] = []
        for path in paths:
            blocks += parser.read(path, first_id=sum(map(len, blocks)) + 1)
        self._numbers: dict[str, int] = {}
        for number, sentence in enumerate(chain.from_iterable(blocks)):
            self._numbers.setdefault(sources_of(sentence)[0], number)
        self._chooser = SentenceChooser(blocks)
        self._corpus = self._chooser.corpus

    def __len__(self) -> int:
        return len(self._corpus)

    def __contains__(self, fingerprint: str) -> bool:
        return fingerprint in self._numbers

    def learn(self, sentences: Iterable[Sentence]) -> None:
        """These are annotated, so their words are of less use in other sentences."""
        for sentence in sentences:
            self._chooser.learn(sentence)

    def choose(self, is_taken: Callable[[Sequence[str]], bool]) -> Sentence | None:
        """The most useful sentence that has not been chosen before, and whose fingerprints are not taken."""
        while chosen := self._chooser.choose(1):
            if not is_taken(sources_of(chosen[0])):
                return _as_offered(chosen[0])
        return None

    def neighbour(self, fingerprint: str, side: int) -> Sentence | None:
        number = self._numbers[fingerprint] + side
        return _as_offered(self._corpus.sentence(number)) if 0 <= number < len(self) else None

    def split_again(self, sentence: Sentence, parser: Parser) -> Sentence:
        """A sentence of raw text in the words of a parser that may have learnt better since it was read."""
        number = self._numbers.get(sources_of(sentence)[0])
        if number is None or self._corpus.block_of(number).format != "text":
            return sentence
        draft, parts = Draft.read(sentence), parser.split(sentence.text)
        draft.tokens = [token for part in parts for token in Draft.read(part).tokens]
        return draft.as_accepted() if draft.text == sentence.text else sentence

    def sample(self, words: int) -> list[Sentence]:
        """About this many words from all over the text, the same each time."""
        return sample_of(len(self), lambda number: _as_offered(self._corpus.sentence(number)), words)

    def commonest(self, count: int) -> list[WordInUse]:
        total, words = int(self._corpus.counts.sum()), []
        for form, frequency, [example, *_] in words_to_tag(self._corpus, count):
            sentence = self._corpus.sentence(example.sentence)
            forms = [word.form + " " * word.space_after for word in sentence]
            before, after = forms[: example.word - 1][-_WORDS_BEFORE:], forms[example.word :]
            words.append(
                WordInUse(
                    form,
                    frequency,
                    frequency / total,
                    "".join(before),
                    forms[example.word - 1],
                    "".join(after),
                )
            )
        return words


def sample_of(count: int, sentence_at: Callable[[int], Sentence], words: int) -> list[Sentence]:
    sample = []
    for number in random.Random(0).sample(range(count), min(count, words)):
        sample.append(sentence_at(number))
        if (words := words - len(sample[-1])) <= 0:
            break
    return sample


def _as_offered(sentence: Sentence) -> Sentence:
    """A tree in the corpus is some parser's, and goes with all its columns. Tags alone are the user's."""
    draft = Draft.read(sentence)
    draft.comments = [line for line in draft.comments if comment_key(line) not in _PLACE_COMMENTS]
    if any(word.head is not None for word in sentence):
        draft.empty_nodes = ()
        for word in draft.words:
            word.locked, word.deps = set(), BLANK
    draft.forget_guesses()
    return draft.as_accepted()
