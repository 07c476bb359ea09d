"""
What the rules of valid trees mend and cost: `python -m benchmarks.validity MODEL PATTERNS [WORDS]`

PATTERNS are files under XLING_TREEBANKS, separated by commas, of which the first WORDS words are parsed.
A model that tags words gets the words alone. The judge is the official validator, from `udtools`.
"""

import io
import sys
import time
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
from udtools import Validator
from udtools.incident import Error, TestClass

from benchmarks.corpora import treebank_files
from xling_parser.compute import Compute
from xling_parser.parser import Parser
from xling_parser.runtime.storage import read_model
from xling_parser.scoring.attachment import word_outcomes
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.validity.rules import ALL_RULES


class Result(NamedTuple):
    sentences: int
    invalid: int
    las: float
    seconds: float


def is_invalid(conllu: str, validator: Validator) -> bool:
    incidents = validator.validate_file_handle(io.StringIO(conllu)).error_tracker
    return any(isinstance(each, Error) and each.testclass == TestClass.SYNTAX for each in incidents)


def measure(parser: Parser, gold: Block, hidden: list[Field], validator: Validator) -> Result:
    blank = Column(np.zeros(gold.word_count, np.int64), [BLANK])
    given = gold.with_columns(dict.fromkeys(hidden, blank))
    start = time.process_time()
    [parsed] = parser.parse_blocks([given])
    seconds = time.process_time() - start
    las = 100 * word_outcomes(gold, parsed.heads, parsed.deprels)[:, 2].mean()
    return Result(len(gold), sum(is_invalid(each.conllu, validator) for each in parsed), las, seconds)


def main(name: str, patterns: str, words: str = "3000") -> None:
    model, validator = read_model(name), Validator(lang="ud", level=3, output=None)
    hidden = [Field.HEAD, Field.DEPREL, Field.DEPS]
    if model.description.tags_words:
        hidden += [Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS]
    blocks = [next(read_conllu(path)) for pattern in patterns.split(",") for path in treebank_files(pattern)]
    blocks = [block.part(0, min(len(block), int(block.offsets.searchsorted(int(words))))) for block in blocks]

    print("| rules | sentences | invalid | mean LAS, all words | CPU seconds |")
    for label, rules in (("none", []), ("all", [rule.value for rule in ALL_RULES])):
        description = msgspec.structs.replace(model.description, rules=rules)
        parser = Parser(replace(model, description=description), Compute(threads=1))
        measure(parser, blocks[0].part(0, 20), hidden, validator)
        results = [measure(parser, block, hidden, validator) for block in blocks]
        total = Result(*np.sum(results, 0))
        cells = f"{total.invalid / total.sentences:.2%} | {total.las / len(blocks):.2f} | {total.seconds:.2f}"
        print(f"| {label} | {total.sentences:.0f} | {cells} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
