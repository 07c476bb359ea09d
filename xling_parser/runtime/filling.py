"""The stage that adds lemmas, features, XPOS and subtypes to a parsed block."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from xling_parser.runtime.cells import choose, is_blank
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import FILLABLE, Options
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import NO_TAG, Field

if TYPE_CHECKING:
    from xling_parser.morphology.model import Morphology


def fill_columns(
    model: Model, given: Block, parsed: Block, vectors: np.ndarray | None, options: Options
) -> Block:
    """`parsed` is `given` with tags and trees. What the user filled in stays."""
    wanted = _wanted_words(model, given, options)
    if not wanted:
        return parsed
    # The morphology was learnt over the shipped backbone, and can read no other.
    vectors = vectors if model.description.uses_source_languages else None
    columns: dict[int, Column] = {}
    for morphology, is_in_language in _morphologies(model, parsed, options.language):
        # A column that was not measured to be useful is written only if it is asked for by name.
        fields = wanted.keys() & (
            morphology.columns.keys() | morphology.fields if options.names_columns else morphology.fields
        )
        for field, guesses in morphology.predict(parsed, fields, vectors).items() if fields else ():
            cells = columns.get(field) or parsed.column(field)
            is_free = is_blank(cells)
            if field == Field.DEPREL:
                is_free = is_blank(given.deprels) | (not options.keep_heads)
            columns[field] = choose(wanted[field] & is_in_language & is_free, guesses, cells)
    return parsed.with_columns(columns) if columns else parsed


def _wanted_words(model: Model, given: Block, options: Options) -> dict[Field, np.ndarray]:
    """For each field to fill, the words that get it."""
    everywhere, is_untagged = np.ones(given.word_count, np.bool_), given.upos == NO_TAG
    if options.fill != "untagged":
        return dict.fromkeys(FILLABLE.values() if options.fill == "everywhere" else options.fill, everywhere)
    wanted = dict.fromkeys(FILLABLE.values(), is_untagged) if is_untagged.any() else {}
    # An adapted model always writes labels as its user does.
    return wanted | {Field.DEPREL: everywhere} if model.knowledge.morphology else wanted


def _morphologies(
    model: Model, block: Block, language: str | None
) -> Iterator[tuple["Morphology", np.ndarray]]:
    """The morphology of each language in the block that has one, with a mask of its words."""
    if own := model.knowledge.morphology:
        yield own, np.ones(block.word_count, np.bool_)
    elif model.description.uses_source_languages:
        from xling_parser.morphology.shipped import shipped_morphology
        from xling_parser.text.recognition import recognize

        languages = Column(np.zeros(len(block), np.int64), [language]) if language else recognize(block)
        for number in np.unique(languages.ids).tolist():
            if shipped := shipped_morphology(languages.values[number]):
                yield shipped, np.repeat(languages.ids == number, np.diff(block.offsets))
