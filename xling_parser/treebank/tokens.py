"""Sentences that are already split into words: Python lists, or a file with one sentence a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from xling_parser.treebank.block import Block
from xling_parser.treebank.cells import checked_form, checked_upos, tidy
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, UPOS_IDS
from xling_parser.treebank.words import Word

# A word, a word with its UPOS tag, or a word with any of its columns.
GivenWord = str | tuple[str, str] | Word
GivenSentence = Sentence | Sequence[GivenWord]

TOO_LONG = f"the sentence passes the limit of {MAX_SENTENCE_WORDS:,} words; split it"

# A no-break space between digits holds a number together. A byte-order mark is left by joining files.
_SEPARATOR = re.compile(r"(?!(?<=\d)[\xa0\u2007\u202f]\d)[\s\ufeff]+")
# How many sentences are looked at to tell whether they are really the tagged words of one.
_PEEKED_SENTENCES = 100


class SplitSentence(NamedTuple):
    """A sentence that is fit to be written as CoNLL-U. The sequences have an item for each word."""

    text: str
    forms: Sequence[str]
    tags: Sequence[str]
    miscs: Sequence[str]
    lines: Sequence[int]
    opens_paragraph: bool = False


def blocks_of_sentences(sentences: Iterable[SplitSentence], name: str, first_id: int = 1) -> Iterator[Block]:
    """Blocks whose `lines` are those of `sentences`, not of the CoNLL-U that is made of them."""
    lines: list[int] = []

    def chunks() -> Iterator[bytes]:
        for number, sentence in enumerate(sentences, first_id):
            lines.extend(sentence.lines)
            yield _to_conllu(sentence, number).encode()

    for block in scan_conllu(chunks(), name):
        yield replace(block, lines=np.array(lines[: block.word_count], np.int64))
        del lines[: block.word_count]


def _to_conllu(sentence: SplitSentence, number: int) -> str:
    words = enumerate(zip(sentence.forms, sentence.tags, sentence.miscs, strict=True), 1)
    rows = "".join([f"{i}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n" for i, (form, tag, misc) in words])
    opening = "# newpar\n" if sentence.opens_paragraph else ""
    return f"{opening}# sent_id = {number}\n# text = {sentence.text}\n{rows}\n"


def blocks_of_words(sentences: Iterable[GivenSentence]) -> Iterator[Block]:
    """
    Read `Sentence`s, which are kept whole, and lists of words, (word, UPOS) pairs or `Word`s.

    Each word's line is the number of its sentence. As CoNLL-U demands, listed words are put in Unicode's
    composed form (NFC) and lose any space around them.
    """
    if isinstance(sentences, str | bytes):
        raise TypeError("expected a list of sentences, each a list of words; `parse_text` takes a string")
    if isinstance(sentences, Sentence):
        raise TypeError("expected a list of sentences, but got one sentence; write [sentence]")
    return _blocks_of_words(iter(sentences))


def _blocks_of_words(sentences: Iterator[GivenSentence]) -> Iterator[Block]:
    first = list(islice(sentences, _PEEKED_SENTENCES))
    if _are_tagged_words(first):
        raise TypeError(
            f"{first[0]!r:.40} looks like a word and its tag, not a sentence; "
            "put one more list around the pairs, as in [[('Dogs', 'NOUN'), ('bark', 'VERB')]]"
        )
    numbered = enumerate(chain(first, sentences), 1)
    done = 0
    for block in scan_conllu((_given_conllu(*pair).encode() for pair in numbered), "the sentences"):
        numbers = np.arange(done + 1, done + len(block) + 1)
        yield replace(block, lines=np.repeat(numbers, np.diff(block.offsets)))
        done += len(block)


def _are_tagged_words(items: Sequence[object]) -> bool:
    """Whether all are pairs of strings, mostly with a tag second. ["Malcolm", "X"] is still a sentence."""
    tags = 0
    for item in items:
        match item:
            case (str(), str(second)) if isinstance(item, tuple):
                tags += second.isupper() or second.upper() in UPOS_IDS
            case (str(), str(second)):
                tags += second in UPOS_IDS and second != "X"
            case _:
                return False
    return 2 * tags > len(items)


def blocks_of_token_lines(chunks: Iterable[bytes], name: str, first_id: int = 1) -> Iterator[Block]:
    """Read runs of whole lines, each line a sentence with spaces or tabs between its words."""

    def sentences() -> Iterator[SplitSentence]:
        lines = (line for chunk in chunks for line in chunk.decode().split("\n")[:-1])
        for number, line in enumerate(lines, 1):
            forms = [form for form in map(tidy, _SEPARATOR.split(line)) if form]
            if len(forms) > MAX_SENTENCE_WORDS:
                raise InputError(name, number, TOO_LONG)
            if forms:
                yield _spaced(forms, [BLANK] * len(forms), number)

    return blocks_of_sentences(sentences(), name, first_id)


def _spaced(forms: Sequence[str], tags: Sequence[str], line: int) -> SplitSentence:
    return SplitSentence(" ".join(forms), forms, tags, [BLANK] * len(forms), [line] * len(forms))


def _given_conllu(number: int, sentence: GivenSentence) -> str:
    name = f"sentence {number}"
    if isinstance(sentence, Sentence):
        if not len(sentence):
            raise InputError(name, None, "there are no words")
        # A sentence that was typed by hand may lack its closing blank line.
        return sentence.conllu + "\n\n"
    if isinstance(sentence, str | bytes | dict | set | Word) or not isinstance(sentence, Iterable):
        raise TypeError(f"{name} is {sentence!r:.40}; expected a list of words, as in [['Dogs', 'bark']]")
    words = list(sentence)
    if not 0 < len(words) <= MAX_SENTENCE_WORDS:
        raise InputError(name, None, TOO_LONG if words else "there are no words")
    forms, tags = zip(*[_form_and_tag(word, name, place) for place, word in enumerate(words, 1)], strict=True)
    if Word not in map(type, words):
        return _to_conllu(_spaced(forms, tags, number), number)
    records = [
        word if isinstance(word, Word) else Word(form=form, upos=tag)
        for word, form, tag in zip(words, forms, tags, strict=True)
    ]
    try:
        return Sentence.from_words(records, comments=[f"# sent_id = {number}"]).conllu
    except InputError as error:
        raise InputError(f"{name}, {error.path}", None, error.cause) from None


def _form_and_tag(word: object, sentence_name: str, place: int) -> tuple[str, str]:
    match word:
        case str(form):
            tag = BLANK
        case (str(form), str(tag)) | Word(form=str(form), upos=str(tag)):
            pass
        case _:
            raise TypeError(
                f"{sentence_name}, word {place} is {word!r:.40}; "
                "expected a string, a pair of strings such as ('Dogs', 'NOUN'), or a Word"
            )
    try:
        return checked_form(form), checked_upos(tag)
    except ValueError as error:
        raise InputError(f"{sentence_name}, word {place}", None, str(error)) from None
