"""
The spaCy component: `nlp.add_pipe("xling")`.

spaCy imports this module whenever it starts, through an entry point, so the parser is imported only on use.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, MorphAnalysis, Token

import xling_parser
from xling_parser.treebank.tags import BLANK, UPOS_IDS

if TYPE_CHECKING:
    from xling_parser import Parser, Sentence, Word


@Language.factory(
    "xling",
    default_config={"model": None, "split_words": False, "threads": None, "device": "cpu", "options": {}},
    assigns=[
        "token.pos",
        "token.tag",
        "token.morph",
        "token.lemma",
        "token.head",
        "token.dep",
        "token.is_sent_start",
        "doc.sents",
    ],
)
def create_component(
    nlp: Language,
    name: str,
    model: str | None,
    split_words: bool,
    threads: int | None,
    device: str,
    options: dict,
) -> "Component":
    """`model`, `threads` and `device` are those of `load`, and `options` those of `Parser.with_options`."""
    return Component(
        xling_parser.load(model, threads=threads, device=device).with_options(**options), split_words
    )


class Component:
    """Parses each `Doc` by itself, so its trees do not depend on what shares its batch."""

    def __init__(self, parser: "Parser", split_words: bool = False) -> None:
        self.parser, self._split_words = parser, split_words

    def __call__(self, doc: Doc) -> Doc:
        if self._split_words:
            doc = self._with_our_tokens(doc)
        if not len(doc):
            return doc
        sentences = self._sentences(doc)
        parsed = self.parser.parse([[_given_word(token) for token in tokens] for tokens in sentences])
        _annotate(doc, sentences, parsed)
        return doc

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """The tokens that are words, in the sentences that the doc has or else in ours."""
        if doc.has_annotation("SENT_START"):
            starts = [span.start_char for span in doc.sents]
        else:
            starts = [spans[0][0] for spans in xling_parser.locate(self.parser.split(doc.text), doc.text)]
        sentences: dict[int, list[Token]] = {}
        for token in doc:
            if not token.is_space:
                sentences.setdefault(max(bisect_right(starts, token.idx), 1), []).append(token)
        return list(sentences.values())

    def _with_our_tokens(self, doc: Doc) -> Doc:
        text, sentences = doc.text, self.parser.split(doc.text)
        spans: list[tuple[int, int]] = []
        sentence_starts = set()
        for sentence, token_spans in zip(sentences, xling_parser.locate(sentences, text), strict=True):
            sentence_starts.add(token_spans[0][0])
            spans += _word_spans(sentence, token_spans, text)
        words, spaces, is_start = [], [], []
        for (start, end), (following, _) in pairwise([(0, 0), *spans, (len(text), 0)]):
            has_space = start < end < following and text[end] == " "
            if start < end:
                words.append(text[start:end])
                spaces.append(has_space)
                is_start.append(start in sentence_starts)
            # spaCy keeps any further space as a token.
            if gap := text[end + has_space : following]:
                words.append(gap)
                spaces.append(False)
                is_start.append(False)
        new = Doc(
            doc.vocab, words, spaces, user_data=doc.user_data, sent_starts=[1 if s else -1 for s in is_start]
        )
        # `nlp.pipe(as_tuples=True)` keeps each text's companion here.
        new._context = doc._context
        return new


def _word_spans(
    sentence: "Sentence", spans: Sequence[tuple[int, int]], text: str
) -> Iterator[tuple[int, int]]:
    """spaCy's tokens must spell the text, so "don't" is split into its words, but French "du" is not."""
    for token, (start, end) in zip(sentence.tokens, spans, strict=True):
        forms = [word.form for word in token.words]
        if "".join(forms) == text[start:end]:
            yield from pairwise(accumulate(map(len, forms), initial=start))
        else:
            yield start, end


def _given_word(token: Token) -> "Word":
    return xling_parser.Word(
        # A token that was merged from others may hold a line break.
        form=" ".join(token.text.replace("\0", "\ufffd").split()),
        lemma=" ".join(token.lemma_.split()),
        upos=token.pos_ if token.pos_ in UPOS_IDS else BLANK,
        feats=str(token.morph),
    )


def _annotate(doc: Doc, sentences: Sequence[Sequence[Token]], parsed: Sequence["Sentence"]) -> None:
    # A token of spaces hangs from the word before it, as in spaCy's own models, or else from the first word.
    heads, deprels = np.full(len(doc), -1), ["dep"] * len(doc)
    for tokens, sentence in zip(sentences, parsed, strict=True):
        for token, word in zip(tokens, sentence, strict=True):
            token.pos_ = word.upos
            token.tag_ = token.tag_ or (word.upos if word.xpos == BLANK else word.xpos)
            token.lemma_ = token.lemma_ or (token.text if word.lemma == BLANK else word.lemma)
            token.morph = MorphAnalysis(doc.vocab, word.feats)
            heads[token.i] = tokens[word.head - 1].i if word.head else token.i
            deprels[token.i] = word.deprel if word.head else "ROOT"
    last_word = sentences[0][0].i if sentences else 0
    for token in doc:
        if token.is_space:
            token.pos_, token.tag_, token.lemma_ = "SPACE", "_SP", token.text
            token.morph = MorphAnalysis(doc.vocab, BLANK)
            heads[token.i] = last_word
        else:
            last_word = token.i
    if not sentences:
        deprels[0] = "ROOT"
    # All at once: setting heads one by one takes quadratic time. The sentence starts follow from them.
    labels = np.array([doc.vocab.strings.add(deprel) for deprel in deprels], np.uint64)
    arcs: Any = np.column_stack([(heads - np.arange(len(doc))).astype(np.uint64), labels])
    doc.from_array(["HEAD", "DEP"], arcs)
