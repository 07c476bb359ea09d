"""`xling order`"""

import argparse

from xling_parser.cli.streams import (
    add_input_arguments,
    open_output,
    progress_bar,
    read_files,
    refuse_to_replace,
)
from xling_parser.parser import load
from xling_parser.treebank.files import STDIN
from xling_parser.treebank.writing import refuse_to_replace_treebank
from xling_parser.word_order.function_words import USUAL_RATES
from xling_parser.word_order.profile import Profile, nearest_languages
from xling_parser.word_order.slots import SLOTS

_BAR_WIDTH = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="save the profile as JSON, for `xling parse --order`"
    )
    parser.add_argument("--estimate", action="store_true", help="ignore the trees in the input")


def run(arguments: argparse.Namespace) -> None:
    refuse_to_replace(arguments.output, arguments.files)
    refuse_to_replace_treebank(arguments.output or STDIN)
    if len(arguments.files) == 1 and arguments.files[0].lower().endswith(".json"):
        profile = Profile.load(arguments.files[0])
    else:
        parser = load(arguments.model, threads=arguments.threads, device=arguments.device)
        with progress_bar() as progress:
            blocks = read_files(parser, arguments.files, arguments.input)
            profile = parser.profile_of_blocks(blocks, estimate=arguments.estimate, progress=progress)
    if arguments.output:
        with open_output(arguments.output) as output:
            output.write(profile.to_json().encode())
    if arguments.output != STDIN:
        _show(profile)


def _show(profile: Profile) -> None:
    print(f"{'relation':<12}{'arcs':>8}  before its head")
    for slot, before, arcs in zip(SLOTS, profile.before, profile.arcs, strict=True):
        print(f"{slot:<12}{arcs:>8}  {before:4.0%} {'█' * round(before * _BAR_WIDTH):·<{_BAR_WIDTH}}")
    rates = (f"{tag} {rate:.2f}" for tag, rate in zip(USUAL_RATES, profile.rates, strict=True))
    print(f"\nFunction words for each noun, name or verb: {', '.join(rates)}")
    if (profile.before != 0.5).any():
        nearest = (f"{language} ({distance:.2f})" for language, distance in nearest_languages(profile)[:5])
        print(f"Nearest languages: {', '.join(nearest)}")
