"""Attachment scores, as the paper computes them and as the official UD scorer does."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np

from xling_parser.scoring.alignment import UNMATCHED, Alignment, align
from xling_parser.scoring.bootstrap import Difference, paired_bootstrap, resampled_scores
from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import UPOS_IDS, Field

DESCRIPTIONS = {
    "paper": "as in the paper: words whose gold tag is PUNCT or SYM are left out",
    "ud": "as by the official UD scorer: every word counts",
}


def word_outcomes(gold: Block, heads: np.ndarray, deprels: Column) -> np.ndarray:
    """
    For each word: 1, whether its head is right, and whether its head and label are. Shape: (word, 3)

    Labels are compared without subtypes, so a label that a model has never seen is simply a miss.
    """
    return _outcomes(gold_heads(gold) == heads, _same_deprels(gold.deprels, deprels))


def aligned_outcomes(alignment: Alignment) -> np.ndarray:
    """As `word_outcomes`, for each gold word. One that matches no predicted word is a miss."""
    gold, predicted, matched = alignment.gold.block, alignment.predicted.block, alignment.gold_words
    head_is_right, label_is_right = np.zeros((2, gold.word_count), bool)
    head_is_right[matched] = alignment.head_is_right
    label_is_right[matched] = _same_deprels(
        Column(gold.deprels.ids[matched], gold.deprels.values),
        Column(predicted.deprels.ids[alignment.predicted_words], predicted.deprels.values),
    )
    return _outcomes(head_is_right, label_is_right)


def _same_deprels(gold: Column, predicted: Column) -> np.ndarray:
    numbers = {deprel: number for number, deprel in enumerate(gold.values)}
    return np.asarray(
        gold.to_numbers(numbers.__getitem__) == predicted.to_numbers(lambda d: numbers.get(d, -1))
    )


def _outcomes(head_is_right: np.ndarray, label_is_right: np.ndarray) -> np.ndarray:
    return np.stack([np.ones_like(head_is_right), head_is_right, head_is_right & label_is_right]).T


def is_scored_by_paper(gold: Block) -> np.ndarray:
    return np.asarray((gold.upos != UPOS_IDS["PUNCT"]) & (gold.upos != UPOS_IDS["SYM"]))


def _predicted_is_scored_by_paper(alignment: Alignment) -> np.ndarray:
    """A predicted word goes by the tag of the gold word that it matches, and by its own if there is none."""
    is_scored = is_scored_by_paper(alignment.gold.block)[alignment.partners]
    if len(alignment.predicted_words) < len(is_scored):
        is_unmatched = alignment.partners == UNMATCHED
        is_scored[is_unmatched] = is_scored_by_paper(alignment.predicted.block)[is_unmatched]
    return np.asarray(is_scored)


def percentage(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


class Tally:
    """Running counts of words, right heads and right arcs."""

    def __init__(self) -> None:
        # Shape: (convention, 3), in the order of DESCRIPTIONS
        self.totals = np.zeros((2, 3), np.int64)
        # By relation: gold arcs, those with the right head, those right altogether, and predicted arcs.
        self.relations: dict[str, np.ndarray] = {}
        # Shape: (convention,), how many more words were predicted than the gold has
        self._surplus = np.zeros(2, np.int64)

    def add(self, gold: Block, heads: np.ndarray, deprels: Column) -> None:
        """Count a prediction for the gold words."""
        self._count(gold, word_outcomes(gold, heads, deprels), deprels)

    def add_aligned(self, alignment: Alignment) -> None:
        """Count a prediction whose words may differ from the gold ones."""
        gold, predicted = alignment.gold.block, alignment.predicted.block
        self._count(gold, aligned_outcomes(alignment), predicted.deprels)
        paper_surplus = _predicted_is_scored_by_paper(alignment).sum() - is_scored_by_paper(gold).sum()
        self._surplus += [paper_surplus, predicted.word_count - gold.word_count]

    def _count(self, gold: Block, outcomes: np.ndarray, deprels: Column) -> None:
        is_scored = is_scored_by_paper(gold)
        self.totals[0] += [np.count_nonzero(outcome & is_scored) for outcome in outcomes.T]
        self.totals[1] += [np.count_nonzero(outcome) for outcome in outcomes.T]
        size = len(gold.deprels.values)
        by_relation = [np.bincount(gold.deprels.ids[outcome], minlength=size) for outcome in outcomes.T]
        for deprel, counts in zip(gold.deprels.values, np.transpose(by_relation), strict=True):
            self._counts_of(deprel)[:3] += counts
        for deprel, count in zip(deprels.values, np.bincount(deprels.ids), strict=False):
            if count:
                self._counts_of(deprel)[3] += count

    def _counts_of(self, deprel: str) -> np.ndarray:
        return self.relations.setdefault(deprel, np.zeros(4, np.int64))

    def scores(self) -> dict[str, float]:
        """`paper_uas`, `paper_las`, `ud_uas` and `ud_las`, in percent. Where words differ, these are F1."""
        return {
            f"{convention}_{measure}": percentage(right, counts[0] + surplus / 2)
            for convention, counts, surplus in zip(DESCRIPTIONS, self.totals, self._surplus, strict=True)
            for measure, right in zip(("uas", "las"), counts[1:], strict=True)
        }

    def scores_by_relation(self) -> dict[str, dict[str, float]]:
        """Over every word, the most frequent relation first. Precision and recall are of labelled arcs."""
        return {
            deprel: {
                "gold": int(gold),
                "predicted": int(predicted),
                "uas": percentage(attached, gold),
                "precision": percentage(right, predicted),
                "recall": percentage(right, gold),
            }
            for deprel, (gold, attached, right, predicted) in sorted(
                self.relations.items(), key=lambda item: (-item[1][0], item[0])
            )
        }


def paired_blocks(gold: Iterable[Block], predicted: Iterable[Block]) -> Iterator[tuple[Block, Block]]:
    """Pair the blocks of two files, which must hold the same words in the same sentences."""
    for left, right in zip_longest(gold, predicted):
        if left is None or right is None:
            longer = left or right
            raise InputError(longer.path, longer.lines[0], "the other file ends before this sentence")
        forms, other_forms = left.column(Field.FORM), right.column(Field.FORM)
        same_forms = forms.values == other_forms.values and np.array_equal(forms.ids, other_forms.ids)
        if not same_forms or not np.array_equal(left.offsets, right.offsets):
            raise _first_difference(left, right)
        yield left, right


def _first_difference(gold: Block, predicted: Block) -> InputError:
    words = [
        zip(b.positions.tolist(), b.column(Field.FORM).to_list(), strict=True) for b in (gold, predicted)
    ]
    for word, (expected, found) in enumerate(zip(*words, strict=False)):
        if expected != found:
            cause = (
                f"word {found[0]} is {found[1]!r}, but {gold.path}, line {gold.lines[word]}, has word "
                f"{expected[0]}, {expected[1]!r}; both files need the same words and sentences"
            )
            return InputError(predicted.path, predicted.lines[word], cause)
    shorter, longer = sorted((gold, predicted), key=lambda block: block.word_count)
    return InputError(longer.path, longer.lines[shorter.word_count], f"{shorter.path} lacks this word")


def score(gold: Iterable[Block], predicted: Iterable[Block]) -> Tally:
    tally = Tally()
    for alignment in align(gold, predicted):
        tally.add_aligned(alignment)
    return tally


def sentence_counts(alignment: Alignment) -> np.ndarray:
    """
    For each gold sentence: its words, right heads and right arcs. Shape: (sentence, convention, 3)

    Its words are the mean of the gold's and the predicted ones that start in it, so that the shares are F1.
    """
    gold = alignment.gold.block
    outcomes = aligned_outcomes(alignment)
    outcomes = np.stack([outcomes & is_scored_by_paper(gold)[:, None], outcomes], axis=1)
    counts: np.ndarray = np.add.reduceat(outcomes, gold.offsets[:-1], dtype=np.float64)
    sentences = np.searchsorted(alignment.gold.sentence_ends[:-1], alignment.predicted.starts, side="right")
    for convention, weights in enumerate((_predicted_is_scored_by_paper(alignment), None)):
        counts[:, convention, 0] = (counts[:, convention, 0] + np.bincount(sentences, weights, len(gold))) / 2
    return counts


def compare(first: np.ndarray, second: np.ndarray) -> dict[str, Difference]:
    """One system's scores less another's, with paired bootstrap intervals, from their `sentence_counts`."""
    differences = {}
    for convention, ours, theirs in zip(
        DESCRIPTIONS, first.swapaxes(0, 1), second.swapaxes(0, 1), strict=True
    ):
        for column, measure in enumerate(("uas", "las"), 1):
            if np.array_equal(ours[:, 0], theirs[:, 0]):
                difference = paired_bootstrap(ours[:, 0], ours[:, column], theirs[:, column])
            else:
                # The same seed draws the same sentences for both.
                scores = [resampled_scores(side[:, 0], side[:, [column]])[:, 0] for side in (ours, theirs)]
                difference = Difference.of(scores[0] - scores[1])
            differences[f"{convention}_{measure}"] = difference
    return differences
