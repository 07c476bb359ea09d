"""`xling distill`"""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from xling_parser.cli.teaching import add_teaching_arguments, files_of, status_bar
from xling_parser.parser import DEFAULT_SAMPLE_WORDS, load
from xling_parser.runtime.storage import new_model_folder, write_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="CORPUS", help="text in one language: files or folders")
    add_teaching_arguments(parser)
    add(
        "--sample",
        type=int,
        default=DEFAULT_SAMPLE_WORDS,
        metavar="WORDS",
        help="how many words the teacher parses (default: %(default)s)",
    )
    add("--language", metavar="CODE", help="as in `xling parse` (default: recognised)")


def run(arguments: argparse.Namespace) -> None:
    teacher = load(arguments.model, threads=arguments.threads).with_options(language=arguments.language)
    work = Path(f"{Path(arguments.output).resolve()}.sample")
    with new_model_folder(arguments.output) as draft:
        with status_bar() as status:
            student = teacher.distill(
                *files_of(arguments.files),
                sample=arguments.sample,
                work=work,
                seed=arguments.seed,
                status=status,
            )
        write_model(student.stored, draft)
    _clear(work)
    print(student.report)
    print(f"Parse with it: xling parse --model {arguments.output} FILE", file=sys.stderr)


def _clear(work: Path) -> None:
    """Remove the teacher's analyses, and their folder unless it holds something else."""
    from xling_parser.training.distilling.teacher import PARSED_SUFFIX

    for path in work.glob("?" * 24 + PARSED_SUFFIX):
        path.unlink()
    with suppress(OSError):
        work.rmdir()
