"""The paper's claims, each as a statistic whose sign decides it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xling_parser.scoring.bootstrap import Difference
from xling_parser.study import published
from xling_parser.study.comparison import (
    LAS,
    LENGTH_BINS,
    PARTS,
    UAS,
    Comparison,
    Scores,
    Transfer,
    order_free_gain,
    to_scores,
)
from xling_parser.study.evidence import Evidence
from xling_parser.study.statistics import correlation, mean_across_languages

NEAR, FAR = 0.10, 0.20
# The types on which the paper finds that order-free models win where the source's order is reversed.
REVERSIBLE_TYPES = ("ADP-NOUN-case", "ADJ-NOUN-amod", "AUX-VERB-aux")
OBJECTS = "NOUN-VERB-obj"
# From scores to a value for each language, over any leading axes.
Gain = Callable[[Scores], np.ndarray]
_RANGES = {"all": (0, 1), "near": (0, NEAR), "far": (FAR, 1)}


class Finding(NamedTuple):
    """`sign` is the one claimed, or 0 for a plain comparison. `by_seed` is the value on each seed alone."""

    claim: str
    statistic: str
    sign: int
    paper: float | None
    seeds: int
    difference: Difference | None = None
    by_seed: tuple[float, ...] = ()
    tag_only_origin: str = ""

    @property
    def outcome(self) -> str:
        """What the interval says."""
        if self.difference is None:
            return "too little data" if self.seeds else "not run"
        if not self._found_sign:
            return "undecided"
        if not self.sign:
            return "better" if self._found_sign > 0 else "worse"
        return "holds" if self._found_sign == self.sign else "reversed"

    @property
    def verdict(self) -> str:
        """The outcome, with any doubt that the seeds leave."""
        if self._found_sign and self.seeds == 1:
            return f"{self.outcome}, on one seed"
        if self._found_sign and any(value * self._found_sign <= 0 for value in self.by_seed):
            return f"{self.outcome}, but not for every seed"
        return self.outcome

    @property
    def _found_sign(self) -> int:
        if self.difference is None:
            return 0
        return int(self.difference.low > 0) - int(self.difference.high < 0)


def las_gain(scores: Scores, better: str, worse: str) -> np.ndarray:
    return np.asarray(scores[better][..., LAS] - scores[worse][..., LAS])


def loss_abroad(scores: Scores, name: str) -> np.ndarray:
    """The score on the source, which comes first, minus that on each language, in (UAS + LAS) / 2."""
    return np.asarray(scores[name].mean(-1)[..., :1] - scores[name].mean(-1))


def paper_findings(evidence: Evidence) -> list[Finding]:
    """Claims on encoders rest on the rows of those names, which are trained alike, and on no stand-in."""
    four = Comparison(evidence, evidence.study.paper_models)
    encoders = Comparison.of_rows(evidence, published.ENCODERS)
    return [*_on_models(four), *_on_encoders(encoders), *_on_arcs(four), *_on_transfer(Transfer(evidence))]


def baseline_findings(evidence: Evidence) -> Iterator[Finding]:
    """Each model that names a baseline, against it."""
    for model in evidence.study.models:
        if model.baseline:
            pair = Comparison.of_rows(evidence, [model.name, model.baseline])
            claim = f"{model.label} against {pair.labels[model.baseline]}"
            for where in _RANGES:
                yield _beats(pair, claim, model.name, model.baseline, where, 0, None)


def _on_models(four: Comparison) -> Iterator[Finding]:
    names, distances = published.FOUR_MODELS, np.array(list(published.distances().values()))
    paper = {
        name: np.array([published.scores(name, code) for code in published.distances()]) for name in names
    }
    best, *others = names
    for other in others:
        claim = f"{published.LABELS[best]} beats {published.LABELS[other]}"
        yield _beats(four, claim, best, other, "all", 1, float(las_gain(paper, best, other).mean()))
    for part in PARTS:
        gain, absent = partial(order_free_gain, part=part), not four.has_four_models
        for where, sign, outcome in (("near", -1, "loses near"), ("far", 1, "wins far from")):
            claim = f"An order-free {part} {outcome} the source"
            figure = float(gain(paper)[_within(distances, where)].mean())
            finding = Finding(claim, f"gain, {where} languages", sign, figure, 0)
            yield finding if absent else _mean_gain(finding, four, names, gain, where)
        claim = f"An order-free {part} gains more with distance"
        yield _with_distance(four, claim, names, gain, np.corrcoef(distances, gain(paper))[0, 1])
    for name in names:
        loss, claim = partial(loss_abroad, name=name), f"{published.LABELS[name]} loses more with distance"
        yield _with_distance(four, claim, (name,), loss, np.corrcoef(distances, loss(paper))[0, 1])


def _on_encoders(encoders: Comparison) -> Iterator[Finding]:
    best, *others = published.ENCODERS
    paper = {name: float(row["avg_las"]) for name, row in published.table("encoders").items()}
    for other in others:
        # The lead over RNN-Graph is the first claim of all.
        if other not in published.FOUR_MODELS:
            claim = f"Undirected relative positions beat {published.LABELS[other]}"
            yield _beats(encoders, claim, best, other, "all", 1, paper[best] - paper[other])
    yield _beats(
        encoders, "Direction in the positions helps near the source", "signed", best, "near", 1, None
    )
    yield _beats(encoders, "Direction in the positions hurts far from it", "signed", best, "far", -1, None)


def _on_arcs(four: Comparison) -> Iterator[Finding]:
    def finding(
        claim: str, statistic: str, needs_all: bool, test: Callable[[], Difference | None]
    ) -> Finding:
        if not (four.has_four_models if needs_all else four.has(best)):
            return Finding(claim, statistic, 1, None, 0)
        seeds = four.seed_count if needs_all else len(four.runs[best])
        return Finding(claim, statistic, 1, None, seeds, test())

    def gain_with_reversal(arc_type: str, part: str) -> Difference | None:
        shares, scores = four.type_breakdown(arc_type)
        return correlation(np.abs(shares - shares[0]), order_free_gain(scores, part))

    def gain_with_adjacency(part: str) -> Difference | None:
        shares, scores = four.adjacent_breakdown()
        return correlation(shares, order_free_gain(scores, part))

    def lost_labels() -> Difference | None:
        outcomes = four.by_type(OBJECTS)[best]
        scores, usual = to_scores(outcomes), outcomes[0, :, 0].argmax()
        gaps = scores[..., UAS] - scores[..., LAS]
        return mean_across_languages(gaps[:, 1 - usual] - gaps[:, usual])

    def adjacent_gap() -> Difference | None:
        scores = to_scores(four.by_length()[best]).mean(-1)
        return mean_across_languages(scores[:, LENGTH_BINS.index("-1")] - scores[:, LENGTH_BINS.index("+1")])

    best = published.FOUR_MODELS[0]
    for part in PARTS:
        for arc_type in REVERSIBLE_TYPES:
            claim = f"An order-free {part} gains on {arc_type} as its order departs from the source's"
            yield finding(claim, "correlation", True, partial(gain_with_reversal, arc_type, part))
        claim = f"An order-free {part} gains on arcs of length +1 where they are common"
        yield finding(claim, "correlation", True, partial(gain_with_adjacency, part))
    claim = "SelfAtt-Graph keeps heads better than labels on objects on the unfamiliar side"
    yield finding(claim, "UAS - LAS, beyond the usual side's", False, lost_labels)
    yield finding("SelfAtt-Graph does better at length -1 than +1", "(UAS + LAS) / 2", False, adjacent_gap)


def _on_transfer(transfer: Transfer) -> Iterator[Finding]:
    for role, figure in published.TRANSFER_CORRELATIONS.items():
        claim = f"A language far from the others is a worse {role}"
        difference = correlation(*transfer.means(role)) if len(transfer.sources) > 1 else None
        yield Finding(claim, "correlation", -1, figure, min(transfer.seeds, default=0), difference)


def _within(distances: np.ndarray, where: str) -> np.ndarray:
    """Distances are rounded as the paper prints them."""
    low, high = _RANGES[where]
    return np.asarray((low <= distances.round(2)) & (distances.round(2) <= high))


def _beats(
    comparison: Comparison, claim: str, better: str, worse: str, where: str, sign: int, paper: float | None
) -> Finding:
    finding = Finding(claim, f"LAS, {where} languages", sign, paper, 0)
    if not comparison.has(better, worse):
        return finding
    return _mean_gain(
        finding, comparison, (better, worse), partial(las_gain, better=better, worse=worse), where
    )


def _mean_gain(
    finding: Finding, comparison: Comparison, names: tuple[str, ...], gain: Gain, where: str
) -> Finding:
    runs, chosen = comparison.by_seed, _within(comparison.evidence.distances, where)
    finding = finding._replace(seeds=min(len(runs[name]) for name in names))
    if not chosen.any():
        return finding
    seeds = [seed for seed in runs[names[0]] if all(seed in runs[name] for name in names)]
    return finding._replace(
        difference=Difference.of(gain(comparison.replicates)[:, chosen].mean(axis=1)),
        by_seed=tuple(float(gain({n: runs[n][seed][0] for n in names})[chosen].mean()) for seed in seeds),
        tag_only_origin=comparison.tag_only_origin,
    )


def _with_distance(four: Comparison, claim: str, names: tuple[str, ...], gain: Gain, paper: float) -> Finding:
    if not four.has(*names):
        return Finding(claim, "correlation", 1, paper, 0)
    seeds = min(len(four.runs[name]) for name in names)
    difference = correlation(four.evidence.distances, gain(four.scores))
    return Finding(claim, "correlation", 1, paper, seeds, difference)
