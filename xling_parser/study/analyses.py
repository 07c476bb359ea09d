"""The report's sections on word order: distance, types of arc, their lengths, and other sources."""

from collections.abc import Iterator, Sequence

import numpy as np

from xling_parser.scoring.bootstrap import Difference
from xling_parser.study import figures, published
from xling_parser.study.claims import las_gain, loss_abroad
from xling_parser.study.comparison import (
    LEAST_ARCS,
    LENGTH_BINS,
    PARTS,
    Comparison,
    Scores,
    Transfer,
    mean_of_known,
    order_free_gain,
    to_scores,
)
from xling_parser.study.evidence import Evidence
from xling_parser.study.figures import Figure
from xling_parser.study.statistics import correlation
from xling_parser.study.summaries import Item, by_distance, language_ticks, score_columns
from xling_parser.study.tables import Entry, Table
from xling_parser.word_order.distance import TYPES, first_shares, order_vector

_SCORE = "(UAS + LAS) / 2"
_GAIN = "Order-free minus order-sensitive"


def word_order(evidence: Evidence) -> Iterator[Item]:
    languages = evidence.languages
    if len(languages) < 2:
        return
    known = published.distances() if evidence.study.source == published.SOURCE else {}
    paper = np.array([known.get(language.code, np.nan) for language in languages])
    caption = "Word-order distance to the source, from dev and test files; the paper's is from train files."
    if pearson := correlation(evidence.distances, paper):
        caption += f" They correlate at {pearson.mean:.3f} over {np.isfinite(paper).sum()} languages."
    rows: list[list[Entry]] = [
        [one.label, ours, theirs, one.words, ", ".join(one.treebanks), one.remark]
        for one, ours, theirs in zip(languages, evidence.distances, paper, strict=True)
    ]
    header = ["Code", "Distance", "Paper's", "Scored words", "Treebanks", "Remark"]
    yield Table("distances", caption, header, rows, is_folded=True)
    vectors = np.array([order_vector(language.directions) for language in languages])
    shares = np.array([first_shares(language.directions) for language in languages])
    names = [language.name + "*" * bool(language.remark) for language in languages]
    families = [published.family(language.code) for language in languages]
    caption = "Languages clustered by word order alone, with single linkage."
    yield Figure("dendrogram", caption, figures.dendrogram(vectors, names, families))
    drawing = figures.direction_map(shares, vectors, [language.label for language in languages], TYPES)
    yield Figure("directions", "The direction of the paper's 52 types: dependent, head and label.", drawing)


def differences(principal: Comparison) -> Iterator[Item]:
    if not principal.names:
        return
    evidence, labels, (first, *others) = principal.evidence, principal.labels, principal.names
    codes = [language.label for language in evidence.languages]
    margins = {labels[name]: _intervals(las_gain(principal.replicates, first, name)) for name in others}
    gains = {part: _intervals(gain) for part, gain in _gains(principal, principal.replicates).items()}
    series = {f"{labels[first]} - {label}, LAS": values for label, values in margins.items()}
    series |= {f"{part} gain": values for part, values in gains.items()}
    if margins:
        caption = f"How far {labels[first]} leads each model, with 95% intervals."
        drawing = by_distance(evidence, f"Lead of {labels[first]} in LAS", margins, zero=True)
        yield Figure("differences", caption, drawing)
        header = [column for name in series for column in (name, "Low", "High")]
        rows: list[list[Entry]] = [
            [code, distance, *row]
            for code, distance, row in zip(
                codes, evidence.distances, np.hstack(list(series.values())), strict=True
            )
        ]
        caption = "Differences by language, with 95% intervals over sentences."
        yield Table("differences", caption, ["Code", "Distance", *header], rows, is_folded=True)
    if gains:
        panels = {part: (evidence.distances, values[:, 0], codes) for part, values in gains.items()}
        caption = f"The better order-free model minus the better order-sensitive one, in {_SCORE}."
        yield Figure("gains", caption, figures.scatters("Distance to the source", _GAIN, panels))
    observed = {name: values[:, 0] for name, values in series.items()}
    observed |= {
        f"{labels[name]}: source - target": loss_abroad(principal.scores, name) for name in principal.names
    }
    rows = [
        [name, *pearson[:3], *spearman[:3]]
        for name, values in observed.items()
        if (pearson := correlation(evidence.distances, values))
        and (spearman := correlation(evidence.distances, values, of_ranks=True))
    ]
    if rows:
        header = ["Difference", "Pearson", "Low", "High", "Spearman", "Low", "High"]
        yield Table(
            "correlations", "Correlations with distance, with 95% intervals over languages.", header, rows
        )


def _intervals(replicates: np.ndarray) -> np.ndarray:
    """(1 + sample, language) to each language's value, low end and high end."""
    return np.array([Difference.of(column)[:3] for column in replicates.T])


def _gains(comparison: Comparison, scores: Scores) -> dict[str, np.ndarray]:
    return {part.title(): order_free_gain(scores, part) for part in PARTS if comparison.has_four_models}


def _against_share(
    name: str, arcs: str, x_label: str, principal: Comparison, shares: np.ndarray, scores: Scores
) -> Figure:
    order = np.argsort(shares, kind="stable")[: np.isfinite(shares).sum()]
    panels = {_SCORE: {principal.labels[model]: own.mean(-1)[order] for model, own in scores.items()}}
    gains = {}
    for part, gain in _gains(principal, scores).items():
        pearson = correlation(shares, gain)
        gains[f"{part} (r = {pearson.mean:.2f} with the share)" if pearson else part] = gain[order]
    if gains:
        panels[_GAIN] = gains
    ticks = language_ticks((principal.languages[place].label for place in order), shares[order])
    caption = f"Scores on {arcs}, in the languages with {LEAST_ARCS} or more of them."
    return Figure(
        name,
        caption,
        figures.dots(
            ticks,
            f"Language, and its share of {x_label}",
            panels,
            principal.evidence.study.labels,
            zero=bool(gains),
        ),
    )


def types(principal: Comparison, arc_types: Sequence[str]) -> Iterator[Item]:
    for arc_type in arc_types if principal.names else []:
        shares, scores = principal.type_breakdown(arc_type)
        if np.isnan(shares).all():
            yield f"No language has {LEAST_ARCS} scored arcs of the type {arc_type}."
            continue
        name, x_label = f"type-{arc_type}", f"{arc_type} dependents before their head"
        yield _against_share(name, f"{arc_type} arcs", x_label, principal, shares, scores)
        rows = _outcome_rows(principal, principal.by_type(arc_type), ("before", "after"))
        header = ["Code", "Side of head", "Arcs", "Share", *score_columns(principal)]
        yield Table(name, f"{arc_type} by language and direction.", header, rows, is_folded=True)


def _outcome_rows(principal: Comparison, outcomes: Scores, kinds: Sequence[str]) -> list[list[Entry]]:
    # Shape: (language, kind)
    arcs = outcomes[principal.names[0]][..., 0]
    scores = np.concatenate([to_scores(own) for own in outcomes.values()], axis=2)
    return [
        [principal.languages[row].label, kinds[kind], int(count), count / arcs[row].sum(), *scores[row, kind]]
        for (row, kind), count in np.ndenumerate(arcs)
        if count
    ]


def lengths(principal: Comparison) -> Iterator[Item]:
    if not principal.names:
        return
    outcomes = principal.by_length()
    series = {
        principal.labels[name]: mean_of_known(to_scores(own).mean(-1)) for name, own in outcomes.items()
    }
    drawing = figures.dots(
        LENGTH_BINS,
        "Position of the dependent minus that of its head",
        {_SCORE: series},
        principal.evidence.study.labels,
    )
    yield Figure(
        "lengths", "Scores by the length and direction of the gold arc: means over languages.", drawing
    )
    header = ["Code", "Length", "Arcs", "Share", *score_columns(principal)]
    rows = _outcome_rows(principal, outcomes, LENGTH_BINS)
    yield Table("lengths", "The same by language.", header, rows, is_folded=True)
    shares, scores = principal.adjacent_breakdown()
    if np.isfinite(shares).any():
        yield _against_share("adjacent", "arcs of length +1", "arcs of length +1", principal, shares, scores)


def transfer(evidence: Evidence) -> Iterator[Item]:
    matrix, model = Transfer(evidence), evidence.study.transfer_model
    if model is None or len(matrix.sources) < 2:
        return
    sources, targets = ([language.label for language in side] for side in (matrix.sources, matrix.targets))
    caption = f"LAS of {model.label}, from {len(sources)} sources."
    yield Figure("transfer", caption, figures.transfer_map(matrix.scores, matrix.distances, sources, targets))
    as_source, as_target = matrix.means("source"), matrix.means("target")
    panels = {"As a source": (*as_source, sources), "As a target": (*as_target, targets)}
    drawing = figures.scatters("Mean distance to the others", "Mean LAS with the others", panels)
    yield Figure("transfer-means", "Each language's mean over the other languages.", drawing)
    rows: list[list[Entry]] = [
        [source, seeds, *row, mean]
        for source, seeds, row, mean in zip(sources, matrix.seeds, matrix.scores, as_source[1], strict=True)
    ]
    rows.append(["As a target", None, *as_target[1], None])
    caption += " Means leave out a language's score on itself."
    yield Table("transfer", caption, ["Source", "Seeds", *targets, "As a source"], rows)
