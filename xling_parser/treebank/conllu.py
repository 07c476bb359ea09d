"""Reading CoNLL-U as a stream of blocks."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np

from xling_parser.treebank import scanner
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, display_name, read_chunks, to_utf8
from xling_parser.treebank.placeholders import without_placeholder_tags
from xling_parser.treebank.plus import ColumnReader

# Blocks are cut by words, not bytes, so that neither layout nor old annotation moves the cuts.
BLOCK_WORDS = 32_000
_READ_AHEAD_BYTES = 4 << 20
_SHORTEST_ROW_BYTES = 11

# A spreadsheet pads comments and blank lines with tabs, and wraps some cells in quotes.
_SPREADSHEET_LINE = re.compile(rb'^(?:"[#\d]|(?:#[^\t\n]*)?\t{9})', re.MULTILINE)
_QUOTED_CELL = re.compile(rb'(?<![^\t\n])"((?:[^"\t\n]|"")*)"(?=[\t\n])')


def read_conllu(path: StrPath) -> Iterator[Block]:
    """Read a CoNLL-U file, which may be compressed, or standard input for `-`."""
    return without_placeholder_tags(scan_conllu(read_chunks(path), display_name(path)))


def conllu_from_string(text: str, name: str = "the input") -> Iterator[Block]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return scan_conllu([to_utf8(text + "\n", name)], name)


def scan_conllu(chunks: Iterable[bytes], name: str) -> Iterator[Block]:
    """Cut runs of whole lines, as `files.read_chunks` yields them, into blocks."""
    reader = ColumnReader(name)
    chunks = reader.standardize(_without_spreadsheet_quotes(chunks))
    data, line, wanted, is_last = b"", 1, _READ_AHEAD_BYTES, False
    while data or not is_last:
        parts, size = [data], len(data)
        while size < wanted and not is_last:
            chunk = next(chunks, None)
            is_last = chunk is None
            parts.append(chunk or b"")
            size += len(parts[-1])
        data = b"".join(parts)
        rows = min(BLOCK_WORDS + scanner.MAX_SENTENCE_WORDS, size // _SHORTEST_ROW_BYTES) + 2
        # Filling empty cells can double a row.
        text, cells = np.empty(2 * size + 32, np.uint8), np.empty((rows, 11), np.int32)
        lines, offsets, spans = np.empty((3, rows), np.int64)
        status, at, next_line, count = scanner.scan(
            np.frombuffer(data, np.uint8), line, is_last, BLOCK_WORDS, text, cells, lines, offsets, spans
        )
        if status == scanner.NEEDS_MORE:
            wanted = 2 * size
            continue
        if status != scanner.DONE:
            raise _fault(name, data, at, next_line, status, count)
        if count:
            words, ends = slice(offsets[count]), slice(count + 1)
            arrays = text[: spans[count]], cells[words], lines[words], offsets[ends], spans[ends]
            yield Block(name, *arrays, declared_columns=reader.columns)
        elif spans[0]:
            raise InputError(name, line, "there are comments but no words")
        data, line = data[at:], next_line


def _without_spreadsheet_quotes(chunks: Iterable[bytes]) -> Iterator[bytes]:
    is_spreadsheet: bool | None = None
    for chunk in chunks:
        # The first run of lines that has a quote decides.
        if is_spreadsheet is None and b'"' in chunk:
            is_spreadsheet = bool(_SPREADSHEET_LINE.search(chunk))
        yield _QUOTED_CELL.sub(lambda cell: cell[1].replace(b'""', b'"'), chunk) if is_spreadsheet else chunk


def _fault(name: str, data: bytes, at: int, line: int, status: int, due_id: int) -> InputError:
    """The error for the row at `at`, or for the comments before it if they cut its sentence in two."""
    if status == scanner.ID_OUT_OF_ORDER and due_id == 1:
        above = data[:at].split(b"\n")[:-1]
        comments = len(list(takewhile(lambda text: text.lstrip().startswith(b"#"), reversed(above))))
        # Where `data` opens with the comments, the block before it has the row above them.
        follows_a_row = above[-comments - 1].strip() if comments < len(above) else line - comments > 1
        if comments and follows_a_row:
            return InputError(
                name, line - comments, "a comment stands inside a sentence; move it above word 1"
            )
    return InputError(name, line, _cause(status, data[at : data.index(b"\n", at)].decode(), due_id))


def _cause(status: int, row: str, due_id: int) -> str:
    cells = row.split("\t")
    if status == scanner.COLUMN_COUNT and len(cells) == 1:
        advice = "not spaces or commas" if row.lstrip()[:1].isdecimal() else "and a comment starts with #"
        return f"no tabs in {row[:40]!r}; CoNLL-U has 10 columns separated by tabs, {advice}"
    if not cells[0].strip():
        return "the ID (column 1) is empty"
    return {
        scanner.COLUMN_COUNT: f"expected 10 columns separated by tabs, found {len(cells)}",
        scanner.BAD_ID: f"the ID is {cells[0][:20]!r}; expected {due_id}, a range or an empty node",
        scanner.ID_OUT_OF_ORDER: f"the ID is {cells[0]}, but word {due_id} is due",
        scanner.EMPTY_FORM: "the word (column 2) is empty",
        scanner.TOO_LONG: f"the sentence passes the limit of {scanner.MAX_SENTENCE_WORDS:,} words; split it",
        scanner.OPEN_RANGE: f"the sentence ends before word {due_id}, which {cells[0]} needs",
    }[status]
