"""Splitters: the shipped ones, and those learnt from a user's sentences."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from xling_parser.text.characters import Characters
from xling_parser.text.hashing import Spans
from xling_parser.text.knowledge import Knowledge, SplitText
from xling_parser.text.multiwords import Expansions
from xling_parser.text.recognition import DATA, recognize_lines, source_languages
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import NO_TAG, UPOS_IDS
from xling_parser.treebank.word_list import ListedWord

GENERAL = "general"
_RECOGNIZING = b"xling splitter 1: each passage as its language"
# More raw text than this changes its statistics too little to be worth the time.
_MOST_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits with one language's `knowledge` or, with none, each passage as the language that it is in."""

    knowledge: Knowledge | None = None

    @staticmethod
    def learn(
        blocks: Iterable[Block],
        *,
        text: Iterable[str] = (),
        words: Sequence[ListedWord] = (),
        base: "Splitter | None" = None,
    ) -> "Splitter":
        """
        Learn from the sentences and tokens of `blocks`, from listed `words`, and from passages of raw `text`.

        Without a `base` that is for one language, the start is the shipped splitter for the language
        that the sentences, or else the text, are in.
        """
        from xling_parser.text.gold import GoldToken, gold_sentences, gold_text
        from xling_parser.text.learning import learn

        sentences, sample = gold_sentences(blocks), _sample(text)
        start = base.knowledge if base else None
        if start is None:
            if not sentences and not sample.strip() and not words:
                return Splitter()
            shown = gold_text(sentences[:1000]).text if sentences else Characters(f"{sample}\n")
            start = shipped_knowledge(_main_language(shown))
        forms = [(unicodedata.normalize("NFC", word.form).strip(), word.upos) for word in words]
        listed = [GoldToken(form, True, (form,), (UPOS_IDS.get(tag, NO_TAG),)) for form, tag in forms if form]
        # Stored weights are rounded, and a splitter must split alike before and after it is saved.
        return Splitter.from_bytes(learn(sentences, start, listed, sample).to_bytes())

    def to_bytes(self) -> bytes:
        return self.knowledge.to_bytes() if self.knowledge else _RECOGNIZING

    @staticmethod
    def from_bytes(data: bytes) -> "Splitter":
        return Splitter(None if data == _RECOGNIZING else Knowledge.from_bytes(data, "the model's splitter"))

    def split(self, text: Characters) -> SplitText:
        """The text must hold something besides spacing."""
        if self.knowledge:
            return self.knowledge.split(text)
        lines, languages = recognize_lines(text)
        used = np.unique(languages.ids).tolist()
        if len(used) == 1:
            return shipped_knowledge(languages.values[used[0]]).split(text)
        parts = []
        for language in used:
            # All lines of a language form one text, whose statistics they share.
            own = lines.at(languages.ids == language)
            part = Characters("".join([text.text[start:stop] for start, stop in zip(*own, strict=True)]))
            split, places = shipped_knowledge(languages.values[language]).split(part), own.positions()
            parts.append(
                split._replace(tokens=Spans(places[split.tokens.starts], places[split.tokens.stops]))
            )
        return _interleave(parts)


def shipped_splitter(language: str | None = None) -> Splitter:
    """
    The splitter for a source language's code. Any other code gets the general cues alone.

    With no code, each passage is split as the language that it is recognised to be in.
    """
    return Splitter(None if language is None else shipped_knowledge(language))


def shipped_knowledge(language: str) -> Knowledge:
    return _load(language if language in source_languages() else GENERAL)


@lru_cache(32)
def _load(name: str) -> Knowledge:
    """A language's file holds only how its weights differ from the general ones."""
    path = knowledge_path(DATA, name)
    knowledge = Knowledge.from_bytes(path.read_bytes(), str(path))
    return knowledge if name == GENERAL else knowledge.plus_weights(_load(GENERAL))


def knowledge_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.npz"


def _sample(passages: Iterable[str]) -> str:
    kept, size = [], 0
    for passage in [passages] if isinstance(passages, str) else passages:
        kept.append(passage[:_MOST_CHARACTERS])
        if (size := size + len(passage)) >= _MOST_CHARACTERS:
            break
    return unicodedata.normalize("NFC", "\n".join(kept))


def _main_language(text: Characters) -> str:
    if not len(text.chunks.starts):
        return ""
    lines, languages = recognize_lines(text)
    return languages.values[int(np.bincount(languages.ids, lines.lengths).argmax())]


def _interleave(parts: Sequence[SplitText]) -> SplitText:
    ids, words = [], [""]
    for expansions in (part.expansions for part in parts):
        ids.append(np.where(expansions.ids > 0, expansions.ids + len(words) - 1, 0))
        words += expansions.words[1:]
    tokens = Spans(*np.hstack([part.tokens for part in parts]))
    order = np.argsort(tokens.starts)
    is_end = np.concatenate([part.is_end for part in parts])
    return SplitText(tokens.at(order), is_end[order], Expansions(np.concatenate(ids)[order], words))
