import json

import pytest

from xling_parser.treebank.errors import InputError


def test_evaluate_shows_each_language_and_agrees_with_score(
    train, allennlp, predict, xling, examples, tmp_path, capfdbinary
):
    archive, paths = (
        train("selfatt_graph"),
        [examples / f"{language}.conllu" for language in ("fr", "fi", "ja")],
    )
    capfdbinary.readouterr()
    allennlp("evaluate", archive, ",".join(map(str, paths)))
    shown = capfdbinary.readouterr().out.decode()
    for path in paths:
        predict(archive, path, "--batch-size", 64)
        figures = json.loads(xling("score", path, tmp_path / "predicted.conllu", "--json")[1])
        names = "paper_uas", "paper_las", "ud_uas", "ud_las"
        assert "  ".join([str(path), *(f"{name} {figures[name]:.2f}" for name in names)]) in shown


@pytest.mark.parametrize(("name", "message"), [("cycle", "cycle"), ("clean", "HEAD is blank")])
def test_evaluate_needs_gold_trees(train, allennlp, inputs, name, message):
    with pytest.raises(InputError, match=message):
        allennlp("evaluate", train("fast_en"), inputs / f"{name}.conllu")


def test_a_failed_predict_leaves_the_old_output(train, predict, inputs, tmp_path):
    archive = train("fast_en")
    old = predict(archive, inputs / "clean.conllu")
    with pytest.raises(InputError):
        predict(archive, inputs / "short_row.conllu")
    assert (tmp_path / "predicted.conllu").read_text("utf-8") == old
    assert predict(archive, tmp_path / "predicted.conllu") == old


def test_predict_reads_json_lines(train, allennlp, tmp_path, assert_trees):
    (tmp_path / "in.json").write_text('{"words": ["Dogs", "bark"], "upos": ["NOUN", "VERB"]}\n')
    allennlp("predict", train("fast_en"), tmp_path / "in.json", "--silent", "--output-file", tmp_path / "out")
    assert assert_trees((tmp_path / "out").read_text()) == 1


def test_export_spares_other_files_and_refuses_other_input(train, xling, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert xling("export", train("fast_en"), "-o", tmp_path)[0] == 2
    status, _, message = xling("export", tmp_path / "notes.txt", "-o", tmp_path / "model")
    assert status == 1 and "not an archive" in message
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_stack_model_refuses_options_that_need_arc_scores(train, xling, inputs, tmp_path):
    xling("export", train("rnn_stack"), "-o", tmp_path, "--half")
    assert xling("parse", "--model", tmp_path, inputs / "clean.conllu")[0] == 0
    status, _, message = xling("parse", "--model", tmp_path, "--confidence", inputs / "clean.conllu")
    assert status == 2 and "graph model" in message


@pytest.fixture(params=["allennlp predict", "xling parse", "API"])
def parse(request, train, predict, xling, inputs):
    """Parses an awkward file, by name, through one of the three interfaces."""
    import xling_parser

    def run(name):
        path = inputs / f"{name}.conllu"
        if request.param == "allennlp predict":
            return predict(train("fast_en"), path)
        if request.param == "API":
            return "".join(map(str, xling_parser.load("fast").parse_file(path)))
        status, output, message = xling("parse", "--model", "fast", path)
        if status:
            assert (status, output) == (1, "")
            raise InputError("", None, message)
        return output

    return run


def test_awkward_files_are_parsed(parse, inputs, assert_trees, without_trees):
    clean = parse("clean")
    for name in (
        "gold",
        "windows",
        "no_final_newline",
        "extra_blank_lines",
        "no_blank_between",
        "spreadsheet",
    ):
        assert parse(name) == clean, name
    assert parse("lower_case_tags").lower() == clean.lower()
    counts = {"clean": 2, "ud1_tag": 1, "empty_node": 1, "odd_words": 2, "partial_tree": 1, "cycle": 2}
    for name, count in (counts | {"head_out_of_range": 1, "empty": 0}).items():
        parsed = parse(name)
        assert assert_trees(parsed) == count
        assert without_trees(parsed) == without_trees((inputs / f"{name}.conllu").read_bytes().decode())


def test_faulty_files_are_refused(parse):
    messages = {
        "spaces_for_tabs": "line 15: no tabs",
        "short_row": "line 16: expected 10 columns",
        "skipped_id": "line 2: the ID is 3",
        "penn_tags": "line 1: 'NNS'.*needs UPOS",
        "untagged": "line 1: .*`accurate`",
        "latin1": "line 3: this is not UTF-8",
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=f"{name}.conllu, {message}"):
            parse(name)
