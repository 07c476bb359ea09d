"""One block through a model: what the network reads of it, and what is written back."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from xling_parser.runtime.engine import Decoding, Engine, Kept, Prediction
from xling_parser.runtime.estimates import estimate_doubts, estimate_leanings, find_passages
from xling_parser.runtime.words import Words
from xling_parser.treebank.annotation import has_deprel, kept_heads, refuse_in_sentence
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, NO_TAG, ROOT_DEPREL, UPOS, Field
from xling_parser.word_order.profile import PROFILE_SIZE, Profile

Order = Literal["auto", "none"] | Profile

_OLD_CONFIDENCE = re.compile(r"(?:^|\|)(?:Head|Deprel)Prob=[^|]*")


@dataclass(frozen=True)
class Options:
    order: Order = "auto"
    confidence: bool = False
    keep_heads: bool = False
    projective: bool = False


def require_tags(engine: Engine, block: Block) -> None:
    cause = "this word has no UPOS tag, which this model needs; the model `accurate` tags words itself"
    block.refuse((block.upos == NO_TAG) & (not engine.settings.tags_words), cause)


def read_words(engine: Engine, block: Block, vectors: np.ndarray | None, order: Order) -> Words:
    """The network's input for a block: its tags, predicted where blank, and what is estimated from it."""
    words = Words(block.upos, block.offsets, vectors, flags=engine.read_flags and engine.read_flags(block))
    if engine.settings.reads_profile:
        leanings = np.zeros((len(block), PROFILE_SIZE), np.float32)
        words = words._replace(leanings=leanings + order.vector if isinstance(order, Profile) else leanings)
    if engine.settings.tags_words:
        words = words._replace(upos=engine.tag(words))
    estimates_order = engine.settings.reads_profile and order == "auto"
    passages = find_passages(words) if estimates_order or engine.settings.doubts_words else []
    if engine.settings.doubts_words:
        words = words._replace(doubts=estimate_doubts(engine, words, passages, block.upos != NO_TAG))
    if estimates_order:
        words = words._replace(leanings=estimate_leanings(engine, words, passages))
    return words


def plan_decoding(engine: Engine, block: Block, options: Options) -> Decoding:
    """Check what can be checked before the network runs."""
    if engine.settings.beam_size and (options.confidence or options.keep_heads or options.projective):
        raise ValueError(
            "confidence, kept heads and projective trees need a graph model, not a stack-pointer one"
        )
    if isinstance(options.order, Profile) and not engine.settings.reads_profile:
        raise ValueError("this model was not trained to read a word-order profile")
    require_tags(engine, block)
    kept = None
    if options.keep_heads:
        kept = Kept(kept_heads(block), ~has_deprel(block, BLANK) & ~has_deprel(block, ROOT_DEPREL))
    return Decoding(options.projective, options.confidence, kept)


def write_prediction(block: Block, upos: np.ndarray, prediction: Prediction, decoding: Decoding) -> Block:
    """The block with HEAD and DEPREL filled in, and UPOS where it was blank."""
    heads, deprels, probabilities = prediction
    columns: dict[int, Column] = {Field.HEAD: Column(heads, _numerals(int(heads.max()).bit_length()))}
    columns[Field.DEPREL] = deprels
    if (is_blank := block.upos == NO_TAG).any():
        columns[Field.UPOS] = _choose(is_blank, Column(upos, UPOS), block.column(Field.UPOS))
    if kept := decoding.kept:
        is_lost = (kept.heads >= 0) & (kept.heads != heads) | kept.cannot_be_root & (heads == 0)
        refuse_in_sentence(block, is_lost, "no projective tree holds all of the heads and labels given")
        is_free = has_deprel(block, BLANK)
        columns[Field.DEPREL] = _choose(is_free, deprels, block.column(Field.DEPREL))
        probabilities[~is_free, 1] = 1
    if decoding.confidence:
        columns[Field.MISC] = _with_confidence(block.column(Field.MISC), probabilities)
    return block.with_columns(columns)


@cache
def _numerals(bits: int) -> list[str]:
    return [str(number) for number in range(1 << bits)]


def _choose(condition: np.ndarray, if_true: Column, if_false: Column) -> Column:
    ids = np.where(condition, if_true.ids, if_false.ids + len(if_true.values))
    return Column(ids, [*if_true.values, *if_false.values])


def _with_confidence(misc: Column, probabilities: np.ndarray) -> Column:
    rests = [_OLD_CONFIDENCE.sub("", value).lstrip("|") for value in misc.values]
    prefixes = ["" if rest in ("", BLANK) else rest + "|" for rest in rests]
    figures = _thousandths()
    rounded = np.rint(probabilities * 1000).astype(np.int64).T.tolist()
    values = [
        f"{prefixes[old]}HeadProb={figures[head]}|DeprelProb={figures[deprel]}"
        for old, head, deprel in zip(misc.ids.tolist(), *rounded, strict=True)
    ]
    return Column(np.arange(len(values)), values)


@cache
def _thousandths() -> list[str]:
    return [f"{number / 1000:.3f}" for number in range(1001)]
