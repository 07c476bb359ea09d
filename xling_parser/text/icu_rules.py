"""Raw text, split into sentences and words by ICU's rules, for the models that have no learnt splitter."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from xling_parser.text.layout import (
    FINAL_MARKS,
    MAX_HELD_CHARACTERS,
    PARAGRAPH_BREAK,
    LineCues,
    escape,
    line_breaks,
    mark_wraps,
)
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import BLANK
from xling_parser.treebank.tokens import TOO_LONG, SplitSentence

_CLOSERS = "\"'”’“‘»«›)]}）」』】 \xa0\u202f"
# Between words: spaces, controls and zero-width spaces, with any direction marks and joiners that follow.
# A narrow no-break space inside a word groups digits, or holds a Mongolian suffix.
_SPACING = r"\s\x00-\x1f\x7f\u200b\ufeff"
_GAP = re.compile(
    rf"(?!(?<=\w)\u202f\w| \w)[{_SPACING}][{_SPACING}\xad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069]*"
)
_SOFT_SPACING = re.compile(r"[^\n\u2029]")
# What ICU would cut up, or end a sentence in: addresses, initials and the commonest titles.
_ONE_WORD = re.compile(
    r"(?<![A-Za-z0-9_.+-])(?:"
    r"(?:https?://|www\.)[!#-;=?-~]*[A-Za-z0-9/=]|[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9.-]+\.[A-Za-z]{2,})"
    r"|(?<![^\s(])(?:(?:[A-Z]\.){1,4}[A-Z]|[A-HJ-ZА-Ю]|Mrs?|Ms|Dr|Prof|St|Mme|Sra?|e\.g|i\.e|vs|cf)\.(?= )"
)


def icu_sentences(windows: Iterable[str], name: str) -> Iterator[SplitSentence]:
    return _sentences(mark_wraps(windows, LineCues(_is_open, str.islower, 0)), name)


def _is_open(line: str) -> bool:
    """Whether the line lacks a mark that ends a sentence."""
    return _simplify(f"{line[-20:]} ").rstrip(_CLOSERS)[-1:] not in FINAL_MARKS


def _simplify(text: str) -> str:
    """What ICU is shown: text of equal length, with plain spaces for gaps and letters for `_ONE_WORD`."""
    text = _GAP.sub(lambda gap: _SOFT_SPACING.sub(" ", gap[0]), text)
    return _ONE_WORD.sub(lambda word: ("X" if word[0][0].isupper() else "x") * len(word[0]), text)


def _sentences(windows: Iterable[str], name: str) -> Iterator[SplitSentence]:
    from icu4py.breakers import SentenceBreaker

    text, line, is_first, opens_paragraph = "", 1, True, True
    for window, following in pairwise(chain(windows, [None])):
        text = unicodedata.normalize("NFC", f"{text}{window}")
        simple = _simplify(text)
        # ICU's own offsets count UTF-16 units, so the lengths of its strings are added up instead.
        starts, at = [], 0
        for segment in SentenceBreaker(simple, ""):
            if words := segment.lstrip():
                starts.append(at + len(segment) - len(words))
            at += len(segment)
        # Text still to come may move the last boundary.
        bounds = [*starts, len(text)] if following is None else starts[:-1]
        for start, stop in pairwise(bounds):
            before = text[:start] if is_first else ""
            line += line_breaks(before)
            is_last = following is None and stop == len(text)
            sentence = _split_words(text[start:stop], simple[start:stop], line, before, is_last)
            if len(sentence.forms) > MAX_SENTENCE_WORDS:
                raise InputError(name, line, TOO_LONG)
            yield sentence._replace(opens_paragraph=opens_paragraph)
            line += line_breaks(text[start:stop])
            is_first, opens_paragraph = False, bool(PARAGRAPH_BREAK.search(simple, start, stop))
        done = bounds[-1] if len(bounds) > 1 else 0
        if len(text) - done > MAX_HELD_CHARACTERS:
            line += line_breaks(text[done : starts[-1]]) if starts else 0
            raise InputError(
                name, line, f"{TOO_LONG} (no end was found in {MAX_HELD_CHARACTERS:,} characters)"
            )
        text = text[done:]


def _split_words(text: str, simple: str, line: int, before: str, is_last: bool) -> SplitSentence:
    """`text` runs from a sentence's first word to the next one's. `before` is space that opens the input."""
    from icu4py.breakers import WordBreaker

    spans, at = [], 0
    for segment in WordBreaker(simple, ""):
        at += len(segment)
        # A combining mark clings even to a space.
        if word := segment.strip():
            start = at - len(segment.lstrip())
            spans.append((start, start + len(word)))
    forms = [text[start:stop] for start, stop in spans]
    gaps = [text[stop:start] for (_, stop), (start, _) in pairwise([*spans, (len(text), 0)])]
    if is_last and gaps[-1] in ("", "\n"):
        # The validator allows no `SpaceAfter=No` before the paragraph that opens the next file.
        gaps[-1] = " "
    miscs, lines = [], []
    for gap in gaps:
        lines.append(line)
        if gap == " ":
            miscs.append(BLANK)
        else:
            miscs.append(f"SpacesAfter={escape(gap)}" if gap else "SpaceAfter=No")
            line += line_breaks(gap)
    if before:
        miscs[0] = f"{miscs[0]}|SpacesBefore={escape(before)}".removeprefix(f"{BLANK}|")
    comment = "".join([f"{form} " if gap else form for form, gap in zip(forms, gaps, strict=True)]).rstrip()
    return SplitSentence(comment, forms, [BLANK] * len(forms), miscs, lines)
