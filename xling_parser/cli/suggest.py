"""`xling suggest`"""

import argparse
import os

from xling_parser.cli.streams import (
    add_input_arguments,
    open_output,
    progress_bar,
    read_files,
    refuse_to_replace,
)
from xling_parser.parser import load
from xling_parser.suggesting.suggestions import suggest_sentences, suggest_words
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.word_list import ListedWord, write_word_list
from xling_parser.treebank.writing import BlockWriter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("--sentences", type=int, metavar="N", help="write N sentences to correct, parsed")
    wanted.add_argument("--words", type=int, metavar="N", help="list N words to tag, each with a guess")
    parser.add_argument("-o", "--output", metavar="OUT", help="a new file, written whole or not at all")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def run(arguments: argparse.Namespace) -> None:
    refuse_to_replace(arguments.output, arguments.files)
    # An earlier round's file is where the user's corrections are.
    if (
        arguments.output
        and os.path.isfile(arguments.output)
        and os.path.getsize(arguments.output)
        and not arguments.force
    ):
        raise UsageError(
            f"{arguments.output} exists, and may hold corrections; name a new file, or give --force"
        )
    parser = load(arguments.model, threads=arguments.threads, device=arguments.device)
    blocks = read_files(parser, arguments.files, arguments.input)
    with open_output(arguments.output) as output, progress_bar(is_wanted=not output.isatty()) as progress:
        if arguments.sentences is not None:
            writer = BlockWriter(output)
            for block in suggest_sentences(parser, blocks, arguments.sentences, progress):
                writer.write(block)
        else:
            words = suggest_words(parser, blocks, arguments.words, progress)
            listed = [ListedWord(word.form, word.upos) for word in words]
            counts, examples = [word.frequency for word in words], [word.example for word in words]
            write_word_list(output, listed, {"count": counts, "example": examples})
