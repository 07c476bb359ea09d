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
# Words that occur this often in a block get this many stand-ins, from the table's first and commonest rows.
_LEAST_COUNT, _STAND_INS, _CANDIDATES = 3, 16, 100_000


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
        vectors = _standardized(vectors - total / (block.word_count + _PRIOR_WORDS))
        progress(block.word_count)
        return np.asarray(vectors[forms.ids])

    def stand_ins(self, block: Block) -> tuple[np.ndarray, np.ndarray]:
        """
        The nearest pieces to each common word that the block does not use. Most are translations.

        Returns each word's row, or -1, and vectors of shape (row, stand-in, dim).
        """
        forms, table = block.column(Field.FORM), self._source.piece_table[:_CANDIDATES]
        pieces, is_common = self._source.split(forms.values), np.bincount(forms.ids) >= _LEAST_COUNT
        candidates = _standardized(
            np.delete(table, pieces.ids[pieces.ids < len(table)], 0) - self._table_mean
        )
        words = average_pieces(self._source.piece_table[pieces.ids], pieces.offsets)[is_common]
        count = min(_STAND_INS, len(candidates))
        nearest = np.argpartition((words - self._table_mean) @ candidates.T, -count)[:, -count:]
        return np.where(is_common, is_common.cumsum() - 1, -1)[forms.ids], candidates[nearest].astype(
            np.float16
        )


def _standardized(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (vectors.std(axis=1, keepdims=True) + 1e-6))
