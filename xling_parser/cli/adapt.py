"""`xling adapt`"""

import argparse
import sys

from xling_parser.cli.teaching import add_teaching_arguments, files_of, status_bar
from xling_parser.parser import load
from xling_parser.runtime.storage import new_model_folder, write_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="CoNLL-U with whole or partial trees, or with tags only")
    add_teaching_arguments(parser)
    add("--words", metavar="LIST", help="a word and its UPOS on each line, then perhaps a lemma and FEATS")
    add("--text", nargs="+", action="extend", default=[], metavar="CORPUS", help="unannotated text")
    add("--dev", metavar="FILE", help="measure on these sentences, and hold none of the others back")


def run(arguments: argparse.Namespace) -> None:
    base = load(arguments.model, threads=arguments.threads)
    with new_model_folder(arguments.output) as draft:
        with status_bar() as status:
            adapted = base.adapt(
                *files_of(arguments.files),
                words=arguments.words,
                text=files_of(arguments.text),
                dev=arguments.dev,
                seed=arguments.seed,
                status=status,
            )
        write_model(adapted.stored, draft)
    print(adapted.report)
    print(f"Parse with it: xling parse --model {arguments.output} FILE", file=sys.stderr)
