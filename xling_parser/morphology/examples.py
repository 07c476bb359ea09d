"""What there is to learn from: sentences and listed words, with any cell possibly missing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from xling_parser.morphology.cells import tidy_feats
from xling_parser.morphology.keys import starts_of
from xling_parser.morphology.words import Words
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, NO_TAG, UPOS, UPOS_IDS, Field, universal_deprel
from xling_parser.treebank.word_list import ListedWord

FIELDS = (Field.FEATS, Field.LEMMA, Field.XPOS, Field.DEPREL)
# A sentence with no FEATS (or XPOS) at all was left unannotated, if its tags make that less likely than this.
_LEAST_CHANCE_OF_NO_VALUE = 0.05


@dataclass(frozen=True, eq=False)
class Examples:
    """Each listed word is a sentence of its own."""

    words: Words
    gold: dict[Field, Column]
    is_annotated: dict[Field, np.ndarray]  # (word,)
    is_listed: np.ndarray  # (word,)
    is_related: np.ndarray  # (word,) from a treebank whose conventions are not the ones to follow
    vectors: np.ndarray | None  # (word, width), for the first words or for all

    @classmethod
    def of(
        cls,
        blocks: Sequence[Block],
        vectors: Sequence[np.ndarray] | None,
        listed: Sequence[ListedWord],
        related: Sequence[Block],
    ) -> "Examples":
        both = [*blocks, *related]

        def column(field: Field, of_listed: list[str]) -> Column:
            last = Column(np.arange(len(listed)), of_listed)
            tidy = tidy_feats if field == Field.FEATS else str.strip
            return _joined([*(block.column(field) for block in both), last], tidy)

        blanks = [BLANK] * len(listed)
        gold = {
            Field.FEATS: column(Field.FEATS, [word.feats for word in listed]),
            Field.LEMMA: column(Field.LEMMA, [word.lemma for word in listed]),
            Field.XPOS: column(Field.XPOS, blanks),
            Field.DEPREL: column(Field.DEPREL, blanks),
        }
        labels = gold[Field.DEPREL]
        listed_tags = np.array([UPOS_IDS[word.upos] for word in listed], np.int64)
        words = Words(
            column(Field.FORM, [word.form for word in listed]),
            np.concatenate([*(block.upos for block in both), listed_tags]),
            np.concatenate([*(block.heads for block in both), np.full(len(listed), NO_HEAD)]),
            Column(labels.ids, [universal_deprel(label) for label in labels.values]),
            starts_of(np.concatenate([*(np.diff(b.offsets) for b in both), np.ones(len(listed), np.int64)])),
        )
        places = np.arange(len(words))
        is_listed = places >= len(words) - len(listed)
        is_related = ~is_listed & (places >= sum(block.word_count for block in blocks))
        is_annotated = {field: _is_filled(cells) for field, cells in gold.items()}
        for field, is_chosen in product((Field.FEATS, Field.XPOS), (~is_listed & ~is_related, is_related)):
            is_annotated[field] |= is_chosen & _is_meant_blank(words, is_chosen & _is_filled(gold[field]))
        if vectors and [len(some) for some in vectors] != [b.word_count for b in blocks[: len(vectors)]]:
            raise ValueError("expected an array of vectors for each block, with a row for each word")
        joined_vectors = np.concatenate(vectors) if vectors else None
        return cls(words, gold, is_annotated, is_listed, is_related, joined_vectors)


def _is_filled(column: Column) -> np.ndarray:
    return column.to_numbers(lambda value: value != BLANK).astype(bool)


def _joined(columns: Sequence[Column], tidy: Callable[[str], str]) -> Column:
    places: dict[str, int] = {}
    ids = [
        column.to_numbers(lambda value: places.setdefault(tidy(value) or BLANK, len(places)))
        for column in columns
    ]
    return Column(np.concatenate(ids), list(places))


def _is_meant_blank(words: Words, has_value: np.ndarray) -> np.ndarray:
    """Where `_` in FEATS or XPOS says that the word has none, and not that nobody has filled the cell in."""
    if not has_value.any():
        return has_value
    sentences = np.repeat(np.arange(len(words.offsets) - 1), np.diff(words.offsets))
    is_begun = np.bincount(sentences, has_value)[sentences] > 0
    # Shape: (tag,)
    filled = np.bincount(words.upos, has_value, len(UPOS))
    share_filled = filled / (np.bincount(words.upos, is_begun, len(UPOS)) + 0.01)
    chance_of_none = np.exp(np.bincount(sentences, np.log1p(-share_filled)[words.upos]))[sentences]
    return ~has_value & (words.upos != NO_TAG) & (is_begun | (chance_of_none >= _LEAST_CHANCE_OF_NO_VALUE))
