"""Which blocks are parsed together, so that small ones get a context."""

from collections.abc import Callable, Iterable, Iterator

from xling_parser.treebank import conllu
from xling_parser.treebank.block import Block

# A block of this share of the usual size, or more, is context enough for itself.
_SELF_SUFFICIENT = 1 / 8


def windows(blocks: Iterable[Block], kind_of: Callable[[Block], object]) -> Iterator[list[Block]]:
    """
    Runs of blocks of one kind, in order: a large block alone, or small ones up to the size of a large one.

    What is still small then, such as a file's short last block, goes with the run before it.
    """
    held: list[Block] = []
    for run in _runs(blocks, kind_of):
        if held and _is_small(run) and kind_of(run[0]) == kind_of(held[0]):
            yield held + run
            held = []
        else:
            if held:
                yield held
            held = run
    if held:
        yield held


def _runs(blocks: Iterable[Block], kind_of: Callable[[Block], object]) -> Iterator[list[Block]]:
    run: list[Block] = []
    word_count, previous_path = 0, None
    for block in blocks:
        # The rest of a file that filled a run is kept from the small files after it.
        stands_alone = not _is_small([block]) or (not run and block.path == previous_path)
        previous_path = block.path
        if run and (stands_alone or kind_of(block) != kind_of(run[0])):
            yield run
            run, word_count = [], 0
        run.append(block)
        word_count += block.word_count
        if stands_alone or word_count >= conllu.BLOCK_WORDS:
            yield run
            run, word_count = [], 0
    if run:
        yield run


def _is_small(blocks: list[Block]) -> bool:
    return sum(block.word_count for block in blocks) < _SELF_SUFFICIENT * conllu.BLOCK_WORDS
