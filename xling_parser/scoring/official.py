"""Every figure of the official UD scorer, as the CoNLL 2018 and IWPT 2020 shared tasks define them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xling_parser.scoring import cells
from xling_parser.scoring.alignment import UNMATCHED, Alignment, align, head_words
from xling_parser.scoring.attachment import percentage
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column, read_column
from xling_parser.treebank.tags import Field

METRICS = (
    "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas",
    "UAS", "LAS", "CLAS", "MLAS", "BLEX", "ELAS", "EULAS",
)  # fmt: skip
_FUNCTION_DEPRELS = ("aux", "case", "cc", "clf", "cop", "det", "mark")
_CONTENT_DEPRELS = (
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep", "discourse",
    "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj", "nummod", "obj",
    "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
)  # fmt: skip
# The features that UD counted as universal in 2018. The scorer has kept to them.
_FEATURES = frozenset([
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood",
    "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm",
    "Voice",
])  # fmt: skip


class Score(NamedTuple):
    """Counts of what is right, what each file has, and what is aligned. The rates are in percent."""

    correct: int
    gold: int
    predicted: int
    aligned: int | None = None  # None where the metric is not about aligned words

    @property
    def precision(self) -> float:
        return percentage(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percentage(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return percentage(2 * self.correct, self.gold + self.predicted)

    @property
    def aligned_accuracy(self) -> float | None:
        return None if self.aligned is None else percentage(self.correct, self.aligned)

    def plus(self, other: "Score") -> "Score":
        aligned = None if other.aligned is None else (self.aligned or 0) + other.aligned
        return Score(
            self.correct + other.correct, self.gold + other.gold, self.predicted + other.predicted, aligned
        )


class OfficialTally:
    """Running scores, by the names in `METRICS`."""

    def __init__(self) -> None:
        self.scores = dict.fromkeys(METRICS, Score(0, 0, 0))

    def add(self, alignment: Alignment) -> None:
        gold, predicted = alignment.gold, alignment.predicted
        scores = {
            "Tokens": _span_score(gold.token_ends, predicted.token_ends),
            "Sentences": _span_score(gold.sentence_ends, predicted.sentence_ends),
            **_word_scores(alignment),
            **_enhanced_scores(alignment),
        }
        self.scores = {name: score.plus(scores[name]) for name, score in self.scores.items()}


def official_scores(gold: Iterable[Block], predicted: Iterable[Block]) -> dict[str, Score]:
    """By the names in `METRICS`. Both files must hold trees, and the same text, but for its spaces."""
    tally = OfficialTally()
    for alignment in align(gold, predicted):
        tally.add(alignment)
    return tally.scores


def _span_score(gold_ends: np.ndarray, ends: np.ndarray) -> Score:
    """Spans that lie end to end, of which one is right if the gold has the same start and end."""
    if np.array_equal(gold_ends, ends):
        return Score(len(ends), len(ends), len(ends))
    # Both texts end together, so every end finds a place.
    places = np.searchsorted(gold_ends, ends)
    is_right = (gold_ends[places] == ends) & (np.append(0, gold_ends)[places] == np.append(0, ends[:-1]))
    return Score(int(is_right.sum()), len(gold_ends), len(ends))


def _word_scores(alignment: Alignment) -> dict[str, Score]:
    gold, predicted = alignment.gold.block, alignment.predicted.block
    gold_words, words = alignment.gold_words, alignment.predicted_words

    # Shape of each: (match,)
    upos, xpos, lemma = alignment.same_cells[[Field.UPOS, Field.XPOS, Field.LEMMA]]
    feats = _same_universal_features(alignment)
    gold_deprels, deprels = _numbered([gold.deprels, predicted.deprels], _FUNCTION_DEPRELS + _CONTENT_DEPRELS)
    arc = alignment.head_is_right & (gold_deprels[gold_words] == deprels[words])
    tagged_arc = arc & upos & feats

    # A word's function words are right if each file has as many as were found right.
    gold_is_function, is_function = gold_deprels < len(_FUNCTION_DEPRELS), deprels < len(_FUNCTION_DEPRELS)
    heads = alignment.predicted_heads
    found = np.bincount(heads[words], tagged_arc & is_function[words], predicted.word_count)[words]
    function_words = found == np.bincount(heads, is_function)[words]
    function_words &= found == np.bincount(alignment.gold_heads, gold_is_function)[gold_words]

    known = len(_FUNCTION_DEPRELS) + len(_CONTENT_DEPRELS)
    gold_is_content, is_content = ~gold_is_function & (gold_deprels < known), ~is_function & (deprels < known)
    is_counted = gold_is_content[gold_words]
    of_all = {"UPOS": upos, "XPOS": xpos, "UFeats": feats, "AllTags": upos & xpos & feats, "Lemmas": lemma}
    of_all |= {"UAS": alignment.head_is_right, "LAS": arc}
    of_content = {"CLAS": arc, "MLAS": tagged_arc & function_words, "BLEX": arc & lemma}
    totals = gold.word_count, predicted.word_count, len(words)
    content_totals = _count(gold_is_content), _count(is_content), _count(is_counted)
    return {
        "Words": Score(len(words), gold.word_count, predicted.word_count),
        **{name: Score(_count(is_right), *totals) for name, is_right in of_all.items()},
        **{
            name: Score(_count(is_right & is_counted), *content_totals)
            for name, is_right in of_content.items()
        },
    }


def _count(is_true: np.ndarray) -> int:
    return int(np.count_nonzero(is_true))


def _numbered(columns: Iterable[Column], first: Iterable[str] = ()) -> list[np.ndarray]:
    """Columns as numbers that they share. The values in `first` get the lowest."""
    numbers = {value: number for number, value in enumerate(first)}
    return [column.to_numbers(lambda value: numbers.setdefault(value, len(numbers))) for column in columns]


def _same_universal_features(alignment: Alignment) -> np.ndarray:
    is_same: np.ndarray = alignment.same_cells[Field.FEATS].copy()
    differing, columns = np.flatnonzero(~is_same), []
    for side, words in (
        (alignment.gold, alignment.gold_words),
        (alignment.predicted, alignment.predicted_words),
    ):
        ids, values = read_column(side.block.text, side.block.cells[words[differing]], Field.FEATS)
        columns.append(Column(ids, [_universal_features(value) for value in values]))
    is_same[differing] = np.equal(*_numbered(columns))
    return is_same


@lru_cache(maxsize=1 << 14)
def _universal_features(feats: str) -> str:
    return "|".join(sorted(item for item in feats.split("|") if item.partition("=")[0] in _FEATURES))


def _enhanced_scores(alignment: Alignment) -> dict[str, Score]:
    gold_arcs, arcs = _enhanced_arcs(alignment.gold.block), _enhanced_arcs(alignment.predicted.block)
    totals = len(gold_arcs), len(arcs)
    exact = universal = 0
    if all(totals):
        arcs[:, cells.WORD] = alignment.partners[arcs[:, cells.WORD]]
        arcs[:, cells.HEAD] = alignment.in_gold(arcs[:, cells.HEAD])
        exact, universal = cells.count_common_arcs(gold_arcs, arcs[arcs[:, cells.WORD] != UNMATCHED])
    return {"ELAS": Score(exact, *totals), "EULAS": Score(universal, *totals)}


def _enhanced_arcs(block: Block) -> np.ndarray:
    """As `cells.enhanced_arcs`, with heads as `head_words` gives them."""
    arcs: np.ndarray = cells.enhanced_arcs(block.text, block.cells)
    if len(arcs):
        words, heads = arcs[:, cells.WORD], arcs[:, cells.HEAD]
        lengths = np.diff(block.offsets)
        is_outside = np.zeros(block.word_count, bool)
        is_outside[words[heads > np.repeat(lengths, lengths)[words]]] = True
        block.refuse(is_outside, "DEPS names a head that is outside the sentence")
        arcs[:, cells.HEAD] = head_words(block, heads, words)
    return arcs
