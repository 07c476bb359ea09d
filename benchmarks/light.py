"""Our measurements that need the base install alone."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import xling_parser
from benchmarks.corpora import WORK
from benchmarks.timing import read_sentences, seconds, serve
from xling_parser.cli.main import main
from xling_parser.compute import Compute
from xling_parser.lexicon.base import AlignedSettings
from xling_parser.lexicon.kinds import create_lexicon
from xling_parser.runtime.model import load_model
from xling_parser.scoring.attachment import score
from xling_parser.treebank.conllu import read_conllu


def parse(model: str, threads: str, path: str, repeats: str = "3") -> float:
    """Seconds from file to file, once the model is loaded."""
    parser = xling_parser.load(model, threads=int(threads))
    parser.parse([[("a", "NOUN")] * 2] * 100)
    return seconds(partial(parser.write_file, path, WORK / "output.conllu"), int(repeats))


def latency(path: str) -> float:
    parser, [rows] = xling_parser.load(threads=1), read_sentences(path)
    words = [(row[1], row[3]) for row in rows]
    return seconds(lambda: parser.parse([words]), 500)


def command(*arguments: str) -> float:
    """Seconds for an `xling` command, without the imports and loading that its first call does."""

    def run() -> None:
        if main(arguments):
            raise SystemExit(1)

    return min(seconds(run, 1) for _ in range(2))


def vector_file(path: str, sentences: str) -> list[float]:
    """Seconds to look a text up in a `.vec` file: with no cache, and then with one."""
    settings, block = (
        AlignedSettings(300, path, language="en"),
        next(read_conllu(sentences)),
    )
    return [seconds(lambda: create_lexicon(settings, Compute(1)).vectors(block), 1) for _ in range(2)]


def quantisation_loss(path: str) -> float:
    """The LAS that `accurate` would gain with its backbone in floating point."""
    from dataclasses import replace

    from msgspec import structs

    from benchmarks.accuracy import parse_block

    model, figures = load_model("accurate", Compute(1)), []
    assert model.description.lexicon
    exact = create_lexicon(
        structs.replace(model.description.lexicon, quantize=False), Compute(1), model.as_stored().updates
    )
    for variant in (replace(model, lexicon=exact), model):
        parsed = (parse_block(variant, block) for block in read_conllu(path))
        figures.append(score(read_conllu(path), parsed).scores()["paper_las"])
    return figures[0] - figures[1]


def breakdown(name: str, path: str) -> dict[str, Any]:
    """The core's matrix-multiply rate, and the share of a parse that each part takes."""
    import cProfile
    import pstats

    matrix = np.ones((1024, 1024), np.float32)
    rate = 2 * 1024**3 / min(seconds(lambda: matrix @ matrix, 1) for _ in range(9))
    parser = xling_parser.load(name, threads=1)
    parser.parse([[("a", "NOUN")] * 2] * 100)
    with cProfile.Profile() as profile:
        parser.write_file(path, WORK / "output.conllu")
    totals = {(Path(key[0]).name, key[2]): row[3] for key, row in pstats.Stats(profile).stats.items()}  # type: ignore[attr-defined]
    parts = {
        "reading": ("formats.py", "_read_blocks"),
        "backbone": ("backbone.py", "vectors"),
        "order estimate and tagging": ("pipeline.py", "read"),
        "network, in all passes": ("model.py", "run"),
        "tree decoding": ("spanning.py", "spanning_trees"),
        "writing, with further columns": ("pipeline.py", "write"),
    }
    whole = totals["parser.py", "write_file"]
    return {
        "flops": rate,
        "shares": {part: totals[key] / whole for part, key in parts.items() if key in totals},
    }


if __name__ == "__main__":
    serve(globals())
