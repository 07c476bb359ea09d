"""
What estimating the word order gains over assuming none, on small and mixed files.

`python -m benchmarks.estimates MODEL PATTERN`, with a pattern of files under XLING_TREEBANKS.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.corpora import treebank_files
from xling_parser.runtime import pipeline
from xling_parser.runtime.model import Model, load_model
from xling_parser.runtime.options import Options, Order
from xling_parser.scoring.attachment import is_scored_by_paper, word_outcomes
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import conllu_from_string, read_conllu

_SENTENCES = 300
# A file's own sentences, and how many in another language come after them.
_SHAPES = {"10 sentences": (10, 0), "5 + 5": (5, 5), "10 + 10": (10, 10), "100 + 100": (100, 100)}
# A language's sentences, and the vectors of each.
Text = tuple[list[str], list[np.ndarray]]


def _read(model: Model, path: Path) -> Text:
    block = next(read_conllu(path))
    vectors = model.lexicon.reusable_vectors(block) if model.lexicon else np.zeros((block.word_count, 0))
    return [sentence.conllu for sentence in block][:_SENTENCES], np.split(vectors, block.offsets[1:-1])


def _outcomes(model: Model, block: Block, vectors: np.ndarray, order: Order) -> np.ndarray:
    options, whole = Options(order), np.array([0, len(block)])
    reading = pipeline.read(model, block, vectors if model.lexicon else None, options, whole)
    parsed = pipeline.finish(model, block, reading, options)
    return np.asarray(word_outcomes(block, parsed.heads, parsed.deprels) & is_scored_by_paper(block)[:, None])


def gain(model: Model, text: Text, other: Text, own: int, foreign: int) -> float:
    """In LAS on `text`, cut into files of `own` sentences that each go on with `foreign` ones of `other`."""
    totals = np.zeros((2, 3))
    for start in range(0, min(len(text[0]), len(other[0])) - own + 1, own):
        mine, theirs = slice(start, start + own), slice(start, start + foreign)
        [block] = conllu_from_string("".join(text[0][mine] + other[0][theirs]))
        vectors = np.concatenate(text[1][mine] + other[1][theirs])
        totals += [
            _outcomes(model, block, vectors, order)[: block.offsets[own]].sum(0) for order in ("auto", "none")
        ]
    return float(100 * (totals[0, 2] - totals[1, 2]) / totals[0, 0])


def main(name: str, pattern: str) -> None:
    model = load_model(name)
    texts = {path.name[:2]: _read(model, path) for path in treebank_files(pattern)}
    gains: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for shape, (own, foreign) in _SHAPES.items():
        for code, text in texts.items():
            # One partner of each order; the worse result counts.
            partners = [texts[partner] for partner in ("ja", "fr") if partner != code][: 2 if foreign else 1]
            gains[shape][code] = min(gain(model, text, other, own, foreign) for other in partners)
    for shape, by_language in gains.items():
        worst = ", ".join(
            f"{code} {by_language[code]:+.1f}"
            for code in sorted(by_language, key=by_language.__getitem__)[:3]
        )
        print(f"| {shape} | {np.mean(list(by_language.values())):+.1f} | {worst} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
