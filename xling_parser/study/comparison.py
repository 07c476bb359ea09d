"""Models side by side under the same conditions, and the differences that the paper takes between them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from xling_parser.study import published
from xling_parser.study.evidence import Evidence, Pooled
from xling_parser.study.plan import Kind, Model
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
    Those of `models` that have a finished seed, each averaged over its seeds, under the names given here.

    The tag-only languages are scored with tag-only models once each model has one, and till then with none.
    """

    def __init__(self, evidence: Evidence, models: Mapping[str, Model]) -> None:
        self.evidence, self.languages, study = evidence, evidence.languages, evidence.study
        self.models = models
        self.labels = {name: model.label for name, model in models.items()}
        main = {name: evidence.runs(model, Kind.MAIN) for name, model in models.items()}
        self.names = [name for name in models if main[name] and self.languages]
        self.runs = {name: main[name] for name in self.names}
        self.tag_only_languages = [one.code for one in self.languages if one.code in study.tag_only_languages]
        tag_only = {
            name: evidence.runs(models[name], Kind.TAG_ONLY)
            for name in self.names
            if models[name].name in study.tag_only_models and self.tag_only_languages
        }
        self._needs_tag_only_models = bool(tag_only)
        self._has_tag_only_models = all(main[name].keys() & runs.keys() for name, runs in tag_only.items())
        self._waiting_cells = []
        if self._has_tag_only_models:
            for name, runs in tag_only.items():
                self._waiting_cells += [
                    f"{models[name].name}.{seed}" for seed in main[name] if seed not in runs
                ]
                self.runs[name] = {seed: run | runs[seed] for seed, run in main[name].items() if seed in runs}

    @classmethod
    def of_rows(cls, evidence: Evidence, names: Sequence[str]) -> "Comparison":
        """The study's models that have these names."""
        models = {model.name: model for model in evidence.study.models}
        return cls(evidence, {name: models[name] for name in names if name in models})

    def has(self, *names: str) -> bool:
        return set(names) <= set(self.names)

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
        return self.has(*published.FOUR_MODELS)

    @property
    def tag_only_origin(self) -> str:
        """Which models the tag-only languages are scored with."""
        if not self._needs_tag_only_models:
            return "the model itself" if self.tag_only_languages else ""
        if self._has_tag_only_models:
            return "tag-only models"
        return "lexicalised models, until tag-only ones are run"

    @property
    def conditions(self) -> str:
        """What a reader must know besides the number of seeds. It may be empty."""
        sentences = []
        if self._needs_tag_only_models:
            codes = " and ".join(self.tag_only_languages)
            sentences.append(f"The scores on {codes} come from {self.tag_only_origin}.")
        if self._waiting_cells:
            sentences.append(
                f"Left out until their tag-only cells are run: {', '.join(self._waiting_cells)}."
            )
        if absent := [label for name, label in self.labels.items() if name not in self.names]:
            sentences.append(f"Not run: {'; '.join(absent)}.")
        return " ".join(sentences)

    def by_type(self, arc_type: str) -> dict[str, np.ndarray]:
        """Shape of each: (language, side, outcome), with dependents before their head first."""
        return self._outcomes(lambda counts: counts.types.get(arc_type, [[0] * 3] * 2))

    def by_length(self) -> dict[str, np.ndarray]:
        """Shape of each: (language, bin, outcome), by `LENGTH_BINS`. Roots have no length."""
        starts = [0, *range(LONGEST_ARC - 2, LONGEST_ARC + 4)]
        return self._outcomes(lambda counts: np.delete(np.add.reduceat(counts.lengths, starts), 3, axis=0))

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
        self.targets, cells = evidence.transfer_languages, evidence.finished(Kind.TRANSFER)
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
