"""Models side by side under the same conditions, and the differences that the paper takes between them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from xling_parser.study import published
from xling_parser.study.evidence import Evidence, Pooled
from xling_parser.study.results import LONGEST_ARC, Counts
from xling_parser.word_order.distance import distance

# By model. The last axis holds UAS and LAS.
Scores = Mapping[str, np.ndarray]
UAS, LAS = 0, 1
LENGTH_BINS = ("< -2", "-2", "-1", "+1", "+2", "> +2")
# A score on fewer arcs than this is mostly noise.
LEAST_ARCS = 50
_SIDES = {
    "encoder": (("selfatt_graph", "selfatt_stack"), ("rnn_graph", "rnn_stack")),
    "decoder": (("selfatt_graph", "rnn_graph"), ("selfatt_stack", "rnn_stack")),
}
PARTS = tuple(_SIDES)


def order_free_gain(scores: Scores, part: str) -> np.ndarray:
    """The better model whose `part` is order-free minus the better of the others, in (UAS + LAS) / 2."""
    free, sensitive = (np.max([scores[name].mean(-1) for name in side], axis=0) for side in _SIDES[part])
    return np.asarray(free - sensitive)


def to_scores(outcomes: np.ndarray) -> np.ndarray:
    """(..., outcome) to UAS and LAS, which are NaN on too few arcs."""
    arcs = outcomes[..., :1]
    return np.where(arcs >= LEAST_ARCS, 100 * outcomes[..., 1:] / np.maximum(arcs, 1), np.nan)


def mean_of_known(values: np.ndarray) -> np.ndarray:
    """Along the first axis; NaN where nothing is known."""
    return np.asarray(np.ma.masked_invalid(values).mean(axis=0, keepdims=True).filled(np.nan))[0]


class Comparison:
    """
    Those of `names` that have a finished seed, each averaged over its seeds.

    The tag-only languages come from twins once every model here has one, and otherwise for none of them.
    """

    def __init__(self, evidence: Evidence, names: Sequence[str]) -> None:
        self.evidence, self.languages, study = evidence, evidence.languages, evidence.study
        self.labels = {model.name: model.label for model in study.models}
        main, twins = (
            {
                name: {
                    c.seed: evidence.pooled.get(c.name, {})
                    for c in evidence.finished(kind)
                    if c.model.name == name
                }
                for name in names
            }
            for kind in ("main", "twin")
        )
        self.names = [name for name in names if main[name] and self.languages]
        self.absent = [name for name in names if name not in self.names]
        self.tag_only = [language.code for language in self.languages if language.code in study.tag_only]
        self._twinned = [name for name in self.names if name in study.twins and self.tag_only]
        self.uses_twins = all(main[name].keys() & twins[name].keys() for name in self._twinned)
        self.runs: dict[str, dict[int, dict[str, Pooled]]] = {name: main[name] for name in self.names}
        self._waiting = []
        for name in self._twinned if self.uses_twins else []:
            self._waiting += [f"{name}.{seed}" for seed in main[name] if seed not in twins[name]]
            self.runs[name] = {s: run | twins[name][s] for s, run in main[name].items() if s in twins[name]}

    @cached_property
    def by_seed(self) -> dict[str, dict[int, np.ndarray]]:
        """Shape of each: (1 + sample, language, 2)"""
        return {
            name: {
                seed: np.stack([run[language.code].scores for language in self.languages], axis=1)
                for seed, run in runs.items()
            }
            for name, runs in self.runs.items()
        }

    @cached_property
    def replicates(self) -> Scores:
        """Shape of each: (1 + sample, language, 2)"""
        return {name: np.mean(list(seeds.values()), axis=0) for name, seeds in self.by_seed.items()}

    @cached_property
    def scores(self) -> Scores:
        """Shape of each: (language, 2)"""
        return {name: replicates[0] for name, replicates in self.replicates.items()}

    @property
    def seed_count(self) -> int:
        return min((len(runs) for runs in self.runs.values()), default=0)

    @property
    def has_four_models(self) -> bool:
        return set(published.FOUR_MODELS) <= set(self.names)

    @property
    def tag_only_origin(self) -> str:
        """Which models the tag-only languages are scored with."""
        if not self._twinned:
            return "the model itself" if self.tag_only else ""
        return "tag-only twins" if self.uses_twins else "lexicalised models, until twins are run"

    @property
    def conditions(self) -> str:
        seeds = "; ".join(f"{self.labels[name]} {len(runs)}" for name, runs in self.runs.items())
        sentences = [f"Seeds: {seeds}."]
        if self._twinned:
            sentences.append(f"{' and '.join(self.tag_only)}: from {self.tag_only_origin}.")
        if self._waiting:
            sentences.append(f"Left out until their twins are run: {', '.join(self._waiting)}.")
        if absent := [self.labels[name] for name in self.absent if name in self.labels]:
            sentences.append(f"Not run: {'; '.join(absent)}.")
        return " ".join(sentences)

    def by_type(self, arc_type: str) -> dict[str, np.ndarray]:
        """Shape of each: (language, side, outcome), with dependents before their head first."""
        return self._outcomes(lambda counts: counts["types"].get(arc_type, [[0] * 3] * 2))

    def by_length(self) -> dict[str, np.ndarray]:
        """Shape of each: (language, bin, outcome), by `LENGTH_BINS`. Roots have no length."""
        starts = [0, *range(LONGEST_ARC - 2, LONGEST_ARC + 4)]
        return self._outcomes(lambda counts: np.delete(np.add.reduceat(counts["lengths"], starts), 3, axis=0))

    def _outcomes(self, select: Callable[[Counts], Any]) -> dict[str, np.ndarray]:
        def pool(run: dict[str, Pooled]) -> list[np.ndarray]:
            return [np.sum([select(part) for part in run[one.code].parts], axis=0) for one in self.languages]

        return {
            name: np.mean([pool(run) for run in runs.values()], axis=0) for name, runs in self.runs.items()
        }

    def type_breakdown(self, arc_type: str) -> tuple[np.ndarray, Scores]:
        """Each language's share of the type's dependents that precede their head, and the scores on it."""
        return _breakdown(self.by_type(arc_type), 0, slice(None))

    def adjacent_breakdown(self) -> tuple[np.ndarray, Scores]:
        """Each language's share of dependents that directly follow their head, and the scores on them."""
        place = LENGTH_BINS.index("+1")
        return _breakdown(self.by_length(), place, slice(place, place + 1))


def _breakdown(outcomes: Scores, counted: int, scored: slice) -> tuple[np.ndarray, Scores]:
    arcs = next(iter(outcomes.values()))[:, :, 0]
    is_enough = arcs[:, scored].sum(1) >= LEAST_ARCS
    shares = np.where(is_enough, arcs[:, counted] / np.maximum(arcs.sum(1), 1), np.nan)
    return shares, {name: to_scores(counts[:, scored].sum(1)) for name, counts in outcomes.items()}


class Transfer:
    """`scores` and `distances` have shape (source, target); `abroad` is false where the two are the same."""

    def __init__(self, evidence: Evidence) -> None:
        self.targets, cells = evidence.transfer_languages, evidence.finished("transfer")
        runs = {t.code: [evidence.pooled[c.name] for c in cells if c.source == t.code] for t in self.targets}
        self.sources = [language for language in self.targets if runs[language.code]]
        self.seeds = [len(runs[source.code]) for source in self.sources]
        pairs = [(source, target) for source in self.sources for target in self.targets]
        shape = len(self.sources), len(self.targets)
        self.scores = np.reshape(
            [np.mean([r[t.code].scores[0, LAS] for r in runs[s.code]]) for s, t in pairs], shape
        )
        self.distances = np.reshape([distance(s.directions, t.directions) for s, t in pairs], shape)
        self.abroad = np.reshape([source is not target for source, target in pairs], shape).astype(bool)

    def means(self, role: str) -> tuple[np.ndarray, np.ndarray]:
        """Each language's mean distance to the others and mean score with them, as `source` or `target`."""
        distances, scores = (
            np.where(self.abroad, matrix, np.nan) for matrix in (self.distances, self.scores)
        )
        if role == "source":
            distances, scores = distances.T, scores.T
        return mean_of_known(distances), mean_of_known(scores)
