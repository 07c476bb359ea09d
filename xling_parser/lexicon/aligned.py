"""Static word vectors from one `.vec` file for each language, all in one space."""

from pathlib import Path

import numpy as np

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.languages import LANGUAGE_CODE, Language, languages_of
from xling_parser.lexicon.matrix import read_matrix
from xling_parser.lexicon.table import UNKNOWN, VectorTable
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.tags import Field

_PLACEHOLDER = "{lang}"


class AlignedVectors(Lexicon):
    """
    Each word's vector in its sentence's language: that of its form, else of its lower case, else zeros.

    `vectors` and `matrices` are paths in which `{lang}` stands for a language's code. With `matrices`,
    each language but `pivot` is mapped by its own matrix. `language` overrides what the input says.
    """

    def __init__(
        self,
        *,
        vectors: str,
        dim: int,
        compute: Compute,
        matrices: str | None = None,
        pivot: str | None = None,
        language: str | None = None,
        max_words: int | None = None,
    ) -> None:
        super().__init__(dim, compute)
        for option, pattern in ("vectors", vectors), ("matrices", matrices):
            if pattern is not None and _PLACEHOLDER not in pattern and language is None:
                raise UsageError(
                    f"`{option}` is {pattern!r}; put {_PLACEHOLDER} where the language's code goes, "
                    "or set `language`"
                )
        if language is not None and not LANGUAGE_CODE.fullmatch(language):
            raise UsageError(f"`language` is {language!r}; expected a code such as fr")
        if max_words is not None and max_words < 1:
            raise UsageError(f"`max_words` is {max_words}; expected 1 or more")
        self._vectors, self._matrices, self._pivot = vectors, matrices, pivot
        self._language, self._max_words = language, max_words
        self._opened: dict[str, tuple[VectorTable, np.ndarray | None]] = {}

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        forms = block.column(Field.FORM)
        if self._language is None:
            languages = languages_of(block)
        else:
            languages = [Language(self._language, "the lexicon's `language`", np.arange(block.word_count))]
        output = np.empty((block.word_count, self.dim), np.float32)
        for language in languages:
            if language.code not in self._opened:
                self._opened[language.code] = self._open(language, block)
            table, matrix = self._opened[language.code]
            distinct, ids = np.unique(forms.ids[language.words], return_inverse=True)
            rows = table.rows([forms.values[index] for index in distinct.tolist()])
            # Shape: (distinct form, dim)
            vectors = table.vectors[rows].astype(np.float32)
            vectors[rows == UNKNOWN] = 0
            output[language.words] = (vectors if matrix is None else vectors @ matrix)[ids]
        progress(block.word_count)
        return output

    def _open(self, language: Language, block: Block) -> tuple[VectorTable, np.ndarray | None]:
        def find(pattern: str, kind: str, advice: str = "") -> Path:
            path = Path(pattern.replace(_PLACEHOLDER, language.code)).expanduser()
            if not path.is_file():
                cause = (
                    f"{language.source} gives the language {language.code!r}, but there is no {kind} {path}"
                )
                raise InputError(block.path, block.lines[language.words[0]], cause + advice)
            return path

        path, matrix = find(self._vectors, "vector file"), None
        if self._matrices is not None and language.code != self._pivot:
            advice = "; make it with `xling align`, or set `pivot` if the others are mapped to this language"
            matrix = read_matrix(find(self._matrices, "matrix", advice), self.dim)
        table = VectorTable(path, self._max_words)
        if table.dim != self.dim:
            raise InputError(path, None, f"its vectors have {table.dim} features, but `dim` is {self.dim}")
        return table, matrix
