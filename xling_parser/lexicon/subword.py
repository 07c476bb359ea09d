"""Static word vectors from the input embeddings of a multilingual model."""

from functools import cached_property

import numpy as np

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.pretrained import Pretrained, average_pieces
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import Field

# A text of this many words is centred halfway between its own mean and the table's.
_PRIOR_WORDS = 50


class SubwordTable(Lexicon):
    """
    The mean of a word's pieces, less the mean over the block of text, scaled to unit variance.

    The mean over a text is mostly its language, which a parser for other languages should not see.
    """

    def __init__(self, *, model: str, dim: int, compute: Compute, revision: str | None = None) -> None:
        super().__init__(dim, compute)
        self._source = Pretrained(model, revision, dim)

    @cached_property
    def _table_mean(self) -> np.ndarray:
        table = self._source.piece_table
        return np.asarray(table[:: 1 + len(table) // 2000].mean(axis=0, dtype=np.float32))

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        forms = block.column(Field.FORM)
        pieces = self._source.split(forms.values)
        # Shape: (distinct form, dim)
        vectors = average_pieces(self._source.piece_table[pieces.ids], pieces.offsets)
        total = np.bincount(forms.ids).astype(np.float32) @ vectors + _PRIOR_WORDS * self._table_mean
        vectors -= total / (block.word_count + _PRIOR_WORDS)
        vectors /= vectors.std(axis=1, keepdims=True) + 1e-6
        progress(block.word_count)
        return np.asarray(vectors[forms.ids])
