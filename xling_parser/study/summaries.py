"""The report's sections on whole languages: verdicts, scores, encoders and cost."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from xling_parser.scoring.bootstrap import SAMPLES
from xling_parser.study import claims, published
from xling_parser.study.comparison import LAS, Comparison
from xling_parser.study.evidence import Evidence
from xling_parser.study.figures import Drawing, Figure, Series, dots
from xling_parser.study.tables import Entry, Table

# A string is a paragraph.
Item = str | Table | Figure
BY_DISTANCE = "Language, and its word-order distance to the source"
_FINDING_HEADER = ["Claim", "Verdict", "Statistic", "Here", "Low", "High", "p", "Paper"]
_FINDING_HEADER += ["Seeds", "Lowest seed", "Highest seed"]


def language_ticks(labels: Iterable[str], values: Iterable[float]) -> list[str]:
    """Each label over its value, which lies between 0 and 1."""
    figures = (f"{value:.2f}".removeprefix("0").replace("1.00", "1") for value in values)
    return [f"{label}\n{figure}" for label, figure in zip(labels, figures, strict=True)]


def by_distance(evidence: Evidence, y_label: str, series: Series, *, zero: bool = False) -> Drawing:
    ticks = language_ticks((language.label for language in evidence.languages), evidence.distances)
    return dots(ticks, BY_DISTANCE, {y_label: series}, evidence.study.labels, zero=zero)


def score_columns(comparison: Comparison) -> list[str]:
    return [f"{comparison.labels[name]} {measure}" for name in comparison.names for measure in ("UAS", "LAS")]


def coverage(evidence: Evidence) -> Iterator[Item]:
    cells = evidence.study.cells
    yield f"{len(evidence.results)} of the {len(cells)} cells are finished."
    if pending := [cell.name for cell in cells if cell.name not in evidence.results]:
        yield f"Not in this report: {', '.join(pending)}."
    yield from evidence.remarks
    if any(language.remark for language in evidence.languages):
        yield "A language marked * lacks some of its treebanks or has substitutes for them."


def summary(evidence: Evidence, findings: list[claims.Finding]) -> Iterator[Item]:
    """The paper's main claim, how the others fare, and the rows that they rest on."""
    main = findings[0]
    if main.difference:
        lead, low, high, _ = main.difference
        yield (
            f"The paper's main claim, that {main.claim}: {main.verdict}. The lead is {lead:.2f} LAS "
            f"[{low:.2f}, {high:.2f}] over {len(evidence.languages)} languages; "
            f"the paper has {main.paper:.2f}."
        )
    outcomes = Counter(finding.outcome for finding in findings)
    tally = "; ".join(f"{outcome}, {count}" for outcome, count in outcomes.most_common())
    yield f"Verdicts on its {len(findings)} claims: {tally}."
    for outcome in ("reversed", "undecided"):
        if named := [f"“{finding.claim}”" for finding in findings if finding.outcome == outcome]:
            yield f"{outcome.capitalize()}: {'; '.join(named)}."
    four = Comparison(evidence, evidence.study.paper_models)
    if four.names:
        yield _paper_models_table(four)


def _paper_models_table(four: Comparison) -> Table:
    evidence, columns = four.evidence, four.evidence.published_columns
    rows: list[list[Entry]] = [
        [
            published.LABELS[name],
            four.labels[name],
            four.models[name].name,
            len(four.runs[name]),
            *own.mean(axis=0),
            *_beside_published(evidence, name, own),
        ]
        for name, own in four.scores.items()
    ]
    header = ["The paper's model", "Row", "Name in the study", "Seeds", "UAS", "LAS"]
    caption = (
        f"The rows that the verdicts rest on, with their means over {len(evidence.languages)} languages."
    )
    if columns:
        caption += f" {len(columns)} languages have the paper's test files."
    header += _published_header(evidence)
    return _without_blank_columns("summary", f"{caption} {four.conditions}", header, rows)


def verdicts(evidence: Evidence, findings: list[claims.Finding]) -> Iterator[Item]:
    yield (
        "A claim holds if its 95% interval lies on the claimed side of zero, is reversed if it lies on the "
        f"other, and is otherwise undecided. Intervals come from {SAMPLES} paired resamples, and are not "
        "corrected for the number of claims. Means over all, near or far languages resample each language's "
        "sentences; the other statistics resample languages. Neither covers the luck of training, which the "
        f"columns on seeds show. Near is a distance up to {claims.NEAR:.2f}, the source included, and far is "
        f"{claims.FAR:.2f} or more. A gain is the better order-free model minus the better order-sensitive "
        "one, in (UAS + LAS) / 2."
    )
    caption = (
        "The paper's claims. Those on positions rest on the rows under Encoders, those on sources and "
        "targets on the transfer matrix, and the others on the rows in the summary. The column Paper is the "
        "same statistic on its published figures: from English to its 31 languages, with the encoders scored "
        "on train splits."
    )
    yield _without_blank_columns("claims", caption, _FINDING_HEADER, list(map(_finding_row, findings)))
    # Unlike the claims, these differ in where their tag-only languages come from.
    rows = [[*_finding_row(one), one.tag_only_origin] for one in claims.baseline_findings(evidence)]
    if rows:
        header = [*_FINDING_HEADER, _origin_column(evidence)]
        yield _without_blank_columns("baselines", "Further models, each minus its baseline.", header, rows)


def _finding_row(finding: claims.Finding) -> list[Entry]:
    mean, low, high, p = finding.difference or [None] * 4
    spread = [min(finding.by_seed), max(finding.by_seed)] if len(finding.by_seed) > 1 else [None] * 2
    interval: list[Entry] = [mean, low, high, p and f"{p:.3f}"]
    return [
        finding.claim,
        finding.verdict,
        finding.statistic,
        *interval,
        finding.paper,
        finding.seeds,
        *spread,
    ]


def _origin_column(evidence: Evidence) -> str:
    return f"{', '.join(evidence.study.tag_only_languages)} from"


def _without_blank_columns(name: str, caption: str, header: list[str], rows: list[list[Entry]]) -> Table:
    kept = [place for place in range(len(header)) if any(row[place] not in (None, "") for row in rows)]
    return Table(name, caption, [header[i] for i in kept], [[row[i] for i in kept] for row in rows])


def _by_language(name: str, caption: str, comparison: Comparison, *, is_folded: bool = False) -> Table:
    evidence, scores = comparison.evidence, np.hstack(list(comparison.scores.values()))
    rows: list[list[Entry]] = [
        [language.label, language.name, distance, *row]
        for language, distance, row in zip(evidence.languages, evidence.distances, scores, strict=True)
    ]
    rows.append(["Mean", f"all {len(scores)}", evidence.distances.mean(), *scores.mean(axis=0)])
    if columns := evidence.published_columns:
        which = f"{len(columns)} with the paper's test files"
        paper = [figure for model in comparison.names for figure in _published_mean(evidence, model)]
        rows.append(["Mean", which, None, *scores[columns].mean(axis=0)])
        if any(paper):
            rows.append(["Paper", which, None, *paper])
    header = ["Code", "Language", "Distance", *score_columns(comparison)]
    return Table(name, caption, header, rows, is_folded)


def _published_mean(evidence: Evidence, model: str) -> Sequence[float | None]:
    codes = [evidence.languages[column].code for column in evidence.published_columns]
    if model not in published.FOUR_MODELS or not codes:
        return None, None
    return list(np.mean([published.scores(model, code) for code in codes], axis=0))


def _published_header(evidence: Evidence) -> list[str]:
    count = len(evidence.published_columns)
    return [f"{whose}{measure} on {count}" for whose in ("", "Paper's ") for measure in ("UAS", "LAS")]


def _beside_published(evidence: Evidence, model: str, scores: np.ndarray) -> list[Entry]:
    """Our mean of `scores` (language, 2) on the paper's test files, and then the paper's for `model`."""
    columns = evidence.published_columns
    ours = list(scores[columns].mean(axis=0)) if columns else [None] * 2
    return [*ours, *_published_mean(evidence, model)]


def _las_figure(name: str, comparison: Comparison) -> Figure:
    series = {comparison.labels[model]: scores[:, LAS] for model, scores in comparison.scores.items()}
    return Figure(name, "LAS by language.", by_distance(comparison.evidence, "LAS", series))


def scores(principal: Comparison) -> Iterator[Item]:
    if principal.names:
        yield _las_figure("scores", principal)
        yield _by_language("scores", f"Test scores without PUNCT and SYM. {principal.conditions}", principal)


def every_model(evidence: Evidence) -> Iterator[Item]:
    study, columns = evidence.study, evidence.published_columns
    plain = [
        place
        for place, language in enumerate(evidence.languages)
        if language.code not in study.tag_only_languages
    ]
    rows: list[list[Entry]] = []
    for model in study.models:
        alone = Comparison.of_rows(evidence, [model.name])
        if not alone.names:
            continue
        by_seed = np.array([replicates[0] for replicates in alone.by_seed[model.name].values()])
        means, own = by_seed.mean(axis=1), alone.scores[model.name]
        spread = means.std(axis=0, ddof=1) if len(means) > 1 else [None] * 2
        row: list[Entry] = [model.label, len(means), *own.mean(axis=0), *spread, own[0, LAS]]
        row += [own[plain, LAS].mean() if alone.tag_only_languages and plain else None, alone.tag_only_origin]
        rows.append([*row, *_beside_published(evidence, model.stands_for or model.name, own)])
    if not rows:
        return
    header = ["Model", "Seeds", "UAS", "LAS", "UAS SD", "LAS SD", f"LAS on {study.source}"]
    header += [f"LAS without {', '.join(study.tag_only_languages)}", _origin_column(evidence)]
    header += _published_header(evidence)
    caption = f"Means over {len(evidence.languages)} languages, the source included; SD is over seeds."
    if columns:
        caption += f" {len(columns)} languages have the paper's test files."
    if study.tag_only_models:
        caption += " Rows whose tag-only languages come from unlike models compare only without them."
    yield _without_blank_columns("means", caption, header, rows)
    everything = Comparison.of_rows(evidence, [model.name for model in study.models])
    yield _by_language(
        "all-scores", f"Every model by language. {everything.conditions}", everything, is_folded=True
    )


def encoders(evidence: Evidence) -> Iterator[Item]:
    comparison = Comparison.of_rows(evidence, published.ENCODERS)
    if not set(comparison.names) - set(published.FOUR_MODELS):
        return
    paper = published.table("encoders")
    rows: list[list[Entry]] = [
        [
            comparison.labels[name],
            len(comparison.runs[name]),
            *own.mean(axis=0),
            float(paper[name]["avg_uas"]),
            float(paper[name]["avg_las"]),
        ]
        for name, own in comparison.scores.items()
    ]
    caption = (
        f"The encoders under the graph decoder: means over {len(evidence.languages)} languages. "
        f"The paper's are over its 31, from English, on train splits. {comparison.conditions}"
    )
    yield Table("encoders", caption, ["Model", "Seeds", "UAS", "LAS", "Paper's UAS", "Paper's LAS"], rows)
    yield _las_figure("encoders", comparison)


def cost(evidence: Evidence) -> Iterator[Item]:
    runs = {name: result.training for name, result in evidence.results.items()}
    rows: list[list[Entry]] = [
        [name, run.wall_seconds / 60, run.cpu_seconds / 60, run.threads, run.device, run.attempts]
        for name, run in runs.items()
    ]
    caption = "Training time, with validation. An attempt that was killed outright adds no time."
    header = ["Cell", "Wall minutes", "CPU minutes", "Threads", "Device", "Attempts"]
    yield Table("cost", caption, header, rows, is_folded=True)
