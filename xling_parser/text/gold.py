"""Annotated sentences as the raw text that they would have been, with the places of their tokens."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xling_parser.text.characters import Characters, Kind, kind_of
from xling_parser.text.hashing import Spans
from xling_parser.treebank.block import Block
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, NO_TAG, UPOS_IDS, Field

PARAGRAPH = 10
_UNSPACED = (Kind.UNSPACED, Kind.HIRAGANA, Kind.KATAKANA)
_CLOSING = (Kind.STOP, Kind.FINAL, Kind.ELLIPSIS, Kind.COMMA, Kind.COLON, Kind.CLOSE)


class GoldToken(NamedTuple):
    form: str
    is_spaced: bool
    words: tuple[str, ...]
    tags: tuple[int, ...]

    @property
    def is_punctuation(self) -> bool:
        return not any(map(str.isalnum, self.form))


GoldSentence = list[GoldToken]


class GoldText(NamedTuple):
    text: Characters
    tokens: Spans
    is_end: np.ndarray  # (token,) whether it ends a sentence
    annotation: list[GoldToken]


def gold_sentences(blocks: Iterable[Block]) -> list[GoldSentence]:
    """
    Spacing is taken from `# text`, or else from `SpaceAfter`.

    Where they show none, spaces were probably put between all tokens, and text is not written so. Every
    other paragraph then gets the usual spacing, and the rest teach the text that is spaced in the same way.
    """
    sentences = [tokens for block in blocks for sentence in block if (tokens := _tokens(sentence))]
    is_bare = [all(token.is_spaced for token in sentence[:-1]) for sentence in sentences]
    if sum(is_bare) < 0.8 * len(sentences):
        return sentences
    return [
        _spaced_as_usual(sentence)
        if bare and (number // PARAGRAPH % 2 == 0 or _is_unspaced(sentence))
        else sentence
        for number, (sentence, bare) in enumerate(zip(sentences, is_bare, strict=True))
    ]


def _tokens(sentence: Sentence) -> GoldSentence:
    tokens: GoldSentence = []
    last_in_range = 0
    for row in unicodedata.normalize("NFC", sentence.conllu).split("\n"):
        cells = row.split("\t")
        first, _, last = cells[0].strip().partition("-")
        if not first.isdecimal():
            continue
        form, is_spaced = cells[Field.FORM].strip(), "SpaceAfter=No" not in cells[Field.MISC]
        tag = UPOS_IDS.get(cells[Field.UPOS].upper(), NO_TAG)
        if last:
            last_in_range = int(last)
            tokens.append(GoldToken(form, is_spaced, (), ()))
        elif int(first) <= last_in_range:
            tokens[-1] = tokens[-1]._replace(words=(*tokens[-1].words, form), tags=(*tokens[-1].tags, tag))
        else:
            tokens.append(GoldToken(form, is_spaced, (form,), (tag,)))
    tokens = [token for token in tokens if token.form and Kind.SPACE not in _edge_kinds(token)]
    if not tokens or all(token.form == BLANK for token in tokens):
        return []
    return _spaced_as_in(unicodedata.normalize("NFC", sentence.metadata.get("text", "")), tokens)


def _edge_kinds(token: GoldToken) -> tuple[Kind, Kind]:
    return kind_of(token.form[0]), kind_of(token.form[-1])


def _spaced_as_in(text: str, tokens: GoldSentence) -> GoldSentence:
    """The tokens with the spacing of `text`, if they spell it."""
    spaced = []
    for token in tokens[:-1]:
        if not text.startswith(token.form):
            return tokens
        rest = text[len(token.form) :]
        text = rest.lstrip()
        is_spaced = token.is_spaced and len(text) < len(rest)
        spaced.append(token if is_spaced == token.is_spaced else token._replace(is_spaced=is_spaced))
    return [*spaced, tokens[-1]]


def _is_unspaced(sentence: GoldSentence) -> bool:
    return 2 * sum(kind_of(token.form[0]) in _UNSPACED for token in sentence) >= len(sentence)


def _spaced_as_usual(sentence: GoldSentence) -> GoldSentence:
    if _is_unspaced(sentence):
        return [token._replace(is_spaced=False) for token in sentence]
    spaced, in_quotes = [], False
    for token, following in pairwise(sentence):
        kind, next_kind = kind_of(token.form[0]), kind_of(following.form[0])
        in_quotes ^= token.is_punctuation and kind == Kind.QUOTE
        opens = token.is_punctuation and (kind == Kind.OPEN or (kind == Kind.QUOTE and in_quotes))
        closes = following.is_punctuation and (
            next_kind in _CLOSING or (next_kind == Kind.QUOTE and in_quotes)
        )
        spaced.append(token._replace(is_spaced=not (opens or closes)))
    return [*spaced, sentence[-1]]


def is_punctuated(sentences: Sequence[GoldSentence]) -> bool:
    return 3 * sum(sentence[-1].is_punctuation for sentence in sentences) >= len(sentences)


def gold_text(sentences: Sequence[GoldSentence]) -> GoldText:
    """The sentences, in paragraphs of `PARAGRAPH`."""
    tokens = [token for sentence in sentences for token in sentence]
    is_end = np.zeros(len(tokens), bool)
    is_end[np.cumsum([len(sentence) for sentence in sentences]) - 1] = True
    gaps = [" " if token.is_spaced else "" for token in tokens]
    for number, last in enumerate(np.flatnonzero(is_end).tolist(), 1):
        if number % PARAGRAPH == 0 or number == len(sentences):
            gaps[last] = "\n\n"
        elif not gaps[last] and not _is_unspaced(sentences[number - 1]):
            # Treebanks put `SpaceAfter=No` where a line ended, too.
            gaps[last] = " "
    pieces = [token.form + gap for token, gap in zip(tokens, gaps, strict=True)]
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    spans = Spans(starts, starts + np.array([len(token.form) for token in tokens]))
    return GoldText(Characters("".join(pieces)), spans, is_end, tokens)


def lower_cased(sentences: Iterable[GoldSentence]) -> list[GoldSentence]:
    return [[token._replace(form=token.form.lower()) for token in sentence] for sentence in sentences]


def transcribed(sentences: Iterable[GoldSentence]) -> list[GoldSentence]:
    """The sentences without their punctuation."""
    bare = [
        [
            token._replace(is_spaced=kind_of(token.form[-1]) not in _UNSPACED)
            for token in sentence
            if not token.is_punctuation
        ]
        for sentence in sentences
    ]
    return [sentence for sentence in bare if sentence]
