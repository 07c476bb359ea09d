"""A learnt splitter, run over a text of any length in flat memory."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from xling_parser.text.characters import Characters, Kind, is_lower, kind_of
from xling_parser.text.knowledge import SplitText
from xling_parser.text.layout import MAX_HELD_CHARACTERS, LineCues, line_breaks, mark_wraps
from xling_parser.text.multiwords import Expansions
from xling_parser.text.splitter import Splitter
from xling_parser.text.writing import Position, concatenate, write_block
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import BLOCK_WORDS
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tokens import TOO_LONG

# How many windows are split at once. They are the text whose statistics a sentence is judged by.
_WINDOWS_AT_ONCE = 3
_NARROWEST_WRAPPED_SENTENCE = 55


def split_windows(windows: Iterable[str], splitter: Splitter, name: str, first_id: int) -> Iterator[Block]:
    cues = LineCues(_is_open, is_lower, _NARROWEST_WRAPPED_SENTENCE)
    blocks = _split(_stretches(mark_wraps(windows, cues)), splitter, name, Position(first_id))
    for block in _evened(blocks):
        # Only a run of footnotes is never cut.
        if np.diff(block.offsets).max() > MAX_SENTENCE_WORDS:
            block.refuse(block.positions > MAX_SENTENCE_WORDS, TOO_LONG)
        yield block


def _is_open(line: str) -> bool:
    for character in line[:-20:-1]:
        if (kind := kind_of(character)) not in (Kind.QUOTE, Kind.CLOSE, Kind.APOSTROPHE, Kind.SPACE):
            return kind not in (Kind.STOP, Kind.FINAL, Kind.ELLIPSIS) and character not in "|፡"
    return False


def _stretches(windows: Iterable[str]) -> Iterator[str]:
    """Several windows at a time. A short rest, which would have poor statistics, joins the last stretch."""
    held: list[str] = []
    for window in windows:
        held.append(window)
        if len(held) == _WINDOWS_AT_ONCE + 2:
            yield "".join(held[:_WINDOWS_AT_ONCE])
            del held[:_WINDOWS_AT_ONCE]
    yield "".join(held)


def _split(stretches: Iterable[str], splitter: Splitter, name: str, position: Position) -> Iterator[Block]:
    text = ""
    for stretch, following in pairwise(chain(stretches, [None])):
        text = unicodedata.normalize("NFC", f"{text}{stretch}")
        characters = Characters(f"{text}\n")
        if len(characters.chunks.starts):
            split = splitter.split(characters)
            if following is None:
                end = split.tokens.stops[-1]
                # The validator allows no `SpaceAfter=No` before the paragraph that opens the next file.
                yield write_block(
                    f"{text[:end]} " if text[end:] in ("", "\n") else text, split, position, name
                )[0]
                return
            # Text still to come may move the last two ends.
            if len(settled := np.flatnonzero(split.is_end)[:-2]):
                count = settled[-1] + 1
                done = split.tokens.starts[count]
                block, position = write_block(text[:done], _first_tokens(split, count), position, name)
                yield block
                text = text[done:]
        if len(text) > MAX_HELD_CHARACTERS:
            longest = max(text.split(), key=len, default="")
            line = position.line + line_breaks(text[: text.find(longest)])
            raise InputError(
                name, line, f"the sentence passes the limit of {MAX_HELD_CHARACTERS:,} characters; split it"
            )


def _first_tokens(split: SplitText, count: int) -> SplitText:
    expansions = Expansions(split.expansions.ids[:count], split.expansions.words)
    return SplitText(split.tokens.at(np.arange(count)), split.is_end[:count], expansions)


def _evened(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same sentences in blocks of `BLOCK_WORDS`, cut where those of a CoNLL-U file would be."""
    held: Block | None = None
    for block in blocks:
        held = block if held is None else concatenate(held, block)
        while (stop := int(np.searchsorted(held.offsets, BLOCK_WORDS))) < len(held):
            yield held.part(0, stop)
            held = held.part(stop, len(held))
    if held is not None:
        yield held
