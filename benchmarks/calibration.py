"""
How far `--confidence` can be trusted: `python -m benchmarks.calibration MODEL[:words] PATTERNS [--fit]`

PATTERNS are files under XLING_TREEBANKS, separated by commas; the first 3,000 words of each count. With
`:words` the tags are hidden. `--fit` adds each file's best temperatures, for a config's `decoder`.
"""

import sys

import numpy as np

from benchmarks.corpora import SAMPLE_WORDS, language_of, treebank_files
from xling_parser.pictures.tree import DOUBT_THRESHOLD
from xling_parser.runtime.model import load_model
from xling_parser.runtime.trials import Trial, best_temperatures
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.joining import first_words


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins))


def _figures(trial: Trial) -> list[float]:
    (of_head, of_label), outcomes = trial.confidence(), trial.outcomes
    has_head, is_unmarked = outcomes.head_is_right, np.minimum(of_head, of_label) >= DOUBT_THRESHOLD
    return [
        trial.passages[0].context.familiarity,
        calibration_error(of_head, has_head),
        calibration_error(of_label[has_head], outcomes.arc_is_right[has_head]),
        is_unmarked.mean(),
        outcomes.arc_is_right[is_unmarked].sum() / max(is_unmarked.sum(), 1),
    ]


def main(column: str, patterns: str, *flags: str) -> None:
    name, _, variant = column.partition(":")
    model, rows = load_model(name), []
    print("| | familiarity | HeadProb error | DeprelProb error | unmarked by `draw` | right among those |")
    for path in (path for pattern in patterns.split(",") for path in treebank_files(pattern)):
        gold = first_words(next(read_conllu(path)), SAMPLE_WORDS)
        vectors = model.lexicon.reusable_vectors(gold) if model.lexicon else None
        trial = Trial(model, gold, vectors, with_tags=variant != "words")
        rows.append(_figures(trial))
        fitted = best_temperatures([trial]) if "--fit" in flags else ""
        print("|", language_of(path), "|", " | ".join(f"{figure:.3f}" for figure in rows[-1]), "|", fitted)
    print("| mean |", " | ".join(f"{figure:.3f}" for figure in np.mean(rows, axis=0)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
