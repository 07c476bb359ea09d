"""Words with or without tags, short of CoNLL-U: one word a line, or a sentence a line as in `The/DET`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from xling_parser.treebank.block import Block
from xling_parser.treebank.cells import tidy
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import BLANK, UPOS_IDS, universal_tag
from xling_parser.treebank.tokens import TOO_LONG, SplitSentence, blocks_of_sentences

FINAL_MARKS = ".!?…。！？．｡؟۔।॥։።፧။។"
# What a corpus manager, such as Sketch Engine, puts between the words of a vertical file; or a code fence.
STRUCTURE = re.compile(r"</?(s|p|g|doc|text)(\s[^<>]*)?/?>|```\w*")
HEADER = re.compile(r'"?(word|form|token)"?[\t ,;]+"?(upos|pos|tag)"?', re.IGNORECASE)
# A word and what may be a tag of any tag set, such as NOUN, NN, PRP$ or `.`
JOINED_TAG = re.compile(r"(.+)[/_|]([A-Za-z][A-Za-z$-]{0,5}|[_.,:$#()'`]{1,2}|-[A-Z]{3}-)")
_COLUMNS = re.compile(r"""(\S.*?)\s*(?:\t|[,;]\s*|\s)\s*("?)([^\s,;"]+|[,;])\2""")
_CLOSERS = ")]}”’»」』）"
_SAMPLE_LINES = MAX_SENTENCE_WORDS


class _Word(NamedTuple):
    form: str
    tag: str
    line: int


class _Layout(NamedTuple):
    """What the opening of a vertical file shows of the whole."""

    has_tags: bool
    has_breaks: bool
    separators: set[str]  # the comma or semicolon of a CSV file

    @classmethod
    def of(cls, texts: list[str]) -> "_Layout":
        rows = [text for text in texts if text and not STRUCTURE.fullmatch(text)]
        has_tags = 2 * sum(split_row(row)[1] != BLANK for row in rows) > len(rows)
        # A spreadsheet leaves its separator in an empty row.
        separators = {mark for mark in ",;" if has_tags and 2 * sum(mark in row for row in rows) > len(rows)}
        inner_texts = "\n".join(texts).strip().split("\n")
        return cls(has_tags, not {"", "</s>", *separators}.isdisjoint(inner_texts), separators)


def blocks_of_vertical(chunks: Iterable[bytes], name: str, first_id: int = 1) -> Iterator[Block]:
    """
    Read a word on each line, with or without its UPOS.

    A blank line ends a sentence. In a file that has none, final punctuation does.
    """
    return blocks_of_sentences(_vertical_sentences(_lines(chunks), name), name, first_id)


def _vertical_sentences(lines: Iterator[tuple[int, str]], name: str) -> Iterator[SplitSentence]:
    opening = list(islice(lines, _SAMPLE_LINES))
    layout = _Layout.of([text for _, text in opening if not is_comment(text)])
    held: list[_Word] = []
    for line, text in chain(opening, lines):
        if not text or text in layout.separators or STRUCTURE.fullmatch(text):
            if held and text != "<g/>":
                yield _sentence(held, name)
                held = []
        elif not (is_comment(text) or HEADER.fullmatch(text)):
            word = _vertical_word(text, layout, name, line)
            if not layout.has_breaks and _is_complete(held) and word.form.strip(FINAL_MARKS + _CLOSERS):
                yield _sentence(held, name)
                held = []
            held.append(word)
            if len(held) > MAX_SENTENCE_WORDS:
                raise InputError(name, line, TOO_LONG)
    if held:
        yield _sentence(held, name)


def _is_complete(words: list[_Word]) -> bool:
    """Whether the last word, closing marks aside, is final punctuation."""
    last = next((word.form for word in reversed(words) if word.form.strip(_CLOSERS)), None)
    return last is not None and not last.strip(FINAL_MARKS)


def blocks_of_tagged_lines(chunks: Iterable[bytes], name: str, first_id: int = 1) -> Iterator[Block]:
    """Read a sentence on each line, its words written as `The/DET`, `The_DET` or `The|DET`."""

    def sentences() -> Iterator[SplitSentence]:
        for line, text in _lines(chunks):
            if text and not is_comment(text):
                tokens = text.split(maxsplit=MAX_SENTENCE_WORDS)
                if len(tokens) > MAX_SENTENCE_WORDS:
                    raise InputError(name, line, TOO_LONG)
                yield _sentence([_Word(*_split_token(token), line) for token in tokens], name)

    return blocks_of_sentences(sentences(), name, first_id)


def is_comment(text: str) -> bool:
    return text.startswith("# ") and text[2:].strip() not in UPOS_IDS


def split_row(text: str) -> tuple[str, str]:
    """A line's word, and its tag or `_`. Without a tab between them, the tag must look like one."""
    if "\t" in text:
        form, _, tag = text.partition("\t")
        return _unquoted(form.strip()), _unquoted(tag.strip())
    columns = _COLUMNS.fullmatch(text)
    if columns and _may_be_tag(columns[3]):
        return _unquoted(columns[1]), columns[3]
    form, tag = _split_token(text)
    return (form, tag) if _may_be_tag(tag) else (_unquoted(text.rstrip(",;") or text[:1]), BLANK)


def _may_be_tag(cell: str) -> bool:
    return bool(universal_tag(cell)) or (cell.isascii() and cell.isupper())


def _split_token(token: str) -> tuple[str, str]:
    match = JOINED_TAG.fullmatch(token)
    return (match[1], match[2]) if match else (token, BLANK)


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes the words that hold a quotation mark or its separator."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _vertical_word(text: str, layout: _Layout, name: str, line: int) -> _Word:
    has_tags = layout.has_tags
    form, tag = split_row(text) if has_tags or "\t" in text else (_unquoted(text), BLANK)
    if tag != BLANK and not layout.separators and text.endswith(f" {tag}") and "\t" not in text:
        # Only spaces separate here, so a comma before the tag belongs to the word.
        form = text.removesuffix(tag).strip()
    if "\t" in tag:
        cause = "expected a word and at most a tag; name further columns in a first line `# global.columns =`"
        raise InputError(name, line, cause)
    if has_tags and tag == BLANK and form in UPOS_IDS and len(form) > 1:
        raise InputError(name, line, "there is a tag but no word")
    if has_tags and tag == BLANK and " " in form and "\t" not in text:
        raise InputError(
            name, line, f"expected a word and its tag, found {text!r:.40}; start a title with `# `"
        )
    return _Word(form, tag, line)


def _lines(chunks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    texts = (text for chunk in chunks for text in chunk.decode().split("\n")[:-1])
    return enumerate((text.lstrip("\ufeff").strip() for text in texts), 1)


def _sentence(words: list[_Word], name: str) -> SplitSentence:
    tags = []
    for word in words:
        if (tag := universal_tag(word.tag)) is None:
            raise InputError(
                name, word.line, f"{word.tag!r:.40} is not a universal tag; give UPOS, or no tags"
            )
        tags.append(tag)
    forms = [tidy(word.form) for word in words]
    return SplitSentence(" ".join(forms), forms, tags, [BLANK] * len(forms), [word.line for word in words])
