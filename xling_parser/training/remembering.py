"""The backbone's vectors of sentences that were learnt from before, for users who adapt again and again."""

from collections import OrderedDict
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.runtime.model import Model
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import take_sentences
from xling_parser.treebank.tags import Field

# About 200 MB.
_MOST_SENTENCES = 8000
_REMEMBERED: WeakKeyDictionary[Lexicon, OrderedDict[tuple[str, ...], np.ndarray]] = WeakKeyDictionary()


def remembered_vectors(model: Model, block: Block, progress: Progress = no_progress) -> np.ndarray | None:
    """They are kept in memory alone, so that nothing of the user's text is left on disk."""
    if model.lexicon is None or not model.lexicon.reads_sentences_alone:
        return model.vectors(block, progress)
    known, forms = _REMEMBERED.setdefault(model.lexicon, OrderedDict()), block.column(Field.FORM).to_list()
    keys = [tuple(forms[start:stop]) for start, stop in pairwise(block.offsets.tolist())]
    if missing := list({key: index for index, key in enumerate(keys) if key not in known}.values()):
        new = take_sentences(block, missing)
        vectors = np.split(np.asarray(model.vectors(new, progress)), new.offsets[1:-1])
        known.update((keys[index], rows.copy()) for index, rows in zip(missing, vectors, strict=True))
    joined = np.concatenate([known[key] for key in keys])
    for key in keys:
        known.move_to_end(key)
    while len(known) > _MOST_SENTENCES:
        known.popitem(last=False)
    return joined
