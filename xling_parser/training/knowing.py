"""Learning what a model knows besides its network: how text is split, and the further columns."""

from collections.abc import Callable

import numpy as np

from xling_parser.morphology.model import Morphology
from xling_parser.morphology.shipped import shipped_morphology
from xling_parser.runtime.model import Model
from xling_parser.text.recognition import recognize
from xling_parser.text.splitter import Splitter
from xling_parser.text.splitting import blocks_of_text
from xling_parser.training.material import Material
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import join_blocks


def learn_splitter(base: Model, material: Material) -> Splitter:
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
    base: Model, material: Material, vectors_of: Callable[[Block], np.ndarray | None], seed: int
) -> Morphology | None:
    """It starts from the base's own, or else from that of the source language that the material is in."""
    start, annotated, vectors = base.knowledge.morphology, material.annotated, None
    if not annotated and not material.words:
        return start
    if base.description.uses_source_languages:
        if start is None and (sample := annotated or material.text):
            languages = recognize(sample)
            start = shipped_morphology(languages.values[int(np.bincount(languages.ids).argmax())])
        vectors = vectors_of(annotated) if annotated else None
    return Morphology.learn(
        [annotated] if annotated else [],
        vectors=None if vectors is None else [vectors],
        words=material.words,
        base=start,
        seed=seed,
    )
