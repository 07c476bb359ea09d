"""Measuring in a process of its own. The peers import it too, so it needs the standard library alone."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Rows = list[list[str]]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def read_sentences(path: str) -> list[Rows]:
    """The cells of each word of a CoNLL-U file."""
    parts = Path(path).read_text("utf-8").split("\n\n")
    sentences = ([line.split("\t") for line in part.split("\n")] for part in parts if part)
    return [[row for row in rows if row[0].isdecimal()] for rows in sentences]


def words_per_second(parse: Callable[[list[Any]], object], sentences: list[Any], repeats: int = 1) -> float:
    """After a warm-up on some of the sentences."""
    parse(sentences[:50])
    return sum(map(len, sentences)) / seconds(lambda: parse(sentences), repeats)


def serve(tasks: dict[str, Any]) -> None:
    """Call the function that the command line names, and print its result as the last line."""
    print("\n" + json.dumps(tasks[sys.argv[1]](*sys.argv[2:])))
