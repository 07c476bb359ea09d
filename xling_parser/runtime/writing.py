"""The stage that writes tags, trees and confidence into a block."""

import re
from functools import cache

import numpy as np

from xling_parser.runtime.cells import choose
from xling_parser.runtime.constraints import Kept
from xling_parser.runtime.decoding import Confidence, Prediction
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, NO_TAG, UPOS, Field

_OLD_CONFIDENCE = re.compile(r"(?:^|\|)(?:Head|Deprel)Prob=[^|]*")


def write_prediction(
    block: Block, upos: np.ndarray, prediction: Prediction, kept: Kept | None = None
) -> Block:
    """The block with HEAD and DEPREL filled in, and UPOS where it was blank."""
    heads, deprels, confidence = prediction
    if kept:
        deprels = choose(kept.has_label, block.column(Field.DEPREL), deprels)
        if confidence:
            confidence = confidence._replace(deprel=np.where(kept.has_label, 1, confidence.deprel))
    columns: dict[int, Column] = {
        Field.HEAD: Column(heads, _numerals(int(heads.max()).bit_length())),
        Field.DEPREL: deprels,
    }
    if (lacks_tag := block.upos == NO_TAG).any():
        columns[Field.UPOS] = choose(lacks_tag, Column(upos, UPOS), block.column(Field.UPOS))
    if confidence:
        columns[Field.MISC] = _with_confidence(block.column(Field.MISC), confidence)
    return block.with_columns(columns)


@cache
def _numerals(bits: int) -> list[str]:
    return [str(number) for number in range(1 << bits)]


def _with_confidence(misc: Column, confidence: Confidence) -> Column:
    rests = [_OLD_CONFIDENCE.sub("", value).lstrip("|") for value in misc.values]
    prefixes = ["" if rest in ("", BLANK) else rest + "|" for rest in rests]
    figures = _thousandths()
    rounded = np.rint(np.stack(confidence) * 1000).astype(np.int64).tolist()
    values = [
        f"{prefixes[old]}HeadProb={figures[head]}|DeprelProb={figures[deprel]}"
        for old, head, deprel in zip(misc.ids.tolist(), *rounded, strict=True)
    ]
    return Column(np.arange(len(values)), values)


@cache
def _thousandths() -> list[str]:
    return [f"{number / 1000:.3f}" for number in range(1001)]
