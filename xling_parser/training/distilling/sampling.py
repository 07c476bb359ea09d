"""A well-spread sample of a corpus of any size, from one pass over it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.treebank.block import Block

# Sentences are drawn in runs, which keeps the evidence for where one ends and the next begins.
_RUN_SENTENCES = 10


class _Run(NamedTuple):
    lot: float
    block: Block


def sample_runs(blocks: Iterable[Block], words: int, random: np.random.Generator) -> list[Block]:
    """Runs of sentences with about `words` words in all, or the whole corpus, in random order."""
    runs: list[_Run] = []
    # No run with a higher lot can still be drawn.
    highest = 1.0
    for block in blocks:
        # Reading the tags checks them, while the file and line are known.
        starts = range(0, len(block) if len(block.upos) else 0, _RUN_SENTENCES)
        for start, lot in zip(starts, random.random(len(starts)).tolist(), strict=True):
            if lot < highest:
                runs.append(_Run(lot, _copied(block.part(start, min(start + _RUN_SENTENCES, len(block))))))
        runs.sort(key=lambda run: run.lot)
        needed = int(np.searchsorted(np.cumsum([run.block.word_count for run in runs]), words)) + 1
        if needed < len(runs):
            highest, runs = runs[needed].lot, runs[:needed]
    return [run.block for run in runs]


def _copied(part: Block) -> Block:
    """A part that does not keep its whole block in memory."""
    return replace(part, text=part.text.copy(), lines=part.lines.copy())
