"""What commands share: their input files, their output and a progress bar."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import IO

from xling_parser.folders import find_documents
from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.parser import Parser
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.files import STDIN, write_whole
from xling_parser.treebank.formats import FORMATS
from xling_parser.treebank.writing import refuse_to_replace_input


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        default=[STDIN],
        help="or a folder; the default, -, is standard input",
    )
    parser.add_argument(
        "--input",
        choices=FORMATS,
        help="tokens is a sentence a line, vertical a word a line, tagged The/DET (default: by the content)",
    )
    parser.add_argument(
        "--model",
        metavar="NAME|PATH",
        help="fast, accurate, fast-en, accurate-en or a folder (default: fast if tagged, else accurate)",
    )
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")
    parser.add_argument("--device", default="cpu", metavar="D", help="cpu (the default), cuda or cuda:N")


def read_files(parser: Parser, paths: Sequence[str], format: str | None) -> Iterator[Block]:
    """The blocks of files and of folders' files. Where there are several, those of text get `# newdoc id`."""
    if paths.count(STDIN) > 1:
        raise UsageError("standard input can be read only once")
    documents, sentences = find_documents(paths), 0
    # A misspelt name should stop the run before hours are spent on the files ahead of it.
    for document in documents:
        if document.path != STDIN:
            os.stat(document.path)
    for document in documents:
        for place, block in enumerate(parser.read(document.path, format=format, first_id=sentences + 1)):
            sentences += len(block)
            opens_document = place == 0 and len(documents) > 1 and block.format != "conllu"
            yield block.with_opening_comment(f"newdoc id = {document.id}") if opens_document else block


def open_output(path: str | None) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdout.buffer) if path in (None, STDIN) else write_whole(str(path))


def refuse_to_replace(output: str | None, paths: Sequence[str]) -> None:
    """Refuse an output that is one of these files, or one of these folders' files."""
    refuse_to_replace_input(output or STDIN, [document.path for document in find_documents(paths)])


@contextmanager
def progress_bar(*, is_wanted: bool = True) -> Iterator[Progress]:
    """Counts words on standard error, if that is a terminal. A stream's length is not known in advance."""
    if not (is_wanted and sys.stderr.isatty()):
        yield no_progress
        return
    from rich import console, progress

    columns = progress.BarColumn(), "{task.completed:,.0f} words", progress.TimeElapsedColumn()
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda words: bar.advance(task, words)
