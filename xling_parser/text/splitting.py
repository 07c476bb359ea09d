"""Raw text as a stream of blocks, with the spacing that gives the text back."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from xling_parser.text.layout import cut_windows
from xling_parser.treebank.block import Block
from xling_parser.treebank.files import to_utf8
from xling_parser.treebank.tokens import blocks_of_sentences

if TYPE_CHECKING:
    from xling_parser.text.splitter import Splitter


def blocks_of_text(text: str, *, splitter: "Splitter | None" = None) -> Iterator[Block]:
    """Split a string. `Block.lines` counts its lines."""
    if not isinstance(text, str):
        raise TypeError(f"the text is {text!r:.40}; expected a string")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return blocks_of_text_pieces([to_utf8(text, "the text")], "the text", splitter=splitter)


def blocks_of_text_pieces(
    pieces: Iterable[bytes], name: str, first_id: int = 1, *, splitter: "Splitter | None" = None
) -> Iterator[Block]:
    """
    Split UTF-8 text that has LF for line ends and comes cut between any two characters.

    Without a `splitter`, ICU's rules do it.
    """
    if splitter is None:
        from xling_parser.text.icu_rules import icu_sentences

        return blocks_of_sentences(icu_sentences(cut_windows(pieces), name), name, first_id)
    from xling_parser.text.streaming import split_windows

    return split_windows(cut_windows(pieces), splitter, name, first_id)
