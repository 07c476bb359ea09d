"""Reading a file as CoNLL-U, as tokens or as raw text, and telling which it is."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from xling_parser.treebank import files
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import UPOS_IDS

FORMATS = ("conllu", "tokens", "text")
# Makes blocks of raw text, from its pieces, the name of its file and the first `sent_id`.
SplitText = Callable[[Iterable[bytes], str, int], Iterator[Block]]

_CONLLU_NAME = re.compile(r"\.conllu?(\.gz|\.xz)?$", re.IGNORECASE)
_CONLLU_COMMENT = re.compile(r'"?#\s*(sent_id|text|global\.columns)\s*=')
_ROW_START = re.compile(r'"?\d+([-.]\d+)?"? *([\t ,;])')


def read_blocks(
    path: files.StrPath, format: str | None = None, first_id: int = 1, *, split_text: SplitText
) -> Iterator[Block]:
    """
    Read a file, or standard input for `-`, in one of `FORMATS`.

    With no format, it is CoNLL-U if its name or its first lines say so, and raw text otherwise.
    Sentences of tokens and of raw text get `sent_id`s from `first_id` on.
    """
    if format is not None and format not in FORMATS:
        raise UsageError(f"the input format is {format!r}; expected one of {', '.join(FORMATS)}")
    return _read_blocks(path, format, first_id, split_text)


def _read_blocks(
    path: files.StrPath, format: str | None, first_id: int, split_text: SplitText
) -> Iterator[Block]:
    name, pieces = files.display_name(path), files.read_pieces(path)
    if format is None:
        # A pipe cannot be opened again, so what was looked at is put back.
        opening = next(pieces, b"")
        pieces = chain([opening], pieces)
        format = "conllu" if _CONLLU_NAME.search(name) or _looks_like_conllu(opening) else "text"
    if format == "conllu":
        yield from scan_conllu(files.whole_lines(pieces), name)
    elif format == "tokens":
        from xling_parser.treebank.tokens import blocks_of_token_lines

        yield from blocks_of_token_lines(files.whole_lines(pieces), name, first_id)
    else:
        yield from split_text(pieces, name, first_id)


def _looks_like_conllu(opening: bytes) -> bool:
    """True also for a broken row, which should get CoNLL-U's error and not be parsed as prose."""
    for raw in io.BytesIO(opening):
        line = raw.decode().strip("\ufeff \t\n")
        if _CONLLU_COMMENT.match(line):
            return True
        if line and not line.startswith(("#", '"#')):
            start = _ROW_START.match(line)
            cells = re.findall(r'[^\s,;"]+', line[:1000])
            is_row = start and (start[2] == "\t" or any(cell in UPOS_IDS for cell in cells[2:5]))
            return bool(is_row) or line.count("\t") == 9
    return False
