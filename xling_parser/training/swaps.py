"""Training on the vectors of a word's likely translations, which are what a target language will bring."""

import numpy as np

from xling_parser.lexicon.base import Lexicon
from xling_parser.lexicon.subword import SubwordTable
from xling_parser.training.examples import Excerpt
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError


class WordSwapper:
    """Gives `share` of the common words the vector of one of their stand-ins, drawn afresh each time."""

    def __init__(self, lexicon: Lexicon | None, share: float) -> None:
        if not isinstance(lexicon, SubwordTable):
            raise UsageError("word_swaps needs a lexicon of the type subword")
        self._lexicon, self._share = lexicon, share
        self._stand_ins: dict[Block, tuple[np.ndarray, np.ndarray]] = {}

    def __call__(self, excerpt: Excerpt, vectors: np.ndarray) -> np.ndarray:
        if excerpt.block not in self._stand_ins:
            self._stand_ins[excerpt.block] = self._lexicon.stand_ins(excerpt.block)
        rows, stand_ins = self._stand_ins[excerpt.block]
        rows, swapped = rows[excerpt.words], vectors.copy()
        chosen = np.flatnonzero((rows >= 0) & (np.random.random(len(rows)) < self._share))
        swapped[chosen] = stand_ins[rows[chosen], np.random.randint(stand_ins.shape[1], size=len(chosen))]
        return swapped
