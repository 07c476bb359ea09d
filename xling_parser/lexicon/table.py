"""A `.vec` file as a memory-mapped table, converted once."""

import hashlib
import logging
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from xling_parser.lexicon.cache import cache_path, cached_file, file_identity
from xling_parser.lexicon.vec import read_vec
from xling_parser.treebank.files import StrPath

logger = logging.getLogger(__name__)

UNKNOWN = -1
# Part of the cache key: raise it when the layout or the reading of `.vec` files changes.
_LAYOUT = 1
_COUNTS_BYTES = 3 * 8


class VectorTable:
    """
    The first `max_words` rows of a `.vec` file. Opening it reads only a few bytes of the cache.

    The cached file holds, end to end: the vectors, the words, their sorted hashes, the row of each
    hash, and then the counts of rows, of features and of the words' bytes.
    """

    def __init__(self, path: StrPath, max_words: int | None = None) -> None:
        cached = cache_path("vectors", _LAYOUT, file_identity(Path(path)), max_words, suffix=".table")
        data = cached_file(cached, lambda file: _convert(path, max_words, file), _map_whole)
        count, self.dim, word_bytes = data[-_COUNTS_BYTES:].view(np.int64).tolist()
        ends = np.cumsum([2 * count * self.dim, word_bytes, 8 * count, 8 * count])
        vectors, self._words, hashes, rows, _ = np.split(data, ends)
        # Shape: (row, feature)
        self.vectors = vectors.view(np.float16).reshape(count, self.dim)
        self._hashes, self._rows = hashes.view(np.int64), rows.view(np.int64)

    def words(self) -> list[str]:
        """The word of each row."""
        return self._words.tobytes().decode().split("\n")[: len(self.vectors)]

    def exact_rows(self, words: Sequence[str]) -> np.ndarray:
        """The first row of each word, or `UNKNOWN`."""
        hashes = _hashes([unicodedata.normalize("NFC", word) for word in words])
        places = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[places] == hashes, self._rows[places], UNKNOWN)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """The row of each word, else of its lower case, else `UNKNOWN`."""
        rows = self.exact_rows(words)
        missed = np.flatnonzero(rows == UNKNOWN)
        rows[missed] = self.exact_rows([words[index].lower() for index in missed.tolist()])
        return rows


def _hashes(words: Sequence[str]) -> np.ndarray:
    # At 64 bits, one lookup in 10^13 mistakes a word for another among two million.
    digests = [hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words]
    return np.frombuffer(b"".join(digests), np.int64)


def _map_whole(cached: Path) -> np.ndarray:
    """The file's bytes, if their number is what the counts at its end say."""
    data = np.asarray(np.memmap(cached, np.uint8, "r"))
    count, dim, word_bytes = data[-_COUNTS_BYTES:].view(np.int64).tolist()
    if len(data) != count * (2 * dim + 16) + word_bytes + _COUNTS_BYTES:
        raise EOFError(cached)
    return data


def _convert(path: StrPath, max_words: int | None, file: IO[bytes]) -> None:
    logger.info("Converting %s, once", path)
    text, runs = bytearray(), []
    for words, vectors in read_vec(path, max_words):
        file.write(vectors.astype(np.float16).data)
        text += "\n".join([*words, ""]).encode()
        runs.append(_hashes(words))
    # NumPy would copy unaligned hashes for every search.
    text += b"\n" * (-(file.tell() + len(text)) % 8)
    hashes = np.concatenate(runs)
    # A stable sort makes the first of equal words the one that is found.
    rows = np.argsort(hashes, kind="stable").astype(np.int64, copy=False)
    counts = np.array([len(rows), vectors.shape[1], len(text)], np.int64)
    file.writelines([text, hashes[rows].data, rows.data, counts.data])
