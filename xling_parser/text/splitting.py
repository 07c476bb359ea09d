"""Raw text, split into sentences and words by ICU's rules, with the spacing that gives the text back."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import to_utf8
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import BLANK
from xling_parser.treebank.tokens import TOO_LONG, SplitSentence, blocks_of_sentences

_WINDOW_CHARACTERS = 1 << 16
_MAX_HELD_CHARACTERS = 500_000

# Stands for a line break that only wraps. Reading has turned every real CR into LF.
_WRAP = "\r"
_WRAP_WIDTHS = range(30, 201)
_FULL_LINE = 0.8
_FINAL_MARKS = ".!?…。！？．｡؟۔।॥։።፧။។"
_FINAL_MARK = re.compile(f"[{_FINAL_MARKS}]")
_CLOSERS = "\"'”’“‘»«›)]}）」』】 \xa0\u202f"
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_PARAGRAPH_BREAK = re.compile(r"(\n\s*\n|\u2029)")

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
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", _WRAP: r"\n"}


def blocks_of_text(text: str) -> Iterator[Block]:
    """Split a string. `Block.lines` counts its lines."""
    if not isinstance(text, str):
        raise TypeError(f"the text is {text!r:.40}; expected a string")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return blocks_of_text_pieces([to_utf8(text, "the text")], "the text")


def blocks_of_text_pieces(pieces: Iterable[bytes], name: str, first_id: int = 1) -> Iterator[Block]:
    """Split UTF-8 text that has LF for line ends and comes cut between any two characters."""
    return blocks_of_sentences(_sentences(_mark_wraps(_windows(pieces)), name), name, first_id)


def _windows(pieces: Iterable[bytes]) -> Iterator[str]:
    """Cut at fixed places, so that a file and a string are split alike."""
    text = ""
    for piece in pieces:
        text += piece.decode()
        whole = len(text) - len(text) % _WINDOW_CHARACTERS
        yield from (text[at : at + _WINDOW_CHARACTERS] for at in range(0, whole, _WINDOW_CHARACTERS))
        text = text[whole:]
    if text:
        yield text


def _mark_wraps(windows: Iterable[str]) -> Iterator[str]:
    """The same text, with `_WRAP` for each line break that should not end a sentence."""
    held = ""
    for window, following in pairwise(chain(windows, [""])):
        parts = _PARAGRAPH_BREAK.split(held + window)
        parts[::2] = map(_mark_paragraph, parts[::2])
        marked = "".join(parts)
        # The last paragraph is judged again with what follows it; if it is long, just its last lines are.
        tail = parts[-1][-_WINDOW_CHARACTERS // 2 :] if following else ""
        if len(tail) < len(parts[-1]):
            tail = tail.replace(_WRAP, "\n").partition("\n")[2]
        yield marked[: len(marked) - len(tail)]
        held = tail.replace(_WRAP, "\n")


def _mark_paragraph(paragraph: str) -> str:
    """
    A line wraps if it is open and the next starts in lower case, or if it is full in wrapped prose.

    Prose is wrapped if half of its lines are full, and a quarter of those are open.
    """
    body = paragraph.strip()
    if "\n" not in body:
        return paragraph
    lines = body.split("\n")
    texts = [line.strip() for line in lines]
    # The widest lines may hold something that could not be wrapped.
    width = sorted(map(len, texts))[len(texts) * 9 // 10]
    is_open = [_is_open(text) for text in texts[:-1]]
    is_full = [
        len(text) + len(after.partition(" ")[0][:20]) >= _FULL_LINE * width and not _LIST_ITEM.match(after)
        for text, after in pairwise(texts)
    ]
    is_punctuated = bool(_FINAL_MARK.search(body))
    wraps = sum(full and open_ for full, open_ in zip(is_full, is_open, strict=True))
    is_wrapped = is_punctuated and width in _WRAP_WIDTHS and 4 * wraps >= sum(is_full) >= len(is_full) / 2
    # Lower case says nothing in a transcript that has neither capitals nor full stops.
    case_tells = is_punctuated or body[0].isupper()
    marked = [lines[0]]
    for line, text, full, open_ in zip(lines[1:], texts[1:], is_full, is_open, strict=True):
        goes_on = (is_wrapped and full) or (open_ and case_tells and text[:1].islower())
        marked += [_WRAP if goes_on else "\n", line]
    return paragraph.replace(body, "".join(marked), 1)


def _is_open(line: str) -> bool:
    """Whether the line lacks a mark that ends a sentence."""
    return _simplify(f"{line[-20:]} ").rstrip(_CLOSERS)[-1:] not in _FINAL_MARKS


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
            line += _line_breaks(before)
            is_last = following is None and stop == len(text)
            sentence = _split_words(text[start:stop], simple[start:stop], line, before, is_last)
            if len(sentence.forms) > MAX_SENTENCE_WORDS:
                raise InputError(name, line, TOO_LONG)
            yield sentence._replace(opens_paragraph=opens_paragraph)
            line += _line_breaks(text[start:stop])
            is_first, opens_paragraph = False, bool(_PARAGRAPH_BREAK.search(simple, start, stop))
        done = bounds[-1] if len(bounds) > 1 else 0
        if len(text) - done > _MAX_HELD_CHARACTERS:
            line += _line_breaks(text[done : starts[-1]]) if starts else 0
            raise InputError(
                name, line, f"{TOO_LONG} (no end was found in {_MAX_HELD_CHARACTERS:,} characters)"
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
            miscs.append(f"SpacesAfter={_escape(gap)}" if gap else "SpaceAfter=No")
            line += _line_breaks(gap)
    if before:
        miscs[0] = f"{miscs[0]}|SpacesBefore={_escape(before)}".removeprefix(f"{BLANK}|")
    comment = "".join([f"{form} " if gap else form for form, gap in zip(forms, gaps, strict=True)]).rstrip()
    return SplitSentence(comment, forms, [BLANK] * len(forms), miscs, lines)


def _line_breaks(text: str) -> int:
    return text.count("\n") + text.count(_WRAP)


def _escape(gap: str) -> str:
    return "".join([_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in gap])
