"""Learn the shipped morphology of the source languages from their treebanks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from xling_parser.morphology.model import Morphology
from xling_parser.text.sources import SourceTreebank, source_treebanks
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import Field

# XPOS is each treebank's own, and of use only to those who work on it.
SHIPPED_FIELDS = (Field.LEMMA, Field.FEATS, Field.DEPREL)
# Training files outside sources/, learnt from without vectors, which would take long to compute.
_MORE_FILES = {"English-EWT": "ud-2.16/UD_English-EWT/*-train.conllu*"}


def learn_source_languages(
    root: Path, vectors_of: Callable[[Block], np.ndarray]
) -> Iterator[tuple[SourceTreebank, Morphology]]:
    """For each language under `root`, the treebank that is followed and what was learnt."""
    treebanks = source_treebanks(root)
    for followed in (treebank for treebank in treebanks if treebank.is_followed):
        others = [other for other in treebanks if other.language == followed.language and other != followed]
        blocks = _read(followed.training_files)
        vectors = [vectors_of(block) for block in blocks]
        if followed.name in _MORE_FILES:
            blocks += _read(sorted(root.glob(_MORE_FILES[followed.name])))
        related = _read(path for other in others for path in other.training_files)
        yield followed, Morphology.learn(blocks, vectors=vectors, fields=SHIPPED_FIELDS, related=related)


def _read(paths: Iterable[Path]) -> list[Block]:
    return [block for path in paths for block in read_conllu(path)]
