"""CoNLL-U files as AllenNLP instances."""

import glob
import os
from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.data import DatasetReader, Instance

from xling_parser.plugin.fields import Excerpt
from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.tags import NO_TAG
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
    """

    def __init__(self, for_training: bool = False, words_per_file: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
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
                yield excerpt.to_instance()
                words += len(excerpt)
                if self._words_per_file and words >= self._words_per_file:
                    return
        if self._for_training and not words:
            raise InputError(path, None, "there are no sentences to train on")

    def text_to_instance(self, words: Sequence[str], upos: Sequence[str] | None = None) -> Instance:
        tagged = words if upos is None else list(zip(words, upos, strict=True))
        [block] = blocks_of_words([tagged])
        return Excerpt(block, 0).to_instance()


def _expand(paths: StrPath | Sequence[str]) -> Iterator[str]:
    if isinstance(paths, os.PathLike):
        paths = [os.fspath(paths)]
    elif isinstance(paths, str):
        paths = [paths] if os.path.exists(paths) else [path.strip() for path in paths.split(",")]
    for path in paths:
        # A pattern that matches nothing is opened as it is, which names it in the error.
        yield from [path] if os.path.exists(path) else sorted(glob.glob(path)) or [path]
