"""The report, on results made by damaging gold trees at known rates."""

import csv
import json
import lzma
import re
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from xling_parser.scoring.attachment import Tally
from xling_parser.scoring.bootstrap import Difference
from xling_parser.study import claims, published, summaries
from xling_parser.study.comparison import LAS, Comparison
from xling_parser.study.corpora import find_treebanks
from xling_parser.study.evidence import Evidence
from xling_parser.study.figures import Figure
from xling_parser.study.plan import Kind, load_study
from xling_parser.study.results import Result, Training, count_outcomes, load_result, save_result
from xling_parser.study.statistics import correlation
from xling_parser.study.tables import Table
from xling_parser.treebank.conllu import read_conllu


def damaged(block, rate, random):
    heads = np.where(random.random(block.word_count) < rate, -1, block.heads)
    return SimpleNamespace(heads=heads, deprels=block.deprels)


def finish(workshop, rates, data="same"):
    """Give each named cell a result in which that share of the heads is wrong."""
    study = load_study(workshop.path)
    treebanks = find_treebanks(study.treebanks, workshop.folder)
    for cell in study.select(list(rates)):
        random, counts = np.random.default_rng(zlib.crc32(cell.name.encode())), {}
        for treebank in treebanks:
            if cell.kind != Kind.TAG_ONLY or treebank.language in study.tag_only_languages:
                blocks = read_conllu(treebank.splits["test"].path)
                pairs = ((block, damaged(block, rates[cell.name], random)) for block in blocks)
                counts[treebank.name] = count_outcomes(treebank, pairs)
        training = Training(config=cell.model.fingerprint, data=data)
        save_result(workshop.results, cell, Result(training, counts))
    return Evidence(study, workshop.results)


def las(comparison, name, code):
    return comparison.scores[name][[language.code for language in comparison.languages].index(code), LAS]


@pytest.fixture
def workshop(make_workshop):
    workshop = make_workshop(copies=8)
    workshop.write([workshop.model(name) for name in published.FOUR_MODELS], seeds=[1, 2], tag_only=["ja"])
    return workshop


def test_counts_agree_with_the_scorer_and_hold_no_text(workshop):
    [treebank] = [
        t for t in find_treebanks(load_study(workshop.path).treebanks, workshop.folder) if t.language == "fr"
    ]
    [block] = read_conllu(treebank.splits["test"].path)
    parsed, tally = damaged(block, 0.3, np.random.default_rng(0)), Tally()
    tally.add(block, parsed.heads, parsed.deprels)
    counts, totals = count_outcomes(treebank, [(block, parsed)]), tally.totals[0].tolist()
    assert np.sum(counts.sentences, axis=1).tolist() == totals
    assert np.sum(counts.lengths, axis=0).tolist() == totals
    assert np.sum(list(counts.types.values()), axis=(0, 1)).tolist() == totals
    assert counts.types["DET-NOUN-det"][1] == [0, 0, 0]
    assert max((word.form for word in block.sentence(0).words), key=len) not in str(counts)


def test_lengths_fall_into_the_papers_bins(workshop):
    comparison = Comparison.of_rows(finish(workshop, {"rnn_graph.1": 0}), ["rnn_graph"])
    [block] = read_conllu(workshop.folder / "ud/UD_English-Toy/en_toy-ud-test.conllu.xz")
    words = [word for sentence in block for word in sentence.words if word.upos not in ("PUNCT", "SYM")]
    lengths = [max(-3, min(3, word.id - word.head)) for word in words if word.head]
    assert comparison.by_length()["rnn_graph"][0, :, 0].tolist() == list(
        map(lengths.count, (-3, -2, -1, 1, 2, 3))
    )


def test_verdicts_on_a_partly_finished_grid(workshop):
    evidence = finish(workshop, {"selfatt_graph.1": 0.2, "rnn_graph.1": 0.4, "selfatt_stack.1": 0.05})
    findings = {finding.claim: finding for finding in claims.paper_findings(evidence)}
    assert findings["SelfAtt-Graph beats RNN-Graph"].verdict == "holds, on one seed"
    assert findings["SelfAtt-Graph beats RNN-Graph"].difference.mean == pytest.approx(20, abs=3)
    assert findings["SelfAtt-Graph beats RNN-Graph"].paper == pytest.approx(53.82 - 52.63, abs=0.01)
    assert findings["SelfAtt-Graph beats SelfAtt-Stack"].verdict == "reversed, on one seed"
    assert findings["SelfAtt-Graph beats RNN-Stack"].verdict == "not run"
    assert findings["An order-free encoder gains more with distance"].verdict == "not run"


@pytest.mark.parametrize(
    ("low", "by_seed", "verdict"),
    [(1, (1, 3), "holds"), (1, (-1, 5), "holds, but not for every seed"), (-1, (1, 3), "undecided")],
)
def test_a_verdict_needs_the_interval_and_the_seeds(low, by_seed, verdict):
    assert claims.Finding("", "", 1, None, 2, Difference(2, low, 3, 0.01), by_seed).verdict == verdict


def test_tag_only_models_are_used_for_every_model_or_for_none(workshop):
    names = ["selfatt_graph", "rnn_graph"]
    pair = Comparison.of_rows(
        finish(workshop, {"selfatt_graph.1": 1, "rnn_graph.1": 1, "selfatt_graph.tags.1": 0}), names
    )
    assert las(pair, "selfatt_graph", "ja") == 0
    assert "lexicalised" in pair.conditions
    pair = Comparison.of_rows(finish(workshop, {"rnn_graph.tags.1": 0, "rnn_graph.2": 0.5}), names)
    assert [las(pair, name, code) for name in names for code in ("ja", "fr")] == [100, 0, 100, 0]
    assert "until their tag-only cells are run: rnn_graph.2" in pair.conditions


def test_a_treebank_that_one_cell_lacks_is_left_out_for_all(workshop):
    finish(workshop, {"selfatt_graph.1": 0.1})
    workshop.add("de", "German", "test", "fr")
    workshop.add("fi", "Finnish", "test", "fi", copies=2)
    evidence = finish(workshop, {"rnn_graph.1": 0.1})
    assert {language.code for language in evidence.languages} == {"en", "fr", "ja", "cy", "tr"}
    assert "UD_Finnish-Toy, UD_German-Toy" in " ".join(evidence.remarks)


def test_treebanks_are_pooled_and_gaps_are_marked(workshop):
    workshop.add("fr", "Cajun", "test", "fr")
    for code, name in (("ar", "Arabic"), ("en", "Scots")):
        workshop.add(code, name, "test", "cy", folder="spare")
    languages = {"en": ["English"], "fr": ["French", "Cajun", "Lost"], "ar": ["Gone"], "hi": ["Hindi"]}
    languages = {code: [f"UD_{name}-Toy" for name in names] for code, names in languages.items()}
    treebanks = {"folders": ["ud"], "substitutes": ["spare"], "languages": languages}
    workshop.write([workshop.model("rnn_graph")], treebanks=treebanks)
    evidence = finish(workshop, {"rnn_graph.1": 0})
    found = {language.code: (language.remark, len(language.treebanks)) for language in evidence.languages}
    assert found == {"en": ("", 1), "fr": ("incomplete", 2), "ar": ("substitute", 1)}
    assert "UD_Gone-Toy, UD_Hindi-Toy, UD_Lost-Toy" in evidence.remarks[0]
    assert not evidence.published_columns


def test_results_of_another_config_or_other_data_are_left_out(workshop):
    finish(workshop, {"selfatt_graph.1": 0, "rnn_graph.1": 0, "rnn_stack.1": 0})
    workshop.write(
        [workshop.model(name) for name in published.FOUR_MODELS[:3]]
        + [workshop.model("rnn_stack", overrides={"trainer": {"num_epochs": 1}})]
    )
    evidence = finish(workshop, {"selfatt_stack.1": 0}, data="other")
    assert list(evidence.results) == ["selfatt_graph.1", "rnn_graph.1"]
    assert [remark.partition(": ")[2] for remark in evidence.remarks] == ["rnn_stack.1.", "selfatt_stack.1."]


def test_the_page_is_whole_and_escaped(workshop, xling):
    models = [workshop.model(name) for name in published.FOUR_MODELS]
    models += [workshop.model("signed", "ablations/signed", label=r"<b>$\bad$ & co", baseline="rnn_graph")]
    workshop.write(models, seeds=[1, 2])
    finish(workshop, {f"{model['name']}.1": 0.2 for model in models} | {"signed.2": 0.4})
    report = workshop.folder / "report"
    assert xling(*workshop.call("report", "-o", report, "--type", "DET-NOUN-det"))[0] == 0
    page = (report / "index.html").read_text("utf-8")
    assert "6 of the 10 cells" in page
    assert "<b>" not in page
    assert page.index("main claim") < page.index("<nav>") < page.index("<img")
    assert re.findall('href="#(.*?)"', page) == re.findall('<h2 id="(.*?)"', page) != []
    assert page.count("src=") == page.count('src="data:') == len(list(report.glob("figures/*.pdf")))
    assert {"gains", "encoders", "type-DET-NOUN-det", "adjacent"} <= {
        path.stem for path in report.glob("*/*.svg")
    }
    *_, row = csv.DictReader((report / "tables/means.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    assert row["Seeds"] == "2"
    assert (float(row["LAS"]), float(row["LAS SD"])) == pytest.approx((70, 14), abs=2)


@pytest.mark.parametrize("content", [None, b"[]", b'{"format": "xling-study-result", "version": 99}'])
def test_no_readable_result_is_bad_input(workshop, xling, content):
    if content:
        workshop.results.mkdir()
        (workshop.results / "rnn_graph.1.json.xz").write_bytes(lzma.compress(content))
    status, _, messages = xling(*workshop.call("report"))
    assert status == 1
    assert str(workshop.results) in messages


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("sentences", [[1], [1], []], "differ in length"), ("lengths", [], "size"), ("language", 1, "language")],
)
def test_a_damaged_result_is_named(workshop, xling, field, value, message):
    finish(workshop, {"rnn_graph.1": 0})
    path = workshop.results / "rnn_graph.1.json.xz"
    document = json.loads(lzma.decompress(path.read_bytes()))
    document["treebanks"]["UD_French-Toy"][field] = value
    path.write_bytes(lzma.compress(json.dumps(document).encode()))
    status, _, messages = xling(*workshop.call("report"))
    assert status == 1
    assert str(path) in messages
    assert message in messages


def test_a_released_result_opens_whole(project, tmp_path):
    folder = project / "studies" / "paper-results"
    [cell] = load_study(project / "studies" / "paper.jsonnet").select(["rnn_graph.tags.1"])
    save_result(tmp_path, cell, load_result(folder, cell))
    stored, rewritten = (
        json.loads(lzma.decompress((place / f"{cell.name}.json.xz").read_bytes()))
        for place in (folder, tmp_path)
    )
    assert rewritten == stored


def test_verdicts_rest_on_the_row_that_stands_for_a_model(workshop):
    models = [workshop.model(name) for name in published.FOUR_MODELS]
    models += [workshop.model("signed", "ablations/signed")]
    workshop.write([*models, workshop.model("longer", "selfatt_graph", stands_for="selfatt_graph")])
    evidence = finish(
        workshop, {"selfatt_graph.1": 0.5, "longer.1": 0.1, "rnn_graph.1": 0.3, "signed.1": 0.3}
    )
    findings = claims.paper_findings(evidence)
    outcomes = {finding.claim: finding.outcome for finding in findings}
    assert outcomes["SelfAtt-Graph beats RNN-Graph"] == "holds"
    assert outcomes["Undirected relative positions beat SelfAtt-Relative+Dir"] == "reversed"
    *_, table = summaries.summary(evidence, findings)
    assert [row[2] for row in table.rows] == ["longer", "rnn_graph"]


def test_a_page_states_a_constant_column_once():
    table = Table("t", "Scores.", ["Model", "Seeds", "LAS"], [["a", 3, 1.0], ["b", 3, 2.0]])
    assert "In every row: Seeds 3." in table.to_html()
    assert table.to_html().count("<td") == 4
    assert table.to_tsv() == "Model\tSeeds\tLAS\na\t3\t1.00\nb\t3\t2.00\n"


def test_tables_escape_their_text():
    table = Table("t", "two\nlines", ["a_b", "c"], [["50% & {x}\t\\", -0.001], ["<", float("nan")]])
    assert table.to_tsv() == "a_b\tc\n50% & {x} \\\t0.00\n<\t\n"
    assert r"50\% \& \{x\} \textbackslash{} & 0.00 \\" in table.to_latex()
    assert table.to_latex().startswith("% two lines\n")


def test_figures_are_reproducible_and_leave_settings_alone():
    from matplotlib import rcParams

    figure, before = Figure("f", "", lambda canvas: canvas.text(0, 0, "a")), rcParams["pdf.fonttype"]
    assert figure.render(["svg", "pdf"]) == figure.render(["svg", "pdf"])
    assert rcParams["pdf.fonttype"] == before


def test_correlations_agree_with_scipy():
    from scipy import stats

    x, y = np.random.default_rng(0).normal(size=(2, 20))
    assert correlation(np.append(x, np.nan), np.append(y, 1)).mean == pytest.approx(stats.pearsonr(x, y)[0])
    assert correlation(x, y, of_ranks=True).mean == pytest.approx(stats.spearmanr(x, y)[0])
    assert correlation(x, 0 * y) is None
    assert correlation(x[:3], y[:3]) is None
