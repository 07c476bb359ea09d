"""
CoNLL-U Plus, whose first line declares the columns: https://universaldependencies.org/ext-format.html

Blocks hold the ten standard columns. In between reading and writing, any others ride at the end of MISC.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import count_lines
from xling_parser.treebank.tags import BLANK, STANDARD_COLUMNS, Field

_DECLARATION = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*global\.columns[ \t]*=(.*)$", re.MULTILINE)
_ROW = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*[^#\s\xef]", re.MULTILINE)
_FIELDS = {field.name: field for field in Field} | {"UPOSTAG": Field.UPOS, "XPOSTAG": Field.XPOS}


def field_of(column: str) -> Field | None:
    return _FIELDS.get(column.upper())


def declaration(columns: Sequence[str]) -> bytes:
    return f"# global.columns = {' '.join(columns)}\n".encode()


class ColumnReader:
    """Turns a file with any columns into the standard ones, line for line, and notes which it declared."""

    def __init__(self, name: str) -> None:
        self.columns: tuple[str, ...] = STANDARD_COLUMNS
        self._name, self._has_rows, self._last_id = name, False, 0

    def standardize(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        line = 1
        for chunk in chunks:
            if b"global.columns" in chunk:
                for match in _DECLARATION.finditer(chunk):
                    follows_rows = self._has_rows or bool(_ROW.search(chunk, 0, match.start()))
                    self._declare(
                        match[1].decode(), line + chunk.count(b"\n", 0, match.start()), follows_rows
                    )
            self._has_rows = self._has_rows or bool(_ROW.search(chunk))
            if self.columns == STANDARD_COLUMNS:
                yield chunk
            else:
                texts = _DECLARATION.sub(b"", chunk).decode().split("\n")[:-1]
                yield "".join([self._standard_line(*pair) + "\n" for pair in enumerate(texts, line)]).encode()
            line += count_lines(chunk)

    def _declare(self, names: str, line: int, follows_rows: bool) -> None:
        columns = tuple(names.split())
        meanings = [name if field_of(name) is None else field_of(name) for name in columns]
        if meanings == list(Field):
            columns = STANDARD_COLUMNS
        if follows_rows and columns != self.columns:
            raise InputError(self._name, line, "the columns change here; put the rest in a file of its own")
        if Field.FORM not in meanings or len(set(meanings)) < len(meanings):
            raise InputError(self._name, line, "global.columns must name FORM, and each column only once")
        self.columns, self._fields = columns, [field_of(name) for name in columns]

    def _standard_line(self, line: int, text: str) -> str:
        bare = text.lstrip("\ufeff").strip(" \t")
        # Without an ID before it, the word `#` looks like a comment.
        is_hash_word = self._fields[0] != Field.ID and bare.count("\t") == len(self.columns) - 1 > 0
        if not bare:
            self._last_id = 0
        if not bare or (bare.startswith("#") and not is_hash_word):
            return text
        cells, count = text.lstrip("\ufeff").split("\t"), len(self.columns)
        if len(cells) < count or "".join(cells[count:]).strip():
            cause = f"expected {count} columns separated by tabs, as global.columns says, found {len(cells)}"
            raise InputError(self._name, line, cause)
        self._last_id += 1
        row, riders = [str(self._last_id), *[BLANK] * 9], []
        for name, field, cell in zip(self.columns, self._fields, cells, strict=False):
            if field is None:
                riders.append(f"{name}={_escape(cell.strip() or BLANK)}")
            else:
                row[field] = cell
        own_misc = [] if row[Field.MISC].strip() in ("", BLANK) else [row[Field.MISC].strip()]
        row[Field.MISC] = "|".join(own_misc + riders)
        return "\t".join(row)


def with_declared_columns(conllu: bytes, columns: Sequence[str]) -> bytes:
    """Undo `ColumnReader.standardize`, but for the declaration. Fields not in `columns` are left out."""
    fields = [field_of(name) for name in columns]
    lines = conllu.decode().split("\n")
    for place, text in enumerate(lines):
        if text and not text.startswith("#"):
            row = text.split("\t")
            misc = row[Field.MISC].split("|")
            riders = {name: _take(misc, name) for name in columns if field_of(name) is None}
            row[Field.MISC] = "|".join(misc) or BLANK
            cells = (
                riders[name] if field is None else row[field]
                for name, field in zip(columns, fields, strict=True)
            )
            lines[place] = "\t".join(cells)
    return "\n".join(lines).encode()


def _take(misc: list[str], name: str) -> str:
    """Remove the last attribute with this name, and return its value. An earlier one is the file's own."""
    for place in reversed(range(len(misc))):
        if misc[place].startswith(f"{name}="):
            return _unescape(misc.pop(place)[len(name) + 1 :])
    return BLANK


def _escape(value: str) -> str:
    return value.replace("\\", "\\\\").replace("|", "\\p")


def _unescape(value: str) -> str:
    return "\\".join(part.replace("\\p", "|") for part in value.split("\\\\"))
