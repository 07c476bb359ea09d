"""The trees that a file already holds, checked before they are relied on."""

import numpy as np

from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL
from xling_parser.trees.constraints import find_fault


def has_deprel(block: Block, deprel: str) -> np.ndarray:
    return block.deprels.to_numbers(lambda value: value == deprel).astype(bool)


def gold_heads(block: Block) -> np.ndarray:
    """The heads of a block in which every sentence must be a labelled tree."""
    block.refuse(block.heads == NO_HEAD, "HEAD is blank, but a parsed file is needed here")
    block.refuse(has_deprel(block, BLANK), "DEPREL is blank, but a parsed file is needed here")
    _check(block, block.heads)
    return block.heads


def kept_heads(block: Block) -> np.ndarray:
    """The heads of a partly annotated block, which must fit some tree. The label `root` is head 0."""
    is_root, is_blank = has_deprel(block, ROOT_DEPREL), has_deprel(block, BLANK)
    heads = np.where(is_root & (block.heads == NO_HEAD), 0, block.heads)
    _check(block, heads)
    refuse_in_sentence(block, is_root & (heads > 0), "the label is root, but HEAD is not 0")
    refuse_in_sentence(block, ~is_root & ~is_blank & (heads == 0), "HEAD is 0, but the label is not root")
    has_candidate = np.logical_or.reduceat((heads <= 0) & (is_root | is_blank), block.offsets[:-1])
    cause = "every word has a head or a label other than root, so none can be the root"
    refuse_in_sentence(block, ~np.repeat(has_candidate, np.diff(block.offsets)), cause)
    return heads


def refuse_in_sentence(block: Block, is_faulty: np.ndarray, cause: str) -> None:
    if is_faulty.any():
        raise _sentence_error(block, int(is_faulty.argmax()), cause)


def _check(block: Block, heads: np.ndarray) -> None:
    if fault := find_fault(heads, block.offsets):
        raise _sentence_error(block, fault.word, fault.cause)


def _sentence_error(block: Block, word: int, cause: str) -> InputError:
    sentence = block.sentence(int(np.searchsorted(block.offsets, word, side="right")) - 1)
    name = sentence.metadata.get("sent_id") or " ".join(word.form for word in sentence.words[:6])
    return InputError(block.path, block.lines[word], f"in the sentence {name!r}, {cause}")
