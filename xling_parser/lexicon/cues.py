"""
How each word behaves in its text: cues to its part of speech that mean the same in every language.

An article, say, is short and frequent, seldom ends a clause, and is followed by many different words.
"""

import unicodedata

import numpy as np
from msgspec import Struct

from xling_parser.treebank.columns import Column

# Three cues from a word's spelling, and ten from the counts. Stored models depend on them and their order.
CUE_COUNT = 13
# In a shorter text hardly a word recurs.
FEWEST_WORDS = 200


class WordStatistics(Struct, frozen=True):
    """The cues of each word that recurs in a text, in lower case, and those of any other word."""

    recurring: dict[str, list[float]]
    rare: list[float]
    mean_length: float

    @classmethod
    def count(cls, forms: Column, offsets: np.ndarray) -> "WordStatistics | None":
        """`offsets` are those of the sentences. A text under `FEWEST_WORDS` has no statistics."""
        if len(forms.ids) < FEWEST_WORDS:
            return None
        numbers: dict[str, int] = {}
        ids = forms.to_numbers(lambda form: numbers.setdefault(form.lower(), len(numbers)))
        counts = np.bincount(ids, minlength=len(numbers))
        table = np.column_stack(
            [
                *_frequency_cues(counts, len(ids)),
                _repeated_mean(ids, counts, _is_capital_inside(forms, offsets)),
                *_neighbour_cues(ids, counts, offsets, np.array([_is_mark(word) for word in numbers])),
            ]
        ).round(3)
        words, recurring = list(numbers), np.flatnonzero(counts > 1)
        rare = np.ravel(_frequency_cues(np.ones(1), len(ids))).round(3).tolist()
        return cls(
            {words[index]: row for index, row in zip(recurring, table[recurring].tolist(), strict=True)},
            rare + [0.0] * (table.shape[1] - len(rare)),
            float(forms.to_numbers(len).mean()),
        )

    def cues(self, forms: Column) -> np.ndarray:
        """Shape: (word, CUE_COUNT)"""
        counted = np.array([self.recurring.get(form.lower(), self.rare) for form in forms.values])
        length = np.log(np.array([len(form) for form in forms.values]) / self.mean_length)
        spelt = np.array([(_is_mark(form), form[0].isupper()) for form in forms.values])
        return np.asarray(np.column_stack([length, spelt, counted]).astype(np.float32)[forms.ids])


def word_cues(statistics: WordStatistics | None, forms: Column) -> np.ndarray:
    """Without statistics the cues are zeros, which say nothing."""
    return statistics.cues(forms) if statistics else np.zeros((len(forms.ids), CUE_COUNT), np.float32)


def _is_mark(form: str) -> bool:
    return not form.isalnum() and all(unicodedata.category(character)[0] in "PS" for character in form)


def _frequency_cues(counts: np.ndarray, total: int) -> list[np.ndarray]:
    """The frequency, the count, which says how sure the other cues are, and a constant for having any."""
    return [np.log(1000 * counts / total) / 2, np.log(counts) / 2, np.ones(len(counts))]


def _repeated_mean(ids: np.ndarray, counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each word's mean value less the text's, in standard deviations. It is 0 for a word seen once."""
    totals = np.bincount(ids, (values - values.mean()) / (values.std() + 0.1), len(counts))
    return np.asarray(totals / counts.clip(1) * (counts - 1) / (counts + 1))


def _is_capital_inside(forms: Column, offsets: np.ndarray) -> np.ndarray:
    is_capital = forms.to_numbers(lambda form: form[0].isupper())
    is_capital[offsets[:-1]] = 0
    return is_capital


def _neighbour_cues(
    ids: np.ndarray, counts: np.ndarray, offsets: np.ndarray, is_mark: np.ndarray
) -> list[np.ndarray]:
    """For each side: how often a clause ends there, and how frequent and how predictable the neighbour is."""
    cues = []
    for shift, edges in ((1, offsets[:-1]), (-1, offsets[1:] - 1)):
        neighbours = np.roll(ids, shift)
        is_boundary = is_mark[neighbours]
        is_boundary[edges] = True
        pairs = ids * (len(counts) + 1) + np.where(is_boundary, len(counts), neighbours)
        _, pair_ids, pair_counts = np.unique(pairs, return_inverse=True, return_counts=True)
        recurrence = (pair_counts[pair_ids] - 1) / (counts[ids] - 1).clip(1)
        frequency = np.log(counts[neighbours]) * ~is_boundary
        cues += [_repeated_mean(ids, counts, values) for values in (is_boundary, frequency, recurrence)]
    return cues
