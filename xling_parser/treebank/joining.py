"""Several blocks as one, and back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block


def join_blocks(blocks: Sequence[Block]) -> Block:
    """The result has the first block's path, so check each block for faults before joining."""
    if len(blocks) == 1:
        return blocks[0]
    first_bytes = to_offsets(np.array([len(block.text) for block in blocks]))
    cells = [block.cells + int(start) for block, start in zip(blocks, first_bytes, strict=False)]
    return replace(
        blocks[0],
        text=np.concatenate([block.text for block in blocks]),
        cells=np.concatenate(cells),
        lines=np.concatenate([block.lines for block in blocks]),
        offsets=to_offsets(np.concatenate([np.diff(block.offsets) for block in blocks])),
        spans=to_offsets(np.concatenate([np.diff(block.spans) for block in blocks])),
    )


def split_like(joined: Block, blocks: Sequence[Block]) -> list[Block]:
    """Cut `joined` where it was joined from `blocks`."""
    if len(blocks) == 1:
        return [joined]
    starts = to_offsets(np.array([len(block) for block in blocks])).tolist()
    parts = [joined.part(start, stop) for start, stop in pairwise(starts)]
    return [
        replace(block, text=part.text, cells=part.cells, spans=part.spans)
        for block, part in zip(blocks, parts, strict=True)
    ]


def first_words(block: Block, count: int) -> Block:
    """The sentences up to the one that reaches `count` words."""
    return block.part(0, min(len(block), int(np.searchsorted(block.offsets, count))))


def take_sentences(block: Block, indices: Sequence[int]) -> Block:
    """The sentences at one or more `indices`, in that order."""
    return join_blocks([block.part(index, index + 1) for index in indices])
