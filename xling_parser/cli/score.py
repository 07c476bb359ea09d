"""`xling score`"""

import argparse
import json
from typing import Any

from xling_parser.scoring.attachment import DESCRIPTIONS, compare, score
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import STDIN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("predicted", metavar="PREDICTED", help="- is standard input")
    parser.add_argument("--against", metavar="OTHER", help="a second system's output: test the difference")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> None:
    paths = [path for path in (arguments.gold, arguments.predicted, arguments.against) if path]
    if paths.count(STDIN) > (0 if arguments.against else 1):
        raise UsageError("standard input can be read only once; with --against, name three files")
    tally = score(read_conllu(arguments.gold), read_conllu(arguments.predicted))
    if not tally.totals.any():
        raise InputError(arguments.gold, None, "there are no sentences to score")
    words = {f"{name}_words": int(counts[0]) for name, counts in zip(DESCRIPTIONS, tally.totals, strict=True)}
    figures: dict[str, Any] = {**tally.scores(), **words, "relations": tally.scores_by_relation()}
    if arguments.against:
        differences = compare(*map(read_conllu, paths))
        figures["differences"] = {name: difference._asdict() for name, difference in differences.items()}
    print(json.dumps(figures, indent=1, ensure_ascii=False) if arguments.json else _table(figures))


def _table(figures: dict[str, Any]) -> str:
    lines = [f"{'':<6}{'UAS':>7}{'LAS':>7}{'words':>9}"]
    for name, description in DESCRIPTIONS.items():
        uas, las, words = (figures[f"{name}_{measure}"] for measure in ("uas", "las", "words"))
        lines.append(f"{name:<6}{uas:7.2f}{las:7.2f}{words:9}  {description}")
    if "differences" in figures:
        lines += ["", "This system less the other, with 95% paired bootstrap intervals:"]
        for name, gap in figures["differences"].items():
            lines.append(
                "{name:<10}{mean:+7.2f}  [{low:+.2f}, {high:+.2f}]  p = {p:.3f}".format(name=name, **gap)
            )
    lines += ["", f"{'relation':<12}{'gold':>8}{'predicted':>10}{'UAS':>8}{'precision':>10}{'recall':>8}"]
    row = "{name:<12}{gold:8}{predicted:10}{uas:8.2f}{precision:10.2f}{recall:8.2f}"
    return "\n".join(
        lines + [row.format(name=name, **counts) for name, counts in figures["relations"].items()]
    )
