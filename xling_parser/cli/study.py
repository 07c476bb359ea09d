"""`xling study`"""

import argparse
import os
from pathlib import Path

from xling_parser.compute import Compute, available_threads
from xling_parser.study.corpora import rank_sources
from xling_parser.study.plan import load_study
from xling_parser.study.report import write_report
from xling_parser.study.runner import Runner
from xling_parser.treebank.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    runs = actions.add_parser("run", help="train and evaluate the cells that are not done")
    lists = actions.add_parser("list", help="show each cell's number, name and state")
    reports = actions.add_parser("report", help="write the report from the cells that are done")
    for action, call in ((runs, _run), (lists, _list), (reports, _report)):
        action.set_defaults(action=call)
        action.add_argument("study", type=Path, metavar="STUDY", help="a file NAME.jsonnet")
        action.add_argument("--work", type=Path, metavar="DIR", help="for models (default: runs/NAME)")
        action.add_argument("--results", type=Path, metavar="DIR", help="default: NAME-results beside STUDY")
    for action in (runs, lists):
        action.add_argument(
            "--treebanks", metavar="DIR", help="holds the study's folders (default: $XLING_TREEBANKS)"
        )
    for action in (runs, reports):
        action.add_argument(
            "-o", "--output", type=Path, metavar="DIR", help="for the report (default: WORK/report)"
        )
    runs.add_argument(
        "cells", nargs="*", metavar="CELL", help="a number, name or pattern (default: all, then report)"
    )
    runs.add_argument(
        "--threads", type=int, default=available_threads(), metavar="N", help="default: every core"
    )
    runs.add_argument("--device", default="cpu", metavar="D", help="cpu (the default), cuda or cuda:N")
    runs.add_argument(
        "--include-package",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module that registers your own components; may be repeated",
    )
    runs.set_defaults(type=[])
    reports.add_argument(
        "--type", action="append", default=[], help="a further type to break down, such as DET-NOUN-det"
    )
    sources = actions.add_parser("sources", help="rank treebanks by their word-order distance to a target")
    sources.set_defaults(action=_sources)
    sources.add_argument("target", type=Path, metavar="TARGET", help="a CoNLL-U file with trees")
    sources.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="holds UD_* treebanks")


def run(arguments: argparse.Namespace) -> None:
    if "study" in arguments:
        name = arguments.study.stem
        arguments.work = arguments.work or Path("runs", name)
        arguments.results = arguments.results or arguments.study.with_name(f"{name}-results")
    arguments.action(arguments)


def _runner(arguments: argparse.Namespace) -> Runner:
    if not (root := arguments.treebanks or os.environ.get("XLING_TREEBANKS")):
        raise UsageError("name the folder of treebanks with --treebanks or XLING_TREEBANKS")
    return Runner(load_study(arguments.study), Path(root), arguments.work, arguments.results)


def _run(arguments: argparse.Namespace) -> None:
    runner = _runner(arguments)
    compute = Compute(arguments.threads, arguments.device)
    runner.run(runner.study.select(arguments.cells), compute, arguments.include_package)
    if not arguments.cells:
        _report(arguments)


def _list(arguments: argparse.Namespace) -> None:
    runner = _runner(arguments)
    for number, cell in enumerate(runner.study.cells, 1):
        print(number, cell.name, runner.state(cell), sep="\t")


def _report(arguments: argparse.Namespace) -> None:
    folder = arguments.output or arguments.work / "report"
    print(write_report(load_study(arguments.study), arguments.results, folder, arguments.type))


def _sources(arguments: argparse.Namespace) -> None:
    for name, distance in rank_sources(arguments.target, arguments.folders):
        print(f"{distance:.3f}\t{name}")
