"""The stage that turns a block's words into the numbers that a network reads."""

import numpy as np

from xling_parser.lexicon.cues import WordStatistics, word_cues
from xling_parser.runtime.model import Model
from xling_parser.runtime.words import Words
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import Field

# The n-grams of this many words stay in the cache.
_SPELT_AT_ONCE = 128


def embed(model: Model, block: Block, vectors: np.ndarray | None, statistics: WordStatistics | None) -> Words:
    """`vectors` come from the model's lexicon, and `statistics` from the text around the block."""
    cues = spellings = possible_tags = None
    if model.description.reads_cues or model.ngrams:
        forms = block.column(Field.FORM)
        if model.description.reads_cues:
            cues = word_cues(statistics, forms)
        if model.ngrams:
            rows = model.ngrams.rows(forms.values)
            parts = np.split(rows, range(_SPELT_AT_ONCE, len(rows), _SPELT_AT_ONCE))
            spellings = np.concatenate([model.run("spell", part)[0] for part in parts]).take(forms.ids, 0)
        if model.knowledge.limits_tags:
            possible_tags = model.knowledge.possible_tags(forms)
    return Words(
        block.upos,
        block.offsets,
        vectors,
        feats=model.read_feats(block),
        fallback_feats=model.fallback.read_feats(block) if model.fallback else None,
        cues=cues,
        spellings=spellings,
        possible_tags=possible_tags,
    )
