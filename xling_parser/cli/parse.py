"""`xling parse`"""

import argparse
from contextlib import closing

from xling_parser.cli.streams import add_input_arguments, open_output, progress_bar, read_files
from xling_parser.runtime.parser import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="written whole or not at all; may be the input")
    parser.add_argument(
        "--order",
        default="auto",
        metavar="auto|none|PROFILE",
        help="estimate the word order (the default), assume none, or read it from a file of `xling order`",
    )
    parser.add_argument("--confidence", action="store_true", help="write HeadProb and DeprelProb into MISC")
    parser.add_argument("--keep-heads", action="store_true", help="keep the heads and labels in the input")
    parser.add_argument("--projective", action="store_true", help="give trees without crossing arcs")


def run(arguments: argparse.Namespace) -> None:
    parser = load(arguments.model, threads=arguments.threads, device=arguments.device).with_options(
        order=arguments.order,
        confidence=arguments.confidence,
        keep_heads=arguments.keep_heads,
        projective=arguments.projective,
    )
    with (
        open_output(arguments.output) as output,
        progress_bar(is_wanted=not output.isatty()) as progress,
        closing(
            parser.parse_blocks(read_files(parser, arguments.files, arguments.input), progress)
        ) as blocks,
    ):
        for block in blocks:
            output.write(block.text.data)
