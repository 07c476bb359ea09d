"""
The figures of docs/columns.md: `python -m benchmarks.morphology {sources,learning,speed,languages}`.

Words, tags and trees are gold, so that the columns are measured alone.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.corpora import treebank_files
from xling_parser.morphology.building import SHIPPED_FIELDS
from xling_parser.morphology.model import Morphology
from xling_parser.morphology.shipped import shipped_morphology
from xling_parser.scoring.official import official_scores
from xling_parser.text.sources import SourceTreebank, source_treebanks
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import BLANK, Field

MAIN_LANGUAGES = ("en", "fr", "de", "es", "ru", "ja", "zh", "fi", "tr", "he")
LEARNT_LANGUAGES = ("hu", "got", "naq", "oc", "ta", "te")
TEST_WORDS = 3000

VectorsOf = Callable[[Block], np.ndarray] | None


def _followed() -> dict[str, SourceTreebank]:
    treebanks = source_treebanks(Path(os.environ["XLING_TREEBANKS"]))
    return {treebank.language: treebank for treebank in treebanks if treebank.is_followed}


def _blocks(pattern: str) -> list[Block]:
    return [block for path in treebank_files(pattern) for block in read_conllu(path)]


def _test_words(pattern: str) -> Block:
    block = _blocks(pattern)[0]
    return block.part(0, min(len(block), int(np.searchsorted(block.offsets, TEST_WORDS))))


def _figures(morphology: Morphology, gold: Block, vectors_of: VectorsOf) -> list[float]:
    """The official UFeats and Lemmas, and the share of whole labels that are right."""
    blank = Column(np.zeros(gold.word_count, np.int64), [BLANK])
    bare = gold.with_columns({Field.LEMMA: blank, Field.FEATS: blank, Field.DEPREL: gold.deprels})
    guesses = morphology.predict(bare, morphology.fields, vectors_of(gold) if vectors_of else None)
    filled = bare.with_columns(dict(guesses.items()))
    scores = official_scores([gold], [filled])
    labels = [np.array(block.column(Field.DEPREL).to_list()) for block in (gold, filled)]
    return [scores["UFeats"].f1, scores["Lemmas"].f1, 100 * float(np.mean(labels[0] == labels[1]))]


def _row(*cells: str | float) -> None:
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells), "|", flush=True
    )


def sources(vectors_of: VectorsOf) -> None:
    _row("Treebank", "UFeats", "Lemmas", "Labels")
    rows = []
    for treebank in map(_followed().__getitem__, MAIN_LANGUAGES):
        morphology = shipped_morphology(treebank.language)
        assert morphology
        rows.append(_figures(morphology, _test_words(f"sources/UD_{treebank.name}/*-test"), vectors_of))
        _row(treebank.name, *rows[-1])
    _row("Mean", *np.mean(rows, 0))


def learning(vectors_of: VectorsOf) -> None:
    _row("Sentences", "UFeats", "Lemmas", "Labels", "Longest time, s")
    # Load the compiled code, so that it is not timed.
    Morphology.learn([_blocks("unseen/tune/hu.train")[0].part(0, 10)])
    for count in (10, 50, 200, None):
        rows, times = [], []
        for code in LEARNT_LANGUAGES:
            blocks = _blocks(f"unseen/tune/{code}.train")
            vectors = [vectors_of(block) for block in blocks] if vectors_of else None
            if count:
                blocks = [blocks[0].part(0, count)]
                vectors = vectors and [vectors[0][: blocks[0].word_count]]
            start = time.process_time()
            morphology = Morphology.learn(blocks, vectors=vectors)
            times.append(time.process_time() - start)
            rows.append(_figures(morphology, _test_words(f"unseen/tune/{code}.test"), vectors_of))
        _row(str(count or "all"), *np.mean(rows, 0), max(times))


def speed(_: VectorsOf) -> None:
    _row("Treebank", "Thousand words a second", "One sentence, ms", "Loading, ms")
    for treebank in map(_followed().__getitem__, MAIN_LANGUAGES):
        block = _blocks(f"sources/UD_{treebank.name}/*-test")[0]

        def seconds(blocks: list[Block], language: str = treebank.language) -> float:
            start = time.process_time()
            morphology = shipped_morphology(language)
            assert morphology
            for some in blocks:
                morphology.predict(some, SHIPPED_FIELDS)
            return (time.process_time() - start) / len(blocks)

        sentences = [block.part(index, index + 1) for index in range(100)]
        seconds([block])
        rate, one = block.word_count / seconds([block] * 5), seconds(sentences)
        shipped_morphology.cache_clear()
        _row(treebank.name, rate / 1000, 1000 * one, 1000 * seconds(sentences[:1]))


def languages(_: VectorsOf) -> None:
    _row("Code", "Treebank", "LEMMA", "FEATS", "Subtypes")
    for code, treebank in _followed().items():
        cells = dict.fromkeys(SHIPPED_FIELDS, "")
        if morphology := shipped_morphology(code):
            for field in morphology.fields:
                measure = morphology.columns[field].measure
                cells[field] = f"{measure.right / measure.words:.0%}"
        _row(code, treebank.name, *cells.values())


def main() -> None:
    tables = {table.__name__: table for table in (sources, learning, speed, languages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--vectors", action="store_true", help="use the backbone of `accurate`")
    arguments = parser.parse_args()
    vectors_of = None
    if arguments.vectors:
        from xling_parser.runtime.model import load_model

        lexicon = load_model("accurate").lexicon
        assert lexicon is not None
        vectors_of = lexicon.reusable_vectors
    tables[arguments.table](vectors_of)


if __name__ == "__main__":
    main()
