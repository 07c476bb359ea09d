"""
Labelled trees that keep the rules and give up little score.

Punctuation is placed first, from the arc scores alone. A sentence whose best labels then break a rule gets
the cheapest labels that do not. It is also decoded again with that cost taken off the arcs at fault, in case
another head is cheaper, and the better tree is kept. The search is not exhaustive.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.trees.projective import projective_trees
from xling_parser.trees.scores import checked_batch
from xling_parser.trees.spanning import spanning_trees
from xling_parser.validity.labelling import UNMENDED, choose_labels
from xling_parser.validity.punctuation import move_marks, will_be_punct
from xling_parser.validity.rules import BITS, BROKEN_LEFTWARD, Rule, bits_of, relation_of
from xling_parser.validity.words import WORD_FACTS

# From rows of the batch (row,) and their heads (row, position), to scores (row, position, label).
LabelScorer = Callable[[np.ndarray, np.ndarray], np.ndarray]

_LEAF_PUNCT = BITS[Rule.LEAF_PUNCT]
# For each further attempt at a sentence, the blame that some arc must exceed. A second attempt gains
# accuracy. Later ones gain none, and serve only breaches that no label mends, as when labels are kept.
_BLAMES_TO_RETRY = (0.0, *[UNMENDED - 1] * 5)


class LabelledTrees(NamedTuple):
    heads: np.ndarray  # (batch, position)
    labels: np.ndarray  # (batch, position) places in `deprels`; meaningless on roots, kept labels and padding
    label_scores: np.ndarray  # (batch, position, label) for these heads; a label need not be the best


class _Attempt(NamedTuple):
    """Trees for some rows of the batch."""

    rows: np.ndarray
    trees: LabelledTrees
    losses: np.ndarray  # (row,) the label score given up to the rules
    blames: np.ndarray  # (row, position) how much of that another head for the word might save


def valid_trees(
    scores: np.ndarray,
    lengths: np.ndarray,
    facts: np.ndarray,
    label_scores: LabelScorer,
    *,
    deprels: Sequence[str],
    rules: frozenset[Rule],
    projective: bool = False,
) -> LabelledTrees:
    """
    Decode a padded batch. With no `rules`, the result is the best tree and each word's best label.

    `scores` has shape (batch, dependent, head) and is left as it is. Heads that `constrain` has fixed in it
    are kept, even against a rule. `facts` (batch, position) comes from `word_facts`, and holds the tags and
    any kept labels. `deprels` names the last axis of `label_scores`, and has no `root`. That function is
    called for the whole batch, and then only for the few rows that are decoded again. What it returns is
    written to.
    """
    scores, lengths = checked_batch(scores, lengths)
    if facts.dtype != WORD_FACTS or facts.shape != scores.shape[:2]:
        raise ValueError(f"expected word facts of shape {scores.shape[:2]}, got {facts.shape}")
    relations, bits = _tables(tuple(deprels), rules)
    decode = projective_trees if projective else spanning_trees

    def find_heads(scores: np.ndarray, lengths: np.ndarray, facts: np.ndarray) -> np.ndarray:
        heads = decode(scores, lengths)
        move_marks(scores, lengths, facts, heads, bits)
        return heads

    def find_labels(rows: np.ndarray, lengths: np.ndarray, facts: np.ndarray, heads: np.ndarray) -> _Attempt:
        scored = np.ascontiguousarray(label_scores(rows, heads), np.float32)
        if scored.shape != (*heads.shape, len(relations)):
            raise ValueError(f"expected a score for each of {len(relations)} labels, got {scored.shape}")
        labels, losses, blames = np.zeros(heads.shape, np.int64), np.zeros(len(rows)), np.zeros(heads.shape)
        choose_labels(scored, lengths, facts, heads, relations, bits, labels, losses, blames)
        return _Attempt(rows, LabelledTrees(heads, labels, scored), losses, blames)

    best = latest = find_labels(np.arange(len(lengths)), lengths, facts, find_heads(scores, lengths, facts))
    # Shape: (row of the latest attempt, dependent, head)
    marked_down = scores
    for least_blame in _BLAMES_TO_RETRY:
        places = _worth_retrying(
            marked_down, lengths, latest.rows, latest.trees.heads, latest.blames, least_blame
        )
        if not len(places):
            break
        rows, old_heads, marked_down = (
            latest.rows[places],
            latest.trees.heads[places],
            marked_down.take(places, 0),
        )
        row_lengths, row_facts = lengths[rows], facts.take(rows, 0)
        _mark_down(marked_down, row_lengths, row_facts, old_heads, latest.blames[places], bits)
        latest = find_labels(rows, row_lengths, row_facts, find_heads(marked_down, row_lengths, row_facts))
        _keep_better(scores, lengths, *best.trees, best.losses, rows, *latest.trees, latest.losses)
    return best.trees


@lru_cache(maxsize=64)
def _tables(deprels: tuple[str, ...], rules: frozenset[Rule]) -> tuple[np.ndarray, int]:
    """Each label's relation, and the bits of the rules. A model with no `punct` cannot be held to it."""
    if "punct" not in deprels:
        rules -= {Rule.PUNCTUATION_IS_PUNCT}
    return np.array([relation_of(deprel) for deprel in deprels], np.uint8), bits_of(rules)


@compiled(nogil=True)
def _worth_retrying(
    scores: np.ndarray,
    lengths: np.ndarray,
    rows: np.ndarray,
    heads: np.ndarray,
    blames: np.ndarray,
    least_blame: float,
) -> np.ndarray:
    """The places in `rows` where some word has another head that costs less than the blame on its arc."""
    places, count = np.empty(len(rows), np.int64), 0
    for place, row in enumerate(rows):
        has_rival = False
        for word in range(1, lengths[row] + 1):
            if blames[place, word] > least_blame:
                to_beat = scores[place, word, heads[place, word]] - blames[place, word]
                for head in range(lengths[row] + 1):
                    has_rival |= scores[place, word, head] > to_beat and head not in (
                        word,
                        heads[place, word],
                    )
        places[count] = place
        count += has_rival
    return places[:count]


@compiled(nogil=True)
def _mark_down(
    scores: np.ndarray,
    lengths: np.ndarray,
    facts: np.ndarray,
    heads: np.ndarray,
    blames: np.ndarray,
    rules: int,
) -> None:
    """Take each blame off its arc, and rule out the arcs that no predicted label could make valid."""
    for sentence in range(len(lengths)):
        stop = lengths[sentence] + 1
        for word in range(1, stop):
            scores[sentence, word, heads[sentence, word]] -= blames[sentence, word]
            if rules & _LEAF_PUNCT and will_be_punct(facts[sentence, word]):
                for dependent in range(1, stop):
                    scores[sentence, dependent, word] -= UNMENDED
            if rules & BROKEN_LEFTWARD[facts[sentence, word].kept_relation]:
                for head in range(word + 1, stop):
                    scores[sentence, word, head] -= UNMENDED


@compiled(nogil=True)
def _keep_better(
    scores: np.ndarray,
    lengths: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    label_scores: np.ndarray,
    losses: np.ndarray,
    rows: np.ndarray,
    new_heads: np.ndarray,
    new_labels: np.ndarray,
    new_label_scores: np.ndarray,
    new_losses: np.ndarray,
) -> None:
    """Copy over the new trees whose arc scores, less their losses, are higher."""
    for place, row in enumerate(rows):
        gain = losses[row] - new_losses[place]
        for word in range(1, lengths[row] + 1):
            gain += scores[row, word, new_heads[place, word]] - scores[row, word, heads[row, word]]
        if gain > 0:
            losses[row] = new_losses[place]
            for word in range(1, lengths[row] + 1):
                heads[row, word], labels[row, word] = new_heads[place, word], new_labels[place, word]
                for label in range(label_scores.shape[2]):
                    label_scores[row, word, label] = new_label_scores[place, word, label]
