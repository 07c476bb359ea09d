"""What `xling adapt` and `xling distill` share."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from xling_parser.folders import find_documents


def add_teaching_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o", "--output", required=True, metavar="DIR", help="the model's folder, written whole or not at all"
    )
    add(
        "--model", default="accurate", metavar="NAME|PATH", help="the model to start from (default: accurate)"
    )
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same model (default: 0)")
    add("--threads", type=int, metavar="N", help="default: every core")


def files_of(paths: Sequence[str]) -> list[str]:
    """Files, and the files in folders."""
    return [document.path for document in find_documents(paths)] if paths else []


@contextmanager
def status_bar() -> Iterator[Callable[[str, float], object]]:
    """Shows the phase of the work on standard error: as a bar on a terminal, and else as a line for each."""
    if not sys.stderr.isatty():
        shown = [""]

        def show(phase: str, share: float) -> None:
            if phase != shown[-1]:
                shown.append(phase)
                print(phase, file=sys.stderr)

        yield show
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda phase, share: bar.update(task, description=phase, completed=min(share, 0.999))
