"""What an adapted or distilled model knows of its language, besides its network's weights."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from xling_parser.runtime.context import Context
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.tags import UPOS, UPOS_IDS
from xling_parser.treebank.word_list import ListedWord

if TYPE_CHECKING:
    from xling_parser.morphology.model import Morphology
    from xling_parser.text.splitter import Splitter

_CONTEXT, _SPLITTER, _MORPHOLOGY = "context.json", "splitter.bin", "morphology.bin"
_SENTENCES, _WORD_LIST, _TAGS = "learnt.conllu", "words.json", "tags.json"


class Knowledge:
    """Read from a model's files, each part when it is first needed. A shipped model has none of it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(files)

    @classmethod
    def of(
        cls,
        *,
        context: Context | None = None,
        splitter: "Splitter | None" = None,
        morphology: "Morphology | None" = None,
        sentences: Sequence[Block] = (),
        listed_words: Sequence[ListedWord] = (),
        possible_tags: Mapping[str, Sequence[str]] | None = None,
    ) -> "Knowledge":
        """`possible_tags` are the only ones that some words, in lower case, may get."""
        files = {
            _CONTEXT: context and context.to_bytes(),
            _SPLITTER: splitter and splitter.to_bytes(),
            _MORPHOLOGY: morphology and morphology.to_bytes(),
            _SENTENCES: b"".join(block.text.tobytes() for block in sentences),
            _WORD_LIST: msgspec.json.encode(listed_words) if listed_words else None,
            _TAGS: msgspec.json.encode(possible_tags) if possible_tags else None,
        }
        return cls({name: data for name, data in files.items() if data})

    def without_context(self) -> "Knowledge":
        return Knowledge({name: data for name, data in self.files.items() if name != _CONTEXT})

    def __or__(self, newer: "Knowledge") -> "Knowledge":
        return Knowledge(self.files | newer.files)

    @cached_property
    def context(self) -> Context | None:
        return Context.from_bytes(self.files[_CONTEXT]) if _CONTEXT in self.files else None

    @cached_property
    def splitter(self) -> "Splitter | None":
        if _SPLITTER not in self.files:
            return None
        from xling_parser.text.splitter import Splitter

        return Splitter.from_bytes(self.files[_SPLITTER])

    @cached_property
    def morphology(self) -> "Morphology | None":
        if _MORPHOLOGY not in self.files:
            return None
        from xling_parser.morphology.model import Morphology

        return Morphology.from_bytes(self.files[_MORPHOLOGY])

    @cached_property
    def sentences(self) -> list[Block]:
        """The user's sentences that the model has learnt from."""
        return list(scan_conllu([self.files.get(_SENTENCES, b"")], _SENTENCES))

    @cached_property
    def listed_words(self) -> list[ListedWord]:
        return msgspec.json.decode(self.files.get(_WORD_LIST, b"[]"), type=list[ListedWord])

    @cached_property
    def _tag_table(self) -> tuple[dict[str, int], np.ndarray]:
        """Each listed word's row, and the rows of possible tags. The last row allows all."""
        tags = msgspec.json.decode(self.files[_TAGS], type=dict[str, list[str]])
        table = np.zeros((len(tags) + 1, len(UPOS)), np.bool_)
        for row, possible in zip(table, [*tags.values(), UPOS], strict=True):
            row[[UPOS_IDS[tag] for tag in possible]] = True
        return {form: row for row, form in enumerate(tags)}, table[:, 1:]

    @property
    def limits_tags(self) -> bool:
        return _TAGS in self.files

    def possible_tags(self, forms: Column) -> np.ndarray:
        """Shape: (word, tag), in the tagger's order"""
        rows, table = self._tag_table
        return np.asarray(table[forms.to_numbers(lambda form: rows.get(form.lower(), -1))])
