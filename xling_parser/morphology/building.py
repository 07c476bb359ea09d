"""Learn the shipped morphology of the source languages from their treebanks."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import numpy as np

from xling_parser.morphology.model import Morphology
from xling_parser.morphology.shipped import SUFFIX
from xling_parser.text.sources import source_treebanks
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.files import write_whole
from xling_parser.treebank.tags import Field

# XPOS is each treebank's own, and of use only to those who work on it.
SHIPPED_FIELDS = (Field.LEMMA, Field.FEATS, Field.DEPREL)
# Training files outside sources/, learnt from without vectors, which would take long to compute.
_MORE_FILES = {"English-EWT": "ud-2.16/UD_English-EWT/*-train.conllu*"}


def build_languages(
    root: Path, vectors_of: Callable[[Block], np.ndarray], folder: Path, codes: Collection[str] = ()
) -> None:
    """Write a file into `folder` for each language under `root`, or each of `codes`, with a useful column."""
    treebanks = source_treebanks(root)
    if unknown := sorted(set(codes) - {treebank.language for treebank in treebanks}):
        raise UsageError(f"{root} has no source treebank for {', '.join(unknown)}")
    for followed in treebanks:
        if not followed.is_followed or (codes and followed.language not in codes):
            continue
        others = [other for other in treebanks if other.language == followed.language and other != followed]
        blocks = _read(followed.training_files)
        vectors = [vectors_of(block) for block in blocks]
        if followed.name in _MORE_FILES:
            blocks += _read(sorted(root.glob(_MORE_FILES[followed.name])))
        related = _read(path for other in others for path in other.training_files)
        morphology = Morphology.learn(blocks, vectors=vectors, fields=SHIPPED_FIELDS, related=related)
        path = folder / f"{followed.language}{SUFFIX}"
        if morphology.fields:
            with write_whole(path) as file:
                file.write(morphology.to_bytes())
        else:
            path.unlink(missing_ok=True)


def _read(paths: Iterable[Path]) -> list[Block]:
    return [block for path in paths for block in read_conllu(path)]
