"""Learning the orthogonal map from one language's vectors to another's (Smith et al. 2017)."""

import logging
from typing import NamedTuple

import numpy as np

from xling_parser.lexicon.table import UNKNOWN, VectorTable
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import StrPath, display_name, read_lines

logger = logging.getLogger(__name__)

DEFAULT_MAX_WORDS = 200_000
_MAX_HELD_OUT_WORDS = 1000
_ROWS_AT_ONCE = 8192


class Alignment(NamedTuple):
    """`precision` is the share of `held_out` words that a map learnt without them translates rightly."""

    matrix: np.ndarray  # (source feature, target feature)
    pairs: int
    unknown_pairs: int
    held_out: int
    precision: float | None


def align(
    source_path: StrPath,
    target_path: StrPath,
    *,
    dictionary: StrPath | None = None,
    max_words: int = DEFAULT_MAX_WORDS,
) -> Alignment:
    """Learn from the pairs in `dictionary`, or else from identically spelt words."""
    if max_words < 1:
        raise UsageError(f"the number of words to read is {max_words}; expected 1 or more")
    listed = None if dictionary is None else read_word_list(dictionary)
    source, target = VectorTable(source_path, max_words), VectorTable(target_path, max_words)
    if source.dim != target.dim:
        cause = f"its vectors have {source.dim} features, but those of {target_path} have {target.dim}"
        raise InputError(source_path, None, cause)
    if listed is None:
        words = source.words()
        rows = source.exact_rows(words), target.exact_rows(words)
    else:
        rows = source.rows([word for word, _ in listed]), target.rows([word for _, word in listed])
    is_known = (rows[0] != UNKNOWN) & (rows[1] != UNKNOWN)
    # Shape: (pair, language)
    pairs = np.unique(np.stack(rows, axis=1)[is_known], axis=0)
    if not len(pairs):
        if dictionary is None:
            raise InputError(source_path, None, f"it shares no word with {target_path}; give a word list")
        cause = f"no pair has its first word in {source_path} and its second in {target_path}"
        raise InputError(display_name(dictionary), None, cause)
    if len(pairs) < source.dim:
        logger.warning("Too few pairs: %d cannot determine a map of %d features", len(pairs), source.dim)

    # A word is held out with all its translations, or the test would have been learnt.
    words_used = np.random.default_rng(0).permutation(np.unique(pairs[:, 0]))
    held_out = words_used[: min(len(words_used) // 10, _MAX_HELD_OUT_WORDS)]
    is_held_out = np.isin(pairs[:, 0], held_out)
    learnt, tested = (_covariance(source, target, pairs[part]) for part in (~is_held_out, is_held_out))
    precision = None
    if len(held_out):
        nearest = _nearest(_unit(source.vectors[held_out]) @ orthogonal_map(learnt), target.vectors)
        right = set(map(tuple, pairs[is_held_out].tolist()))
        precision = len(right & set(zip(held_out.tolist(), nearest.tolist(), strict=True))) / len(held_out)
    unknown_pairs = 0 if listed is None else int((~is_known).sum())
    return Alignment(orthogonal_map(learnt + tested), len(pairs), unknown_pairs, len(held_out), precision)


def read_word_list(path: StrPath) -> list[tuple[str, str]]:
    """A word and its translation on each line, with a tab between them or else spaces."""
    pairs = []
    for line, text in read_lines(path):
        text = text.strip("\ufeff \t")
        cells = [word for cell in text.split("\t" if "\t" in text else " ") if (word := cell.strip(" "))]
        if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
            # A spreadsheet may quote every cell.
            cells = [cell[1:-1] for cell in cells]
        if len(cells) == 2:
            pairs.append((cells[0], cells[1]))
        elif text.strip():
            cause = f"expected a word and its translation with a tab or a space between, found {text[:40]!r}"
            raise InputError(display_name(path), line, cause)
    return pairs


def orthogonal_map(covariance: np.ndarray) -> np.ndarray:
    """The orthogonal `M` that minimises `|X @ M - Y|`, given `X.T @ Y`."""
    left, _, right = np.linalg.svd(covariance)
    return np.asarray(left @ right, np.float32)


def _covariance(source: VectorTable, target: VectorTable, pairs: np.ndarray) -> np.ndarray:
    """Of unit vectors, so that every pair weighs the same."""
    total = np.zeros((source.dim, target.dim))
    for start in range(0, len(pairs), _ROWS_AT_ONCE):
        source_rows, target_rows = pairs[start : start + _ROWS_AT_ONCE].T
        total += _unit(source.vectors[source_rows]).T @ _unit(target.vectors[target_rows])
    return total


def _nearest(queries: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The row of `vectors` with the highest cosine to each query."""
    rows, cosines = [], []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        # Shape: (query, row)
        scores = queries @ _unit(vectors[start : start + _ROWS_AT_ONCE]).T
        rows.append(start + scores.argmax(axis=1))
        cosines.append(scores.max(axis=1))
    return np.asarray(np.array(rows)[np.argmax(cosines, axis=0), np.arange(len(queries))])


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
