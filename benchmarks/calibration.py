"""
How far `--confidence` can be trusted: `python -m benchmarks.calibration MODEL PATTERNS [TEMPERATURE...]`

PATTERNS are files under XLING_TREEBANKS, separated by commas. Temperatures replace the model's own.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.corpora import treebank_files
from xling_parser.compute import Compute
from xling_parser.runtime.annotate import read_words
from xling_parser.runtime.engine import Decoding
from xling_parser.runtime.model import Model
from xling_parser.scoring.attachment import word_outcomes
from xling_parser.treebank.conllu import read_conllu


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins))


def _row(label: str, words: np.ndarray) -> str:
    of_head, of_label, _, head_is_right, arc_is_right = words.T
    confident = np.argsort(-of_head, kind="stable")[: len(words) // 2]
    share = (1 - head_is_right[confident].mean()) / (1 - head_is_right.mean())
    label_error = calibration_error(of_label[head_is_right > 0], arc_is_right[head_is_right > 0])
    return f"| {label} | {calibration_error(of_head, head_is_right):.3f} | {share:.2f} | {label_error:.3f} |"


def main(name: str, patterns: str, *temperatures: str) -> None:
    model = Model(name, Compute())
    engine, texts = model.engine, []
    for path in (path for pattern in patterns.split(",") for path in treebank_files(pattern)):
        block = next(read_conllu(path))
        vectors = model.lexicon.reusable_vectors(block) if model.lexicon else None
        texts.append((path.name.partition("-")[0], block, read_words(engine, block, vectors, "auto")))
    print("| | HeadProb error | confident half's share of the error rate | DeprelProb error |")
    for temperature in temperatures or [""]:
        if temperature:
            heat = float(temperature)
            engine.settings = replace(engine.settings, head_temperature=heat, label_temperature=heat)
        results = []
        for label, block, words in texts:
            heads, deprels, probabilities = engine.predict(words, Decoding(confidence=True))
            results.append(np.column_stack([probabilities, word_outcomes(block, heads, deprels)]))
            if not temperature:
                print(_row(label, results[-1]))
        print(_row(f"all {temperature}".strip(), np.concatenate(results)))


if __name__ == "__main__":
    main(*sys.argv[1:])
