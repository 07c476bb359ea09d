"""Learning what a model knows besides its network: how text is split, and the further columns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from xling_parser.morphology.model import Morphology
from xling_parser.morphology.shipped import shipped_morphology
from xling_parser.runtime.model import Model
from xling_parser.text.recognition import recognize
from xling_parser.text.splitter import Splitter
from xling_parser.text.splitting import blocks_of_text
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import join_blocks
from xling_parser.treebank.word_list import ListedWord

if TYPE_CHECKING:
    from xling_parser.training.adapting.material import Material


def learn_splitter(base: Model, material: "Material") -> Splitter:
    return Splitter.learn(
        [material.annotated] if material.annotated else [],
        text=(sentence.text for sentence in material.text or ()),
        words=material.words,
        base=base.knowledge.splitter,
    )


def split_again(text: Block, splitter: Splitter) -> Block:
    """Raw text was split before the user's way was known. Text that came as words stays as it is."""
    if text.format != "text":
        return text
    return join_blocks(list(blocks_of_text("\n".join(sentence.text for sentence in text), splitter=splitter)))


def learn_morphology(
    base: Model,
    annotated: Block | None,
    words: Sequence[ListedWord],
    vectors_of: Callable[[Block], np.ndarray | None],
    seed: int,
) -> Morphology | None:
    """It starts from the base's own, or else from that of the source language that the sentences are in."""
    start, blocks, vectors = base.knowledge.morphology, [annotated] if annotated else [], None
    if not blocks and not words:
        return start
    if annotated and base.description.uses_source_languages:
        languages = recognize(annotated)
        start = start or shipped_morphology(languages.values[np.bincount(languages.ids).argmax()])
        vectors = vectors_of(annotated)
    return Morphology.learn(
        blocks, vectors=None if vectors is None else [vectors], words=words, base=start, seed=seed
    )
