"""Attachment scores, as the paper computes them and as the official UD scorer does."""

from collections.abc import Iterable, Iterator
from itertools import tee, zip_longest

import numpy as np

from xling_parser.scoring.bootstrap import Difference, paired_bootstrap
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
    head_is_right = gold_heads(gold) == heads
    numbers = {deprel: number for number, deprel in enumerate(gold.deprels.values)}
    label_is_right = gold.deprels.to_numbers(numbers.__getitem__) == deprels.to_numbers(
        lambda d: numbers.get(d, -1)
    )
    return np.stack([np.ones_like(head_is_right), head_is_right, head_is_right & label_is_right], axis=1)


def is_scored_by_paper(gold: Block) -> np.ndarray:
    return np.asarray((gold.upos != UPOS_IDS["PUNCT"]) & (gold.upos != UPOS_IDS["SYM"]))


def percentage(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


class Tally:
    """Running counts of words, right heads and right arcs."""

    def __init__(self) -> None:
        # Shape: (convention, 3), in the order of DESCRIPTIONS
        self.totals = np.zeros((2, 3), np.int64)
        # By relation: gold arcs, those with the right head, those right altogether, and predicted arcs.
        self.relations: dict[str, np.ndarray] = {}

    def add(self, gold: Block, heads: np.ndarray, deprels: Column) -> None:
        outcomes = word_outcomes(gold, heads, deprels)
        self.totals += [outcomes[is_scored_by_paper(gold)].sum(axis=0), outcomes.sum(axis=0)]
        counted = [(gold.deprels, weights) for weights in outcomes.T] + [(deprels, outcomes[:, 0])]
        for place, (column, weights) in enumerate(counted):
            for deprel, count in zip(column.values, np.bincount(column.ids, weights), strict=False):
                if count:
                    self.relations.setdefault(deprel, np.zeros(4, np.int64))[place] += count

    def scores(self) -> dict[str, float]:
        """`paper_uas`, `paper_las`, `ud_uas` and `ud_las`, in percent."""
        return {
            f"{convention}_{measure}": percentage(right, counts[0])
            for convention, counts in zip(DESCRIPTIONS, self.totals, strict=True)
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
    for gold_block, predicted_block in paired_blocks(gold, predicted):
        tally.add(gold_block, gold_heads(predicted_block), predicted_block.deprels)
    return tally


def compare(gold: Iterable[Block], first: Iterable[Block], second: Iterable[Block]) -> dict[str, Difference]:
    """Each score of `first` less that of `second`, with its paired bootstrap interval over sentences."""
    counts = []
    for pairs in zip(*map(paired_blocks, tee(gold), (first, second)), strict=True):
        block = pairs[0][0]
        # Shape: (word, convention, system, 3)
        outcomes = np.stack([word_outcomes(block, gold_heads(b), b.deprels) for _, b in pairs], axis=1)
        outcomes = np.stack([outcomes & is_scored_by_paper(block)[:, None, None], outcomes], axis=1)
        counts.append(np.add.reduceat(outcomes, block.offsets[:-1], dtype=np.int64))
    return {
        f"{convention}_{measure}": paired_bootstrap(part[:, 0, 0], part[:, 0, column], part[:, 1, column])
        for convention, part in zip(DESCRIPTIONS, np.concatenate(counts).swapaxes(0, 1), strict=True)
        for column, measure in enumerate(("uas", "las"), 1)
    }
