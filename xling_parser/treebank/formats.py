"""Reading a file in any of the input formats."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from xling_parser.treebank import detection, files
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.placeholders import without_placeholder_tags
from xling_parser.treebank.tagged import blocks_of_tagged_lines, blocks_of_vertical
from xling_parser.treebank.tokens import blocks_of_token_lines

logger = logging.getLogger(__name__)

FORMATS = ("conllu", "tokens", "text", "vertical", "tagged")
# Makes blocks of raw text, from its pieces, the name of its file and the first `sent_id`.
SplitText = Callable[[Iterable[bytes], str, int], Iterator[Block]]

_LINE_READERS = {
    "tokens": blocks_of_token_lines,
    "vertical": blocks_of_vertical,
    "tagged": blocks_of_tagged_lines,
}


def read_blocks(
    path: files.StrPath, format: str | None = None, first_id: int = 1, *, split_text: SplitText
) -> Iterator[Block]:
    """
    Read a file, or standard input for `-`, in one of `FORMATS`.

    With no format, its name and its first lines tell. Sentences that do not come as CoNLL-U get
    `sent_id`s from `first_id` on.
    """
    if format is not None and format not in FORMATS:
        raise UsageError(f"the input format is {format!r}; expected one of {', '.join(FORMATS)}")
    return without_placeholder_tags(_read_blocks(path, format, first_id, split_text))


def _read_blocks(
    path: files.StrPath, format: str | None, first_id: int, split_text: SplitText
) -> Iterator[Block]:
    name, pieces = files.display_name(path), files.read_pieces(path)
    # A pipe cannot be opened again, so what was looked at is put back.
    opening = next(pieces, b"")
    pieces = chain([opening], pieces)
    is_guess = format is None and not files.CONLLU_NAME.search(name)
    format = detection.detect_format(opening, name) if is_guess else format or "conllu"
    if format == "tokens" and detection.has_joined_tags(opening):
        format = "tagged"
    if format == "conllu":
        blocks = scan_conllu(files.whole_lines(pieces, name), name)
    elif format == "text":
        blocks = split_text(pieces, name, first_id)
    else:
        blocks = _LINE_READERS[format](files.whole_lines(pieces, name), name, first_id)
    if is_guess and format == "vertical":
        logger.info("%s is read as one word a line; %s", name, detection.IF_PROSE)
    try:
        for block in blocks:
            yield replace(block, format=format)
    except InputError as error:
        if not is_guess or format == "text":
            raise
        cause = f"{error.cause} (it was read as {format}; {detection.IF_PROSE})"
        raise InputError(error.path, error.line, cause) from None
