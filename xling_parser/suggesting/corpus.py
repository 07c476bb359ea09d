"""Unparsed text held in memory, with its words numbered and its repeated sentences found."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import Field

_TEXT_COMMENT = re.compile(rb"^# *text *=(.*)$", re.MULTILINE)


def word_type(form: str) -> str:
    """What the spellings of one word share, whatever their case and however their accents are stored."""
    return unicodedata.normalize("NFC", form.lower())


class Corpus:
    """Sentences are numbered through all of the blocks, and so are words."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        self._numbers_by_key: dict[str, list[int]] = {}
        self._block_starts = to_offsets(np.array([len(block) for block in self.blocks], np.int64))
        # Shape: (sentence,) true if an earlier sentence has the same text
        self.is_repeat = np.zeros(self._block_starts[-1], bool)
        spellings: dict[str, int] = {}
        spelling_ids, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
        for block, first in zip(self.blocks, self._block_starts.tolist(), strict=False):
            forms = block.column(Field.FORM)
            ids = forms.to_numbers(lambda form: spellings.setdefault(form, len(spellings)))
            spelling_ids.append(ids.astype(np.int32))
            lengths.append(np.diff(block.offsets))
            self._index_sentences(block, forms.to_list(), first)
        self.spellings = list(spellings)
        self.spelling_ids = np.concatenate(spelling_ids)  # (word,)
        self.type_ids: dict[str, int] = {}
        types = [self.type_ids.setdefault(word_type(form), len(self.type_ids)) for form in spellings]
        self.types = np.array(types, np.int32)[self.spelling_ids]  # (word,)
        self.lengths = np.concatenate(lengths)  # (sentence,)
        self.offsets = to_offsets(self.lengths)
        # Shape: (type,) A repeated heading or notice counts once.
        self.counts = np.bincount(
            self.types[~np.repeat(self.is_repeat, self.lengths)], minlength=len(self.type_ids)
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def sentence(self, number: int) -> Sentence:
        return self.block_of(number).sentence(0)

    def block_of(self, number: int) -> Block:
        """One sentence, with the file and lines that it came from."""
        block = int(np.searchsorted(self._block_starts, number, side="right")) - 1
        index = number - int(self._block_starts[block])
        return self.blocks[block].part(index, index + 1)

    def find(self, sentence: Sentence | Sequence[str]) -> list[int]:
        """The numbers of the sentences with this text or these forms, however they are cut into words."""
        if isinstance(sentence, Sentence):
            texts = [sentence.text, "".join(word.form for word in sentence)]
        else:
            texts = ["".join(sentence)]
        return [number for text in texts for number in self._numbers_by_key.get(_key(text), [])]

    def _index_sentences(self, block: Block, forms: list[str], first: int) -> None:
        data = block.text.tobytes()
        bounds = zip(pairwise(block.offsets.tolist()), pairwise(block.spans.tolist()), strict=True)
        for number, ((start, stop), span) in enumerate(bounds, first):
            key = _key("".join(forms[start:stop]))
            self.is_repeat[number] = key in self._numbers_by_key
            keys = {key}
            # The words of a multiword token need not spell it.
            if comment := _TEXT_COMMENT.search(data, *span):
                keys.add(_key(comment[1].decode()))
            for key in keys:
                self._numbers_by_key.setdefault(key, []).append(number)


def _key(text: str) -> str:
    return word_type("".join(text.split()))
