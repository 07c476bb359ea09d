"""What is known of one language's lemmas, features, tagset and subtypes."""

import lzma
from collections.abc import Collection, Iterable, Sequence

import msgspec
import numpy as np

from xling_parser.morphology.cells import (
    external_tags,
    with_outer_subjects,
    with_suitable_external_tags,
    with_typos,
    without_later_pieces,
)
from xling_parser.morphology.classifier import Classifier
from xling_parser.morphology.examples import FIELDS, Examples
from xling_parser.morphology.learning import LearntColumn, learn_column
from xling_parser.morphology.lemmatizer import Lemmatizer
from xling_parser.morphology.listing import Listing
from xling_parser.morphology.words import Words
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import Field
from xling_parser.treebank.word_list import ListedWord

# Raise it when the stored records, the feature templates or the hashes change.
_FORMAT_VERSION = 1


class Morphology(msgspec.Struct, frozen=True, eq=False):
    columns: dict[Field, LearntColumn]
    listing: Listing
    external_tags: list[tuple[str, str]]

    @property
    def fields(self) -> frozenset[Field]:
        """The columns that were measured to be useful, and those that a word list gives."""
        return self.listing.fields | {field for field, column in self.columns.items() if column.is_useful}

    @property
    def labels(self) -> list[str]:
        """The full labels that were learnt. A main relation that has none among them is written as it is."""
        classifier = self._predictor(Field.DEPREL)
        return sorted(classifier.inventory.values) if isinstance(classifier, Classifier) else []

    def predict(
        self, block: Block, fields: Collection[Field], vectors: np.ndarray | None = None
    ) -> dict[Field, Column]:
        """
        A guess at each of `fields` for every word, from FORM, UPOS, HEAD and the main relation alone.

        `vectors` is (word, width). A column that was never learnt is `_`, or the main relation for DEPREL.
        """
        if not fields:
            return {}
        words = Words.of(block)
        guesses = {}
        if Field.XPOS in fields:
            guesses[Field.XPOS] = self._classified(Field.XPOS, words, vectors)
        if Field.DEPREL in fields:
            labels = self._classified(Field.DEPREL, words, vectors)
            guesses[Field.DEPREL] = with_outer_subjects(labels, words, self.labels)
        if Field.FEATS in fields or Field.LEMMA in fields:
            feats = self._classified(Field.FEATS, words, vectors)
            feats = self.listing.feats(with_suitable_external_tags(feats, words, self.external_tags), words)
            guesses[Field.FEATS] = without_later_pieces(with_typos(feats, words), words)
            if Field.LEMMA in fields:
                lemmas = self.listing.lemmas(self._lemmas(words, feats), words, feats)
                guesses[Field.LEMMA] = without_later_pieces(lemmas, words)
        return {field: guesses[field] for field in fields}

    def _predictor(self, field: Field) -> Classifier | Lemmatizer | None:
        column = self.columns.get(field)
        # A column that is written for the sake of listed words must not bring poor guesses for the others.
        if column is None or (field in self.listing.fields and not column.is_useful):
            return None
        return column.predictor

    def _classified(self, field: Field, words: Words, vectors: np.ndarray | None) -> Column:
        if isinstance(classifier := self._predictor(field), Classifier):
            return classifier.predict(words, vectors)
        return words.relations if field == Field.DEPREL else words.blanks()

    def _lemmas(self, words: Words, feats: Column) -> Column:
        lemmatizer = self._predictor(Field.LEMMA)
        return lemmatizer.predict(words, feats) if isinstance(lemmatizer, Lemmatizer) else words.blanks()

    @classmethod
    def learn(
        cls,
        blocks: Iterable[Block],
        *,
        vectors: Sequence[np.ndarray] | None = None,
        words: Sequence[ListedWord] = (),
        base: "Morphology | None" = None,
        seed: int = 0,
        fields: Collection[Field] = FIELDS,
        related: Sequence[Block] = (),
    ) -> "Morphology":
        """
        Learn `fields` from whatever cells are filled in.

        `vectors` has an array for each block, or for the first blocks. `related` are other treebanks of the
        language. They and `base` are drawn on for a column unless held-back words are better without them.
        """
        examples = Examples.of(list(blocks), vectors, words, related)
        columns = {}
        for field in fields:
            if column := learn_column(field, examples, base.columns.get(field) if base else None, seed):
                columns[field] = column
        seen = external_tags(examples.gold[Field.FEATS], examples.words.relations, ~examples.is_related)
        seen.update(base.external_tags if base else [])
        return cls(columns, Listing.of(words, base.listing if base else None), sorted(seen))

    def to_bytes(self) -> bytes:
        """MessagePack in xz: a version, then the records."""
        return lzma.compress(msgspec.msgpack.encode((_FORMAT_VERSION, self), enc_hook=_encode_array))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Morphology":
        try:
            version, body = msgspec.msgpack.decode(lzma.decompress(data), type=tuple[int, msgspec.Raw])
            if version != _FORMAT_VERSION:
                raise ValueError(f"the morphology has format {version}; this release reads {_FORMAT_VERSION}")
            return msgspec.msgpack.decode(body, type=cls, dec_hook=_decode_array)
        except (lzma.LZMAError, msgspec.DecodeError) as error:
            raise ValueError(f"the morphology is damaged: {error}") from error


def _encode_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    # Bytes of the same significance are kept together, which compresses better.
    planes = np.ascontiguousarray(array).view(np.uint8).reshape(array.size, array.itemsize).T
    return array.dtype.str, array.shape, planes.tobytes()


def _decode_array(_: type, stored: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, data = stored
    planes = np.frombuffer(data, np.uint8).reshape(np.dtype(dtype).itemsize, -1)
    return planes.T.copy().view(dtype).reshape(shape)
