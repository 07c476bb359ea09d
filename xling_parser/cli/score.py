"""`xling score`"""

import argparse
import json
from typing import Any

import numpy as np

from xling_parser.scoring.alignment import align
from xling_parser.scoring.attachment import DESCRIPTIONS, Tally, compare, sentence_counts
from xling_parser.scoring.official import OfficialTally
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import STDIN
from xling_parser.treebank.reading import read_as_written

_RATES = ("precision", "recall", "f1", "aligned_accuracy")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("predicted", metavar="PREDICTED", help="- is standard input")
    parser.add_argument("--against", metavar="OTHER", help="a second system's output: test the difference")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> None:
    paths = [path for path in (arguments.gold, arguments.predicted, arguments.against) if path]
    if paths.count(STDIN) > 1 or (arguments.against and arguments.gold == STDIN):
        raise UsageError("standard input can be read only once; with --against, GOLD must be a file")
    tally, official, counts = Tally(), OfficialTally(), []
    for alignment in align(read_as_written(arguments.gold), read_as_written(arguments.predicted)):
        tally.add_aligned(alignment)
        official.add(alignment)
        if arguments.against:
            counts.append(sentence_counts(alignment))
    if not tally.totals.any():
        raise InputError(arguments.gold, None, "there are no sentences to score")
    words = {f"{name}_words": int(totals[0]) for name, totals in zip(DESCRIPTIONS, tally.totals, strict=True)}
    figures: dict[str, Any] = {**tally.scores(), **words, "relations": tally.scores_by_relation()}
    figures["official"] = {
        name: {key: getattr(score, key) for key in (*_RATES, *score._fields)}
        for name, score in official.scores.items()
    }
    if arguments.against:
        other = map(
            sentence_counts, align(read_as_written(arguments.gold), read_as_written(arguments.against))
        )
        differences = compare(np.concatenate(counts), np.concatenate(list(other)))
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
    lines += ["", f"{'official':<12}{'precision':>10}{'recall':>10}{'F1':>10}{'aligned':>10}"]
    for name, score in figures["official"].items():
        if score["gold"] or name not in ("ELAS", "EULAS"):
            rates = "".join(f"{score[key]:10.2f}" for key in _RATES if score[key] is not None)
            lines.append(f"{name:<12}{rates}")
    lines += ["", f"{'relation':<12}{'gold':>8}{'predicted':>10}{'UAS':>8}{'precision':>10}{'recall':>8}"]
    row = "{name:<12}{gold:8}{predicted:10}{uas:8.2f}{precision:10.2f}{recall:8.2f}"
    return "\n".join(
        lines + [row.format(name=name, **counts) for name, counts in figures["relations"].items()]
    )
