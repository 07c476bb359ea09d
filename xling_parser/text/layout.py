"""Raw text in windows of a fixed size, with the line breaks that only wrap told from the others."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

_WINDOW_CHARACTERS = 1 << 16
MAX_HELD_CHARACTERS = 500_000

# Stands for a line break that only wraps. Reading has turned every real CR into LF.
WRAP = "\r"
_WRAP_WIDTHS = range(30, 201)
_FULL_LINE = 0.8
FINAL_MARKS = ".!?…。！？．｡؟۔।॥։።፧။។"
_FINAL_MARK = re.compile(f"[{FINAL_MARKS}]")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
PARAGRAPH_BREAK = re.compile(r"(\n\s*\n|\u2029)")

_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", WRAP: r"\n"}


class LineCues(NamedTuple):
    """How a splitter reads lines."""

    is_open: Callable[[str], bool]  # whether a line lacks a mark that ends a sentence
    is_lower: Callable[[str], bool]  # whether a line's first character shows that it opens no sentence
    narrowest_sentence: int  # a paragraph with no final mark before its end is wrapped only from this width


def cut_windows(pieces: Iterable[bytes]) -> Iterator[str]:
    """Cut at fixed places, so that a file and a string are split alike."""
    text = ""
    for piece in pieces:
        text += piece.decode()
        whole = len(text) - len(text) % _WINDOW_CHARACTERS
        yield from (text[at : at + _WINDOW_CHARACTERS] for at in range(0, whole, _WINDOW_CHARACTERS))
        text = text[whole:]
    if text:
        yield text


def mark_wraps(windows: Iterable[str], cues: LineCues) -> Iterator[str]:
    """The same text, with `WRAP` for each line break that should not end a sentence."""
    held = ""
    for window, following in pairwise(chain(windows, [""])):
        parts = PARAGRAPH_BREAK.split(held + window)
        parts[::2] = [_mark_paragraph(paragraph, cues) for paragraph in parts[::2]]
        marked = "".join(parts)
        # The last paragraph is judged again with what follows it; if it is long, just its last lines are.
        tail = parts[-1][-_WINDOW_CHARACTERS // 2 :] if following else ""
        if len(tail) < len(parts[-1]):
            tail = tail.replace(WRAP, "\n").partition("\n")[2]
        yield marked[: len(marked) - len(tail)]
        held = tail.replace(WRAP, "\n")


def _mark_paragraph(paragraph: str, cues: LineCues) -> str:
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
    is_open = [cues.is_open(text) for text in texts[:-1]]
    is_full = [
        len(text) + len(after.partition(" ")[0][:20]) >= _FULL_LINE * width and not _LIST_ITEM.match(after)
        for text, after in pairwise(texts)
    ]
    is_punctuated = bool(_FINAL_MARK.search(body))
    wraps = sum(full and open_ for full, open_ in zip(is_full, is_open, strict=True))
    is_wrapped = is_punctuated and width in _WRAP_WIDTHS and 4 * wraps >= sum(is_full) >= len(is_full) / 2
    if width < cues.narrowest_sentence and not _FINAL_MARK.search(body, 0, len(body) - 3):
        is_wrapped = False
    # Lower case says nothing in a transcript that has neither capitals nor full stops.
    case_tells = is_punctuated or body[0].isupper()
    marked = [lines[0]]
    for line, text, full, open_ in zip(lines[1:], texts[1:], is_full, is_open, strict=True):
        goes_on = (is_wrapped and full) or (open_ and case_tells and cues.is_lower(text[:1]))
        marked += [WRAP if goes_on else "\n", line]
    return paragraph.replace(body, "".join(marked), 1)


def line_breaks(text: str) -> int:
    return text.count("\n") + text.count(WRAP)


def escape(gap: str) -> str:
    return "".join([_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in gap])
