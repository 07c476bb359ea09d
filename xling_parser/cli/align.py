"""`xling align`"""

import argparse
import sys

from xling_parser.lexicon.matrix import write_matrix
from xling_parser.lexicon.procrustes import DEFAULT_MAX_WORDS, align
from xling_parser.treebank.writing import refuse_to_replace_input, refuse_to_replace_treebank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE.vec", help="the vectors to map")
    parser.add_argument("target", metavar="TARGET.vec", help="the vectors whose space they are mapped into")
    parser.add_argument("-o", "--output", metavar="MATRIX", required=True, help="where to write the matrix")
    parser.add_argument(
        "--dictionary",
        metavar="WORDLIST",
        help="a source word and its translation on each line (default: pair identically spelt words)",
    )
    parser.add_argument(
        "--max-words",
        metavar="N",
        type=int,
        default=DEFAULT_MAX_WORDS,
        help="read only the first N words of each .vec file (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    refuse_to_replace_input(arguments.output, [arguments.source, arguments.target, arguments.dictionary])
    refuse_to_replace_treebank(arguments.output)
    alignment = align(
        arguments.source, arguments.target, dictionary=arguments.dictionary, max_words=arguments.max_words
    )
    write_matrix(arguments.output, alignment.matrix)
    skipped = f" ({alignment.unknown_pairs:,} more lack a vector)" if alignment.unknown_pairs else ""
    print(f"Pairs used: {alignment.pairs:,}{skipped}", file=sys.stderr)
    if alignment.precision is None:
        print("Held-out precision: too few words to measure", file=sys.stderr)
    else:
        print(
            f"Held-out precision: {alignment.precision:.1%} of {alignment.held_out:,} words", file=sys.stderr
        )
