"""`xling export`"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "archive", help="a model.tar.gz; it can run code, so take it only from those you trust"
    )
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--half", action="store_true", help="store weights in 16 bits; a few close calls may change"
    )


def run(arguments: argparse.Namespace) -> None:
    from xling_parser.plugin.export import export

    export(arguments.archive, arguments.output, half=arguments.half)
