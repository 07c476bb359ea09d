"""
The official scores from raw text, as Markdown: `python -m benchmarks.raw_text SET [MODEL]`

The text is rebuilt from the gold tokens, ten sentences a paragraph. The sets are `sources` and `tune`, of
which each file's first 3,000 words count; `conll-2018`; and `adapted`, for which the model first learns
from each language's whole train file.
"""

import sys
import time
from collections.abc import Sequence

import numpy as np

import xling_parser
from benchmarks.corpora import SAMPLE_WORDS, companion, language_of, treebank_files
from benchmarks.splitting import first_words, rebuild_text
from xling_parser import Parser, Sentence
from xling_parser.scoring.official import official_scores
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.validity.checking import breaches

_SOURCES = (
    "English-EWT", "French-GSD", "German-GSD", "Spanish-GSD", "Russian-GSD", "Japanese-GSD", "Chinese-GSD",
    "Finnish-TDT", "Turkish-BOUN", "Hebrew-IAHLTwiki",
)  # fmt: skip
_SETS = {
    "sources": [f"sources/UD_{name}/*-test" for name in _SOURCES],
    "tune": ["unseen/tune/*.test"],
    "conll-2018": ["unseen/conll-2018/*-test"],
    "adapted": [f"unseen/tune/{code}.test" for code in ("hu", "got", "naq", "oc", "ta", "te")],
}
MEASURES = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def scores_of(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[str, float]:
    scores = official_scores(blocks_of_words(gold), blocks_of_words(parsed))
    return {name: scores[name].f1 for name in MEASURES}


def from_raw_text(parser: Parser, gold: Sequence[Sentence]) -> dict[str, float]:
    parsed = parser.parse_text(rebuild_text(gold))
    return scores_of(gold, parsed) | {"invalid": 100 * float(np.mean([bool(breaches(s)) for s in parsed]))}


def main(name: str, model: str = "accurate") -> None:
    base, rows = xling_parser.load(model), []
    print("| |", " | ".join(MEASURES), "| % of sentences that break a rule |")
    for path in (path for pattern in _SETS[name] for path in treebank_files(pattern)):
        gold, parser, note = xling_parser.read(path), base, ""
        if name in ("sources", "tune"):
            gold = list(first_words(SAMPLE_WORDS, gold))
        if name == "adapted":
            start = time.process_time()
            parser = base.adapt(companion(path, "train"), measure=False)
            note = f"{time.process_time() - start:.0f} CPU seconds"
        rows.append(list(from_raw_text(parser, gold).values()))
        print("|", language_of(path), "|", " | ".join(f"{x:.1f}" for x in rows[-1]), "|", note, flush=True)
    print("| mean |", " | ".join(f"{x:.1f}" for x in np.mean(rows, axis=0)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
