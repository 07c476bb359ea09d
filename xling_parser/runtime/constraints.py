"""What a tree must keep to: the user's own heads and labels, and the rules of UD."""

from typing import NamedTuple

import numpy as np

from xling_parser.runtime.cells import choose
from xling_parser.runtime.words import Batch
from xling_parser.treebank.annotation import has_deprel, kept_heads
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL
from xling_parser.trees.constraints import constrain
from xling_parser.validity.rules import Rule


class Kept(NamedTuple):
    """Annotation to keep. Shape of each: (word,)"""

    heads: np.ndarray  # negative where free
    deprels: Column  # main relations; blank where free
    cannot_be_root: np.ndarray

    @classmethod
    def of(cls, block: Block) -> "Kept":
        """An `InputError` says where the block's annotation fits no tree."""
        is_free_or_root = has_deprel(block, BLANK) | has_deprel(block, ROOT_DEPREL)
        return cls(kept_heads(block), block.deprels, ~is_free_or_root)

    @property
    def has_label(self) -> np.ndarray:
        return self.deprels.to_numbers(lambda deprel: deprel != BLANK).astype(np.bool_)

    def over(self, predicted: Column) -> Column:
        """The kept labels, and the predicted ones elsewhere."""
        return choose(self.has_label, self.deprels, predicted)

    def apply(self, arc_scores: np.ndarray, batch: Batch) -> np.ndarray:
        """Scores under which the decoders keep the annotation. `arc_scores` may be overwritten."""
        arc_scores[:, :, 0][self.cannot_be_root[batch.places]] = -np.inf
        return constrain(arc_scores, batch.lengths, batch.pad(self.heads, NO_HEAD))


class Constraints(NamedTuple):
    projective: bool = False
    kept: Kept | None = None
    rules: frozenset[Rule] = frozenset()
    # What the rules need to know of each word, from `word_facts`.
    facts: np.ndarray | None = None


UNCONSTRAINED = Constraints()
