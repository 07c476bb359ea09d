"""
What `xling suggest` gains over random choice: `python -m benchmarks.suggesting CODES [RANDOM_DRAWS]`

CODES are languages of `unseen/tune/`, separated by commas. Sentences are chosen from the words of each train
file, and `accurate` is adapted to their tags and trees, with no raw text.
"""

import sys
from collections.abc import Iterable, Sequence

import numpy as np

from benchmarks.corpora import treebank_files
from xling_parser.parser import Parser, load
from xling_parser.scoring.attachment import is_scored_by_paper, word_outcomes
from xling_parser.suggesting.sentences import SentenceChooser
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.joining import first_words, join_blocks
from xling_parser.treebank.tags import BLANK, Field

ANNOTATED_WORDS, TEST_WORDS = 1000, 3000
_FURTHER_COLUMNS = [Field.LEMMA, Field.XPOS, Field.FEATS, Field.DEPS]
_ANNOTATION = [*_FURTHER_COLUMNS, Field.UPOS, Field.HEAD, Field.DEPREL]


def without(block: Block, fields: Iterable[Field]) -> Block:
    return block.with_columns(dict.fromkeys(fields, Column(np.zeros(block.word_count, np.int64), [BLANK])))


def read(code: str, split: str) -> Block:
    [path] = treebank_files(f"unseen/tune/{code}.{split}")
    return join_blocks(list(read_conllu(path)))


def las_after(base: Parser, train: Block, order: Sequence[int], test: Block, seed: int = 0) -> float:
    """Learn the sentences of `train` in `order`, up to the one that comes nearest to the budget of words."""
    count = abs(np.diff(train.offsets)[order].cumsum() - ANNOTATED_WORDS).argmin() + 1
    train = without(train, _FURTHER_COLUMNS)
    adapted = base.adapt([train.sentence(number) for number in order[:count]], seed=seed, measure=False)
    [parsed] = adapted.with_options(fill="none").parse_blocks([without(test, _ANNOTATION)])
    return float(100 * word_outcomes(test, parsed.heads, parsed.deprels)[is_scored_by_paper(test), 2].mean())


def main(codes: str, random_draws: str = "2") -> None:
    base, rows = load("accurate", threads=1), []
    print("| language | random | suggested | gain |")
    for code in codes.split(","):
        train, test = read(code, "train"), first_words(read(code, "test"), TEST_WORDS)
        draws = [np.random.default_rng(seed).permutation(len(train)) for seed in range(int(random_draws))]
        random = float(np.mean([las_after(base, train, order.tolist(), test) for order in draws]))
        chosen = SentenceChooser([without(train, _ANNOTATION)]).choose_numbers(ANNOTATED_WORDS)
        suggested = las_after(base, train, chosen, test)
        rows.append([random, suggested, suggested - random])
        print("| {} | {:.1f} | {:.1f} | {:+.1f} |".format(code, *rows[-1]), flush=True)
    print("| mean | {:.1f} | {:.1f} | {:+.1f} |".format(*np.mean(rows, 0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
