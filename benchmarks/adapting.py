"""
Learning curves, as Markdown: `python -m benchmarks.adapting LEARNER PATTERNS SIZE...`

PATTERNS are test files under XLING_TREEBANKS, separated by commas, such as `unseen/tune/*.test`. A size is a
number of the first sentences of the language's pool, or `list` for its 300 commonest words with the commonest
tag of each. The learner is `xling`, which also gets the train file's words as raw text; `xling-alone`, which
does not; `udpipe`; or `fine-tuned`, a parser that trains all of XLM-R's lower layers. The figure is the
paper's LAS on the first 3,000 words of the test file, from the words alone, with CPU seconds of training.
"""

import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import xling_parser
from benchmarks.corpora import PROJECT, SAMPLE_WORDS, companion, language_of, treebank_files
from benchmarks.processes import XLING, execute, udpipe_pipeline
from benchmarks.splitting import first_words
from xling_parser import Parser, Sentence
from xling_parser.scoring.attachment import score
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.treebank.word_list import ListedWord

_LISTED_WORDS = 300


def _words(sentences: Sequence[Sentence]) -> list[list[str]]:
    return [[word.form for word in sentence] for sentence in sentences]


def _word_list(sentences: Sequence[Sentence]) -> list[ListedWord]:
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word in (word for sentence in sentences for word in sentence):
        tags[word.form.lower()][word.upos] += 1
    commonest = sorted(tags, key=lambda form: -tags[form].total())[:_LISTED_WORDS]
    return [ListedWord(form, tags[form].most_common(1)[0][0]) for form in commonest]


def _write(path: Path, sentences: Sequence[Sentence]) -> Path:
    path.write_text("".join(map(str, sentences)), "utf-8")
    return path


def _with_udpipe(
    folder: Path, learnt: Sequence[Sentence], words: list[list[str]]
) -> tuple[list[Sentence], float]:
    seconds = udpipe_pipeline("train", folder, _write(folder / "train.conllu", learnt), "none")
    blank = _write(folder / "test.conllu", [s for block in blocks_of_words(words) for s in block])
    udpipe_pipeline("parse", folder, blank, folder / "parsed.conllu")
    return xling_parser.read(folder / "parsed.conllu"), seconds


def _fine_tuned(
    folder: Path, learnt: Sequence[Sentence], words: list[list[str]]
) -> tuple[list[Sentence], float]:
    config = PROJECT / "training_configs" / "ablations" / "fine_tuned.jsonnet"
    options = "--include-package", "xling_parser", "-o", json.dumps({"trainer.checkpointer": None})
    train = XLING.with_name("allennlp"), "train", config, "-s", folder / "run", *options
    seconds = execute(*train, TRAIN_DATA=_write(folder / "train.conllu", learnt)).cpu_seconds
    execute(XLING, "export", folder / "run", "-o", folder / "model")
    return xling_parser.load(folder / "model").parse(words), seconds


def _cell(learner: str, base: Parser, test_file: Path, size: str) -> tuple[float, float]:
    pool, train = (xling_parser.read(companion(test_file, part)) for part in ("pool", "train"))
    gold = list(first_words(SAMPLE_WORDS, xling_parser.read(test_file)))
    learnt = [] if size == "list" else pool[: int(size)]
    if learner in ("udpipe", "fine-tuned"):
        with tempfile.TemporaryDirectory() as folder:
            parsed, seconds = (_with_udpipe if learner == "udpipe" else _fine_tuned)(
                Path(folder), learnt, _words(gold)
            )
    else:
        start, parser = time.process_time(), base
        if size != "0":
            text = _words(train) if learner == "xling" else None
            parser = base.adapt(learnt, words=None if learnt else _word_list(train), text=text, measure=False)
        seconds, parsed = time.process_time() - start, parser.parse(_words(gold))
    return score(blocks_of_words(gold), blocks_of_words(parsed)).scores()["paper_las"], seconds


def main(learner: str, patterns: str, *sizes: str) -> None:
    base, rows = xling_parser.load("accurate", threads=1), []
    print("| |", " | ".join(sizes), "|")
    for path in (path for pattern in patterns.split(",") for path in treebank_files(pattern)):
        rows.append([_cell(learner, base, path, size) for size in sizes])
        cells = (f"{las:.1f} ({seconds:.0f} s)" for las, seconds in rows[-1])
        print("|", language_of(path), "|", " | ".join(cells), "|", flush=True)
    print(
        "| mean |", " | ".join(f"{las:.1f} ({seconds:.0f} s)" for las, seconds in np.mean(rows, axis=0)), "|"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
