"""CoNLL-U files as AllenNLP instances."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from allennlp.data import DatasetReader, Instance

from xling_parser.plugin.fields import ExcerptField, SpeltExcerptField, to_instance
from xling_parser.text.sources import source_treebanks
from xling_parser.training.examples import Excerpt
from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.tags import BLANK, NO_TAG
from xling_parser.treebank.tokens import blocks_of_words


@DatasetReader.register("xling_conllu")
class ConlluReader(DatasetReader):
    """
    Reads a file, or several: a list, names separated by commas, or glob patterns.

    # Parameters

    for_training : `bool`
        Refuse a file that is empty, lacks tags or holds anything but trees.
    words_per_file : `int`, optional
        Stop each file at the sentence that reaches this many words, to balance treebanks.
    counts_forms : `bool`
        Put the words into the vocabulary, as the model `xling_continued` needs.
    """

    def __init__(
        self,
        for_training: bool = False,
        words_per_file: int | None = None,
        counts_forms: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._field_type = SpeltExcerptField if counts_forms else ExcerptField
        self._for_training, self._words_per_file = for_training, words_per_file

    def _read(self, file_path: StrPath | Sequence[str]) -> Iterator[Instance]:
        for path in _expand(file_path):
            yield from self._read_file(path)

    def _read_file(self, path: str) -> Iterator[Instance]:
        words = 0
        for block in read_conllu(path):
            if self._for_training:
                gold_heads(block)
                block.refuse(block.upos == NO_TAG, "UPOS is blank, but training needs every tag")
            for index in range(len(block)):
                excerpt = Excerpt(block, index)
                yield to_instance(excerpt, self._field_type)
                words += len(excerpt)
                if self._words_per_file and words >= self._words_per_file:
                    return
        if self._for_training and not words:
            raise InputError(path, None, "there are no sentences to train on")

    def text_to_instance(
        self,
        words: Sequence[str],
        upos: Sequence[str] | None = None,
        sent_id: object = None,
        place: tuple[str, int | None] = ("the sentence", None),
    ) -> Instance:
        """`place` is the file and line that later messages will name."""
        if upos is not None and len(upos) != len(words):
            raise InputError("the sentence", None, f"there are {len(words)} words but {len(upos)} tags")
        [block] = blocks_of_words([list(zip(words, upos or [BLANK] * len(words), strict=True))])
        if sent_id is not None:
            [block] = blocks_of_words(
                [block.sentence(0).with_metadata(sent_id=" ".join(str(sent_id).split()))]
            )
        path, line = place
        return to_instance(Excerpt(replace(block, path=path, lines=np.full(len(words), line or 1)), 0))


@DatasetReader.register("xling_sources")
class SourcesReader(ConlluReader):
    """Reads the training files of every treebank in `sources/`, given the folder that holds it."""

    def _read(self, file_path: Any) -> Iterator[Instance]:
        for treebank in source_treebanks(Path(file_path)):
            yield from super()._read([str(path) for path in treebank.training_files])


def _expand(paths: StrPath | Sequence[str]) -> Iterator[str]:
    if isinstance(paths, os.PathLike):
        paths = [os.fspath(paths)]
    elif isinstance(paths, str):
        paths = [paths] if os.path.exists(paths) else [path.strip() for path in paths.split(",")]
    for path in paths:
        # A pattern that matches nothing is opened as it is, which names it in the error.
        yield from [path] if os.path.exists(path) else sorted(glob.glob(path)) or [path]
