"""Writing blocks to a file, and keeping an output from replacing what the user would miss."""

import os
import stat
from collections.abc import Iterable, Iterator
from typing import IO

from xling_parser.treebank import plus
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import CONLLU_NAME, STDIN, StrPath, display_name
from xling_parser.treebank.tags import BLANK, STANDARD_COLUMNS, Field


class BlockWriter:
    """Writes blocks with the columns that their file declared, and any that have been filled in since."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._declared: tuple[str, ...] | None = None
        self._written = STANDARD_COLUMNS

    def write(self, block: Block) -> bytes | memoryview:
        """Returns what was written. The first block sets the columns."""
        is_first = self._declared is None
        self._declared = self._declared or block.declared_columns
        if block.declared_columns != self._declared:
            raise InputError(block.path, None, "its columns differ from the file before it; parse it apart")
        content: bytes | memoryview = block.text.data
        if self._declared != STANDARD_COLUMNS:
            if is_first:
                self._written = self._declared + _undeclared_columns(block)
            opening = plus.declaration(self._written) if is_first else b""
            content = opening + plus.with_declared_columns(bytes(content), self._written)
        self._file.write(content)
        return content


def _undeclared_columns(block: Block) -> tuple[str, ...]:
    """The standard columns that the block's file lacks, but that hold something now."""
    declared = [plus.field_of(name) for name in block.declared_columns]

    def is_filled(field: Field) -> bool:
        riders = declared.count(None) if field == Field.MISC else 0
        return any(value != BLANK and value.count("|") >= riders for value in block.column(field).values)

    return tuple(field.name for field in Field if field not in (Field.ID, *declared) and is_filled(field))


def is_same_file(source: StrPath, output: StrPath) -> bool:
    """Whether both lead to one regular file, by any name. `-` is standard input, or standard output."""
    try:
        read, written = os.stat(0 if source == STDIN else source), os.stat(1 if output == STDIN else output)
    except OSError:
        return False
    return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)


def refuse_to_replace_input(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    for path in inputs:
        if path is not None and is_same_file(path, output):
            raise UsageError(f"{display_name(path)} is both an input and the output; name another output")


def refuse_to_replace_treebank(output: StrPath) -> None:
    """For an output that is not CoNLL-U."""
    if CONLLU_NAME.search(os.fspath(output)) and os.path.isfile(output):
        raise UsageError(f"{output} would be replaced by something that is not CoNLL-U; name another output")


def refuse_to_wipe_trees(blocks: Iterable[Block], output: StrPath) -> Iterator[Block]:
    """Pass on blocks that are to be parsed anew, unless they hold trees and come from `output` itself."""
    for block in blocks:
        source = STDIN if block.path == display_name(STDIN) else block.path
        if is_same_file(source, output) and _has_annotation(block):
            raise UsageError(
                f"{output} has heads or labels, which parsing it in place would replace; "
                "name another output, keep them with --keep-heads, or replace them with --force"
            )
        yield block


def _has_annotation(block: Block) -> bool:
    return any(set(block.column(field).values) != {BLANK} for field in (Field.HEAD, Field.DEPREL))
