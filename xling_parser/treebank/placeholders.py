"""Tags that only fill the column: some tokenisers give every word the tag X."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, Field

# How UD marks the words of another language, which do have the tag X.
_FOREIGN = re.compile(rb"[\t|](?:Foreign=Yes|Lang=|OrigLang=|flat:foreign)")


def without_placeholder_tags(blocks: Iterable[Block]) -> Iterator[Block]:
    """
    The blocks of one input, with blank tags if every tag is X and no word is marked as foreign.

    A stream cannot be seen whole, so its opening decides: after a block with a real tag, X is a tag.
    """
    blocks = iter(blocks)
    for block in blocks:
        if not _has_placeholder_tags(block):
            yield block
            break
        yield block.with_columns({Field.UPOS: Column(np.zeros(block.word_count, np.int64), [BLANK])})
    yield from blocks


def _has_placeholder_tags(block: Block) -> bool:
    is_all_x = {tag.strip().upper() for tag in block.column(Field.UPOS).values} == {"X"}
    return is_all_x and not _FOREIGN.search(block.text.tobytes())
