"""`xling parse`"""

import argparse
import hashlib
import os
import sys
from contextlib import closing
from pathlib import Path

from xling_parser import __version__
from xling_parser.cli.streams import (
    add_input_arguments,
    open_output,
    progress_bar,
    read_files,
    refuse_to_replace,
)
from xling_parser.folders import parse_into_folder
from xling_parser.parser import Parser, load
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import CONLLU_NAME, STDIN
from xling_parser.treebank.ledger import digest_of
from xling_parser.treebank.writing import BlockWriter, refuse_to_wipe_trees

# The arguments that are options of the parser.
_OPTIONS = ("order", "confidence", "keep_heads", "projective", "language", "fill")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        default=STDIN,
        help="a file, written whole or not at all; or a folder, which gets a file for each input",
    )
    parser.add_argument(
        "--order",
        default="auto",
        metavar="auto|none|PROFILE",
        help="estimate the word order (the default), assume none, or read it from a file of `xling order`",
    )
    parser.add_argument("--language", metavar="CODE", help="such as fr (default: recognise it)")
    parser.add_argument(
        "--fill",
        metavar="COLUMNS",
        help="also predict some of lemma,feats,xpos,subtypes, all or none (default: all for untagged words)",
    )
    parser.add_argument("--confidence", action="store_true", help="write HeadProb and DeprelProb into MISC")
    parser.add_argument("--keep-heads", action="store_true", help="keep the heads and labels in the input")
    parser.add_argument("--projective", action="store_true", help="give trees without crossing arcs")
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace the input's own trees, or every file of an output folder",
    )


def run(arguments: argparse.Namespace) -> None:
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    parser = load(arguments.model, threads=arguments.threads, device=arguments.device).with_options(**options)
    if _is_folder(arguments.output, arguments.files):
        _write_folder(parser, arguments)
    else:
        _write_file(parser, arguments)


def _is_folder(output: str, inputs: list[str]) -> bool:
    """A new name is a folder's if it ends in a slash, or if an input is a folder and it lacks `.conllu`."""
    if output == STDIN or os.path.exists(output):
        return os.path.isdir(output)
    return output.endswith(("/", os.sep)) or (
        any(map(os.path.isdir, inputs)) and not CONLLU_NAME.search(output)
    )


def _write_file(parser: Parser, arguments: argparse.Namespace) -> None:
    # Appending to an input would never end, and a joined corpus would be part of itself in the next run.
    unreplaceable = [path for path in arguments.files if arguments.output == STDIN or os.path.isdir(path)]
    refuse_to_replace(arguments.output, [*unreplaceable, arguments.order])
    blocks = read_files(parser, arguments.files, arguments.input)
    if not (arguments.keep_heads or arguments.force):
        blocks = refuse_to_wipe_trees(blocks, arguments.output)
    with (
        open_output(arguments.output) as output,
        progress_bar(is_wanted=not output.isatty()) as progress,
        closing(parser.parse_blocks(blocks, progress)) as parsed,
    ):
        writer = BlockWriter(output)
        for block in parsed:
            writer.write(block)


def _write_folder(parser: Parser, arguments: argparse.Namespace) -> None:
    if STDIN in arguments.files:
        raise UsageError(f"{arguments.output} is a folder, but standard input needs a file as its output")
    with progress_bar() as progress:
        outcome = parse_into_folder(
            parser,
            arguments.files,
            arguments.output,
            settings=_digest_of_settings(arguments),
            format=arguments.input,
            force=arguments.force,
            progress=progress,
            on_failure=lambda error: print(f"xling: {error}", file=sys.stderr),
        )
    summary = f"files written: {outcome.written:,}; finished before: {outcome.skipped:,}"
    if outcome.failures:
        raise InputError(
            arguments.output, None, f"{summary}; failed, and named above: {len(outcome.failures):,}"
        )
    print(f"{arguments.output}: {summary}", file=sys.stderr)


def _digest_of_settings(arguments: argparse.Namespace) -> str:
    """Of all but the input that decides the trees. A model's description holds the checksums of its parts."""
    values = {name: getattr(arguments, name) for name in ("model", "input", *_OPTIONS)}
    for name, path in (
        ("model", Path(arguments.model or "fast", "model.json")),
        ("order", Path(arguments.order)),
    ):
        if path.is_file():
            values[name] = digest_of(path)
    return hashlib.sha256(repr([__version__, values]).encode()).hexdigest()
