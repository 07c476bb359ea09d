"""`xling export`"""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "archive", help="a model.tar.gz; it can run code, so take it only from those you trust"
    )
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--include-package",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module that registers your own components; may be repeated",
    )
    parser.add_argument(
        "--half", action="store_true", help="store weights in 16 bits; a few close calls may change"
    )


def run(arguments: argparse.Namespace) -> None:
    # The tracer warns at length about every recurrent layer, which it does export rightly.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    from xling_parser.plugin.export import export, import_packages

    import_packages(arguments.include_package)
    export(arguments.archive, arguments.output, half=arguments.half)
