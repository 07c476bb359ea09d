"""Parsing sentences as AllenNLP hands them over: a few at a time, each within its block."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from xling_parser.runtime import pipeline
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import Options
from xling_parser.training.examples import Excerpt
from xling_parser.treebank.block import Block


class ExcerptParser:
    """Keeps the latest block's context, so that no tree depends on the size of AllenNLP's batches."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._latest: tuple[Block, pipeline.Reading] | None = None

    def parse(self, excerpts: Sequence[Excerpt], *, recurring: bool) -> Iterator[tuple[Block, Block]]:
        for block, start, stop in _consecutive_runs(excerpts):
            if self._latest is None or self._latest[0] is not block:
                self._latest = block, self._read(block, recurring)
            part, reading = block.part(start, stop), self._latest[1].part(start, stop)
            yield part, pipeline.finish(self.model, part, reading, Options())

    def _read(self, block: Block, recurring: bool) -> pipeline.Reading:
        pipeline.check(self.model, block, Options())
        lexicon = self.model.lexicon
        vectors = lexicon.reusable_vectors(block) if lexicon and recurring else self.model.vectors(block)
        return pipeline.read(self.model, block, vectors, file_starts=np.array([0, len(block)]))


def _consecutive_runs(excerpts: Sequence[Excerpt]) -> Iterator[tuple[Block, int, int]]:
    """Each block with the start and stop of sentences that follow one another in it."""
    for (block, _), run in groupby(
        enumerate(excerpts), lambda item: (item[1].block, item[1].index - item[0])
    ):
        indices = [excerpt.index for _, excerpt in run]
        yield block, indices[0], indices[-1] + 1
