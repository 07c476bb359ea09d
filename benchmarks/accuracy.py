"""
Scores by language, as Markdown: `python -m benchmarks.accuracy SET COLUMN...`

A column is a model's name or folder, then perhaps `:tags` (FEATS removed), `:words` (UPOS removed too) or
`:none` (no profile); or `udpipe` or `spacy`. The set is `paper`, for the paper's 31 test languages, or
file patterns under XLING_TREEBANKS, separated by commas.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.corpora import WORK, language_of, treebank_files
from benchmarks.processes import peer
from xling_parser.runtime import pipeline
from xling_parser.runtime.cells import blank_column
from xling_parser.runtime.model import Model, load_model
from xling_parser.runtime.options import DEFAULT_OPTIONS, Options
from xling_parser.scoring.attachment import Tally
from xling_parser.study import published
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.files import read_chunks
from xling_parser.treebank.tags import Field

# The paper's treebanks for these are missing or incomplete.
SUBSTITUTED = ("ar", "cs", "hi", "ru")
MEANS_FILE = WORK / "accuracy.json"
_REMOVED = {"tags": [Field.FEATS], "words": [Field.UPOS, Field.FEATS]}


def without(block: Block, variant: str) -> Block:
    """The block with the columns blank that `variant` leaves out."""
    blank = blank_column(block.word_count)
    return block.with_columns(dict.fromkeys(_REMOVED[variant], blank)) if variant in _REMOVED else block


def _predictions(column: str, paths: list[Path]) -> Iterator[tuple[Block, np.ndarray, Column]]:
    if column in ("udpipe", "spacy"):
        WORK.mkdir(parents=True, exist_ok=True)
        copies = [WORK / f"zero-shot-{index}.conllu" for index in range(len(paths))]
        for path, copy in zip(paths, copies, strict=True):
            copy.write_bytes(b"".join(read_chunks(path)))
        peer(column, "parse", *(copy for copy in copies for _ in ("source", "target")))
        for path, copy in zip(paths, copies, strict=True):
            for gold, parsed in zip(read_conllu(path), read_conllu(copy), strict=True):
                yield gold, parsed.heads, parsed.deprels
            copy.unlink()
        return
    name, _, variant = column.partition(":")
    model, options = load_model(name), Options(order="none" if variant == "none" else "auto")
    for gold in (block for path in paths for block in read_conllu(path)):
        parsed = parse_block(model, without(gold, variant), options)
        yield gold, parsed.heads, parsed.deprels


def parse_block(model: Model, block: Block, options: Options = DEFAULT_OPTIONS) -> Block:
    """As `xling parse` would, but the backbone's vectors are kept on disk for other runs."""
    vectors = model.lexicon.reusable_vectors(block) if model.lexicon else None
    reading = pipeline.read(model, block, vectors, options, np.array([0, len(block)]))
    return pipeline.finish(model, block, reading, options)


def evaluate(column: str, paths: list[Path]) -> dict[str, list[float]]:
    """The paper's UAS and LAS for each language, with its treebanks pooled."""
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for gold, heads, deprels in _predictions(column, paths):
        tallies[language_of(gold.path)].add(gold, heads, deprels)
    return {
        code: [tally.scores()["paper_uas"], tally.scores()["paper_las"]] for code, tally in tallies.items()
    }


def main(language_set: str, *columns: str) -> None:
    is_paper = language_set == "paper"
    patterns = ["ud-2.2*/*/*-test"] if is_paper else language_set.split(",")
    paths = [path for pattern in patterns for path in treebank_files(pattern)]
    results = {column: evaluate(column, paths) for column in columns}
    codes = list(published.distances() if is_paper else results[columns[0]])
    rows = {code: [code] for code in codes} | {"mean": codes}
    if is_paper:
        results["paper's SelfAtt-Graph"] = {code: published.scores("selfatt_graph", code) for code in codes}
        rows = {published.table("languages")[c]["language"] + "*" * (c in SUBSTITUTED): [c] for c in codes}
        rows |= {"mean of 31": codes, "mean of the 27 complete": [c for c in codes if c not in SUBSTITUTED]}
        means = json.loads(MEANS_FILE.read_text()) if MEANS_FILE.exists() else {}
        means |= {column: np.mean([results[column][code][1] for code in codes]) for column in columns}
        WORK.mkdir(parents=True, exist_ok=True)
        MEANS_FILE.write_text(json.dumps(means))
    print("| |", " | ".join(results), "|\n|---" + "|---" * len(results) + "|")
    for label, members in rows.items():
        cells = (np.mean([scores[code] for code in members], axis=0) for scores in results.values())
        print(f"| {label} |", " | ".join(f"{uas:.1f} / {las:.1f}" for uas, las in cells), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
