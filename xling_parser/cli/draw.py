"""`xling draw`."""

import argparse
import sys

from rich.console import Console

from xling_parser.drawing.documents import FORMATS, document, format_of
from xling_parser.drawing.selection import parse_numbers, read_trees
from xling_parser.pictures.tree import DOUBT_THRESHOLD
from xling_parser.treebank.files import STDIN, display_name, write_whole
from xling_parser.treebank.writing import refuse_to_replace_input, refuse_to_replace_treebank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="parsed CoNLL-U, or - for standard input")
    add("-o", "--output", metavar="OUT", default=STDIN, help="write to this .svg, .html or .txt file")
    add("--format", choices=FORMATS, help="default: by the suffix of OUT, or text")
    add("--gold", metavar="FILE", help="mark the heads and labels that differ from this file's")
    add("-s", "--sentences", metavar="NUMBERS", help="draw only these, counted from 1, such as 1,4-6")
    add("--id", action="append", default=[], metavar="SENT_ID", help="draw only this one; may be repeated")
    add("--only-marked", action="store_true", help="leave out sentences with no doubtful or wrong arc")
    add(
        "--threshold",
        type=float,
        default=DOUBT_THRESHOLD,
        metavar="P",
        help="an arc is doubtful if its HeadProb or DeprelProb is below this (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    refuse_to_replace_input(arguments.output, [arguments.file, arguments.gold])
    refuse_to_replace_treebank(arguments.output)
    trees = read_trees(
        arguments.file,
        gold=arguments.gold,
        numbers=() if arguments.sentences is None else parse_numbers(arguments.sentences),
        ids=arguments.id,
        only_marked=arguments.only_marked,
        threshold=arguments.threshold,
    )
    title = display_name(arguments.file)
    if arguments.output == STDIN:
        console = Console()
        colour = console.color_system is not None and not console.no_color
        sys.stdout.writelines(document(trees, arguments.format or "text", title=title, colour=colour))
    else:
        pieces = document(trees, arguments.format or format_of(arguments.output), title=title)
        with write_whole(arguments.output) as stream:
            stream.writelines(piece.encode() for piece in pieces)
