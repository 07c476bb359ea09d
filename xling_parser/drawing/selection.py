"""Choosing which sentences of a file to draw, as it streams by."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from xling_parser.drawing.marking import block_trees
from xling_parser.pictures.tree import DOUBT_THRESHOLD, Tree
from xling_parser.scoring.attachment import paired_blocks
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import STDIN, StrPath, display_name
from xling_parser.treebank.reading import read_as_written

_NUMBERS = re.compile(r"(\d{1,15})(?:-(\d{1,15}))?")


def parse_numbers(text: str) -> list[range]:
    """The sentence numbers in a list such as `1,4-6`."""
    ranges = []
    for item in text.split(","):
        match = _NUMBERS.fullmatch(item.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise UsageError(f"expected sentence numbers from 1 up, such as 1,4-6, but got {text!r}")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def read_trees(
    path: StrPath,
    *,
    gold: StrPath | None = None,
    numbers: Sequence[range] = (),
    ids: Collection[str] = (),
    only_marked: bool = False,
    threshold: float = DOUBT_THRESHOLD,
) -> Iterator[Tree]:
    """
    The trees of a CoNLL-U file, in its order: all, or those with one of the `numbers` or `ids`.

    Only the chosen sentences need to be trees. Reading stops once they are all found.
    """
    if not 0 <= threshold <= 1:
        raise UsageError(f"the threshold is a probability, from 0 to 1, but got {threshold}")
    if path == gold == STDIN:
        raise UsageError("only one of the two files can be standard input")
    blocks = read_as_written(path)
    pairs = (
        ((None, block) for block in blocks) if gold is None else paired_blocks(read_as_written(gold), blocks)
    )
    for index, (number, block, gold_block) in enumerate(_chosen(pairs, numbers, ids, display_name(path))):
        if index == 0 and (block.heads == NO_HEAD).all():
            raise InputError(block.path, block.lines[0], "HEAD is blank; run `xling parse` on the file first")
        trees = block_trees(block, gold_block, threshold=threshold, first_number=number)
        yield from (tree for tree in trees if tree.is_marked or not only_marked)


def _chosen(
    pairs: Iterator[tuple[Block | None, Block]], numbers: Sequence[range], ids: Collection[str], name: str
) -> Iterator[tuple[int, Block, Block | None]]:
    """Each run of chosen sentences: its first number, its block and its gold block."""
    count, missing_ids = 0, set(ids)
    last_number = max((chosen[-1] for chosen in numbers), default=0)

    def is_chosen(block: Block, index: int) -> bool:
        if missing_ids and (sent_id := block.sentence(index).metadata.get("sent_id")) in missing_ids:
            missing_ids.remove(sent_id)
            return True
        return not (numbers or ids) or any(count + index + 1 in chosen for chosen in numbers)

    for gold, block in pairs:
        start = 0
        for is_wanted, run in groupby(is_chosen(block, index) for index in range(len(block))):
            stop = start + len(list(run))
            if is_wanted:
                yield count + start + 1, block.part(start, stop), gold and gold.part(start, stop)
            start = stop
        count += len(block)
        if (numbers or ids) and count >= last_number and not missing_ids:
            return
    if missing_ids:
        raise InputError(name, None, f"no sentence has the sent_id {min(missing_ids)!r}")
    # A range may run past the end, so that `1-20` suits any file.
    if absent := [chosen.start for chosen in numbers if chosen.start > count]:
        raise InputError(name, None, f"there is no sentence {min(absent)}; the file has {count}")
