"""Sentences that are already split into words: Python lists, or a file with one sentence a line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import BLANK, UPOS, UPOS_IDS

# A word, or a word with its UPOS tag.
Token = str | tuple[str, str]

TOO_LONG = f"the sentence passes the limit of {MAX_SENTENCE_WORDS:,} words; split it"

# A no-break space between digits holds a number together. A byte-order mark is left by joining files.
_SEPARATOR = re.compile(r"(?!(?<=\d)[\xa0\u2007\u202f]\d)[\s\ufeff]+")
_NOT_IN_A_CELL = re.compile(r"[\t\n\r\0\ud800-\udfff]")
_REPEATED_SPACE = re.compile(r"\s{2,}")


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


def blocks_of_words(sentences: Iterable[Sequence[Token]]) -> Iterator[Block]:
    """
    Read lists of words or of (word, UPOS) pairs. Each word's line is the number of its sentence.

    As CoNLL-U demands, words are put in Unicode's composed form (NFC) and lose any space around them.
    """
    if isinstance(sentences, str | bytes):
        raise TypeError("expected a list of sentences, each a list of words; `parse_text` takes a string")
    checked = (_check_sentence(sentence, number) for number, sentence in enumerate(sentences, 1))
    return blocks_of_sentences(checked, "the sentences")


def blocks_of_token_lines(chunks: Iterable[bytes], name: str, first_id: int = 1) -> Iterator[Block]:
    """Read runs of whole lines, each line a sentence with spaces or tabs between its words."""

    def sentences() -> Iterator[SplitSentence]:
        lines = (line for chunk in chunks for line in chunk.decode().split("\n")[:-1])
        for number, line in enumerate(lines, 1):
            forms = [form for form in map(_tidy, _SEPARATOR.split(line)) if form]
            if len(forms) > MAX_SENTENCE_WORDS:
                raise InputError(name, number, TOO_LONG)
            if forms:
                yield _spaced(forms, [BLANK] * len(forms), number)

    return blocks_of_sentences(sentences(), name, first_id)


def _spaced(forms: Sequence[str], tags: Sequence[str], line: int) -> SplitSentence:
    return SplitSentence(" ".join(forms), forms, tags, [BLANK] * len(forms), [line] * len(forms))


def _tidy(form: str) -> str:
    form = unicodedata.normalize("NFC", form)
    return form if form.isalnum() else _REPEATED_SPACE.sub(" ", form.strip())


def _check_sentence(sentence: Sequence[Token], number: int) -> SplitSentence:
    if isinstance(sentence, str | bytes | dict | set) or not isinstance(sentence, Iterable):
        raise TypeError(
            f"sentence {number} is {sentence!r:.40}; expected a list of words, as in [['Dogs', 'bark']]"
        )
    words = [_check_word(token, number, position) for position, token in enumerate(sentence, 1)]
    if not 0 < len(words) <= MAX_SENTENCE_WORDS:
        raise InputError(f"sentence {number}", None, TOO_LONG if words else "there are no words")
    forms, tags = zip(*words, strict=True)
    return _spaced(forms, tags, number)


def _check_word(token: object, number: int, position: int) -> tuple[str, str]:
    match token:
        case str(word):
            tag = BLANK
        case (str(word), str(tag)):
            pass
        case _:
            raise TypeError(
                f"sentence {number}, word {position} is {token!r:.40}; "
                "expected a string, or a pair of strings such as ('Dogs', 'NOUN')"
            )
    tag_id = UPOS_IDS.get(tag.strip().upper())
    if _NOT_IN_A_CELL.search(word):
        cause = f"{word!r:.40} holds a tab, a line break or something that is not text"
    elif not (form := _tidy(word)):
        cause = "the word is empty"
    elif tag_id is None:
        cause = f"{tag!r:.40} is not a universal tag; expected one of {', '.join(UPOS[1:])}"
    else:
        return form, UPOS[tag_id]
    raise InputError(f"sentence {number}, word {position}", None, cause)
