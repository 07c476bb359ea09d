"""Choose each word's FEATS, XPOS or full label among the values that were seen."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.morphology.cells import features_of
from xling_parser.morphology.choices import Inventory, Scores, best_values
from xling_parser.morphology.examples import Examples
from xling_parser.morphology.keys import MISSING
from xling_parser.morphology.probe import Probe, fit_probe
from xling_parser.morphology.weights import Weights, fit_weights
from xling_parser.morphology.words import NO_FEATURE, Words, distinct_rows
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, Field

# Stored weights depend on these. See `Words.features`.
_WORD_TEMPLATES = (
    "tag", "form", "tag form", "tag shape", "tag end1", "tag end2", "tag end3", "tag end4", "end2", "end3",
    "end4", "end5", "end6", "tag start1", "tag start2", "tag start3", "start4", "start5", "start6", "inner1",
    "inner2", "inner3", "inner4", "inner5", "inner6", "tag relation side", "form relation",
    "tag end1 relation", "tag end2 relation", "tag dependents", "tag previous.form", "tag previous.end2",
    "tag previous.tag next.tag", "tag next.form", "tag next.end2", "tag relation head.form",
    "tag relation head.end2", "tag relation head.end1", "tag relation head.relation", "form head.relation",
    "form head.end2", "tag DET.form", "tag ADP.form", "tag AUX.form", "tag ADJ.end2", "tag PART.form",
    "tag subject.form", "tag subject.end1", "tag SCONJ.form", "tag NUM.end2", "tag relation head-ADP.form",
    "tag relation head-DET.form", "tag relation head-subject.form", "tag relation head-AUX.form",
    "form head-ADP.form", "end1 DET.form ADP.form",
)  # fmt: skip
_LABEL_TEMPLATES = (
    "relation", "relation form", "relation tag side", "relation tag shape", "relation end1", "relation end2",
    "relation end3", "relation start4", "relation dependents", "relation tag head.tag", "relation head.form",
    "relation head.end2", "relation head.end3", "relation head.start2", "relation head.start4",
    "relation head.inner1", "relation head.inner2", "relation head.inner3", "relation head.inner4",
    "relation head.dependents", "relation head.relation", "relation form head.end2", "relation previous.form",
    "relation next.form", "relation previous.tag next.tag", "relation ADP.form", "relation ADP.form head.tag",
    "relation ADP.form head.start4", "relation DET.form", "relation SCONJ.form", "relation PRON.form",
    "relation subject.form", "relation AUX.form", "relation head-AUX.form",
    "relation head-AUX.form head.end1", "relation head-PRON.form", "relation later_subject.tag",
)  # fmt: skip
# How many of the first templates get a second weight in a related treebank, to absorb its own conventions.
_CONVENTION_TEMPLATES = 7
_FEWEST_PROBED_WORDS = 5
_MOST_PROBED_WORDS = 50_000


class _Kind(NamedTuple):
    templates: tuple[str, ...]
    groups: Callable[[Words], Column]
    parts: Callable[[str], list[str]]


def _xpos_parts(xpos: str) -> list[str]:
    """Tagsets list their categories with bars, or give each a position."""
    return features_of(xpos) if "|" in xpos else [f"{at} {letter}" for at, letter in enumerate(xpos)]


_KINDS = {
    Field.FEATS: _Kind(_WORD_TEMPLATES, lambda words: words.tags, features_of),
    Field.XPOS: _Kind(_WORD_TEMPLATES, lambda words: words.tags, _xpos_parts),
    Field.DEPREL: _Kind(_LABEL_TEMPLATES, lambda words: words.relations, lambda label: [label]),
}


class Classifier(msgspec.Struct, frozen=True, tag=True):
    """The weights and the probe are learnt apart, so that the weights do as well as they can alone."""

    field: Field
    inventory: Inventory
    weights: Weights
    probe: Probe | None

    def predict(self, words: Words, vectors: np.ndarray | None) -> Column:
        """`vectors` may stop short of the last word."""
        kind, layout = _KINDS[self.field], self.inventory.layout
        groups = kind.groups(words)
        scores = Scores.zeros(layout, self.inventory.group_ids(groups))
        undecided = scores.undecided()
        self.weights.add_scores(layout, words.features(kind.templates, undecided), undecided, scores)
        if self.probe and vectors is not None:
            self.probe.add_scores(layout, vectors, undecided[undecided < len(vectors)], scores)
        best, values = best_values(layout, scores), self.inventory.values
        if self.field == Field.DEPREL:
            return Column(
                np.where(best == MISSING, len(values) + groups.ids, best), [*values, *groups.values]
            )
        return Column(np.where(best == MISSING, len(values), best), [*values, BLANK])

    @classmethod
    def learn(
        cls, field: Field, examples: Examples, chosen: np.ndarray, base: "Classifier | None", seed: int
    ) -> "Classifier":
        """Learn from the `chosen` words, starting from the values and weights of `base`."""
        kind, random = _KINDS[field], np.random.default_rng(seed)
        groups, values = kind.groups(examples.words), examples.gold[field]
        rows, pair_ids = distinct_rows([groups.ids[chosen], values.ids[chosen]])
        pairs = [(groups.values[groups.ids[w]], values.values[values.ids[w]]) for w in chosen[rows]]
        counts = np.bincount(pair_ids, ~examples.is_related[chosen], len(pairs))
        seen = [pairs[pair] for pair in np.argsort(-counts, kind="stable") if counts[pair]]
        seen += _recombinations(pairs, seen, kind)
        seen += base.inventory.pairs() if base else []
        if any(group == BLANK for group, _ in seen):
            # A word without a tag may have any value.
            seen += [(BLANK, value) for _, value in seen]
        inventory = Inventory.of(seen, kind.parts)

        layout = inventory.layout
        candidates = {pair: candidate for candidate, pair in enumerate(inventory.pairs())}
        gold = np.array([candidates.get(pair, MISSING) for pair in pairs], np.int64)[pair_ids]
        group_ids = inventory.group_ids(groups)[chosen]
        is_informative = (gold != MISSING) & (np.diff(layout.group_starts)[group_ids] > 1)
        chosen, gold, group_ids = chosen[is_informative], gold[is_informative], group_ids[is_informative]

        features = examples.words.features(kind.templates, chosen)
        if examples.is_related[chosen].any():
            own = features[:, :_CONVENTION_TEMPLATES]
            is_shown = examples.is_related[chosen, None] & (own != NO_FEATURE)
            features = np.hstack([features, ~own * is_shown])
        start = probe = None
        if base:
            new_parts = inventory.places_of_parts(base.inventory)
            start = base.weights.entries(new_parts)
            probe = base.probe and base.probe.renumbered(new_parts, layout.part_count)
        weights = fit_weights(layout, features, group_ids, gold, start, random)

        if examples.vectors is not None:
            probed = np.flatnonzero(chosen < len(examples.vectors))[:_MOST_PROBED_WORDS]
            if len(parts := inventory.frequent_parts(gold[probed], _FEWEST_PROBED_WORDS)):
                vectors = examples.vectors[chosen[probed]]
                probe = fit_probe(layout, parts, vectors, group_ids[probed], gold[probed], probe, random)
        return cls(field, inventory, weights, probe)


def _recombinations(
    offered: list[tuple[str, str]], followed: list[tuple[str, str]], kind: _Kind
) -> list[tuple[str, str]]:
    """A related treebank's pairs of group and value that keep to the followed one's features and values."""

    def names(value: str) -> tuple[str, ...]:
        return tuple(part.partition("=")[0] for part in kind.parts(value))

    parts = {(group, part) for group, value in followed for part in kind.parts(value)}
    patterns = {(group, names(value)) for group, value in followed}
    return [
        (group, value)
        for group, value in offered
        if (group, names(value)) in patterns and all((group, part) in parts for part in kind.parts(value))
    ]
