"""Finding tokens again in the text that they were split from."""

import unicodedata
from collections.abc import Iterable

from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.sentence import Sentence


def locate(sentences: Iterable[Sentence], text: str) -> list[list[tuple[int, int]]]:
    """
    For each sentence, where each of its `tokens` starts and ends in `text`, which they were split from.

    Splitting composes accents and tidies spaces, so a token need not be spelt exactly as the text has it.
    """
    at, result = 0, []
    for sentence in sentences:
        spans = []
        for token in sentence.tokens:
            while at < len(text) and not text.startswith(token.form, at) and not _visible(text[at]):
                at += 1
            spans.append((at, at := _end_of(token.form, text, at)))
        result.append(spans)
    return result


def _end_of(form: str, text: str, start: int) -> int:
    if text.startswith(form, start):
        return start + len(form)
    wanted, end = _visible(form), start
    missing = len(wanted)
    while missing > 0 and end < len(text):
        missing -= len(_visible(text[end]))
        end += 1
    if _visible(text[start:end]) != wanted:
        raise UsageError(
            f"the text has {text[start:end]!r:.40} at {start}, where the token {form!r:.40} is due"
        )
    return end


def _visible(text: str) -> str:
    """Decomposed, and without spaces, controls and invisible formatting."""
    decomposed = unicodedata.normalize("NFD", text)
    return "".join(c for c in decomposed if not c.isspace() and unicodedata.category(c) not in ("Cc", "Cf"))
