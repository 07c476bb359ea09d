import json
import re
import subprocess
import sys
import textwrap

import pytest
from allennlp.modules.seq2seq_encoders import PassThroughEncoder, Seq2SeqEncoder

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


def predict_json(allennlp, archive, folder, text):
    (folder / "in.json").write_text(text, "utf-8")
    allennlp("predict", archive, folder / "in.json", "--silent", "--output-file", folder / "out")
    return (folder / "out").read_text("utf-8")


def test_json_sentences_keep_their_ids_or_get_their_numbers(train, allennlp, tmp_path):
    line = '{"words": ["Ça"], "upos": ["PRON"]%s}\r\n'
    text = "\ufeff" + line % "" + "\n" + line % ', "id": "mine\\n7"' + line % ""
    parsed = predict_json(allennlp, train("fast_en"), tmp_path, text)
    assert re.findall("# sent_id = (.*)", parsed) == ["1", "mine 7", "3"] and "Ça" in parsed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"words": "Hi"}', "`words` must be a list"),
        ('{"tokens": ["Hi"]}', "missing required field `words`"),
        ('{"words": ["Hi"], "upos": []}', "1 words but 0 tags"),
        ('{"words": ["Hi"], "upos": ["UH"]}', "'UH' is not a universal tag"),
        ('{"words": ["Hi"]}', "no UPOS tag"),
        ('{"words": ["Hi"]', "truncated"),
        ("1\tHi", "--use-dataset-reader"),
    ],
)
def test_bad_json_is_refused_by_its_line(train, allennlp, tmp_path, line, cause):
    with pytest.raises(InputError, match=f"in.json, line 2: .*{cause}"):
        predict_json(allennlp, train("fast_en"), tmp_path, '{"words": ["Hi"], "upos": ["INTJ"]}\n' + line)


def test_an_empty_dev_or_test_file_is_an_error(train, allennlp, inputs, examples):
    with pytest.raises(InputError, match="no sentences to score"):
        allennlp("evaluate", train("fast_en"), inputs / "empty.conllu")
    with pytest.raises(InputError, match="no sentences to score"):
        train("fast_en", TRAIN_DATA=examples / "fr.conllu", DEV_DATA=inputs / "empty.conllu")


def test_export_replaces_its_own_model_and_no_other(train, xling, tmp_path):
    (tmp_path / "model.json").write_text('{"format": "layers-model"}')
    assert xling("export", train("fast_en"), "-o", tmp_path)[0] == 2
    assert (tmp_path / "model.json").read_text() == '{"format": "layers-model"}'
    assert [xling("export", train("fast_en"), "-o", tmp_path / "ours")[0] for _ in range(2)] == [0, 0]


def test_a_truncated_archive_is_named(train, xling, tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes(train("fast_en").read_bytes()[:50_000])
    status, _, message = xling("export", tmp_path / "cut.tar.gz", "-o", tmp_path / "model")
    assert status == 1 and "cut.tar.gz: the archive is cut short" in message


TRANSFORMER = {"type": "pytorch_transformer", "input_dim": 32, "num_layers": 1, "feedforward_hidden_dim": 16}
GRU = {"type": "gru", "input_size": 32, "hidden_size": 8}


@pytest.mark.parametrize(
    "encoder",
    [
        TRANSFORMER | {"positional_encoding": "sinusoidal"},
        {"type": "compose", "encoders": [TRANSFORMER | {"positional_encoding": "embedding"}, GRU]},
        {"type": "gated-cnn-encoder", "input_dim": 32, "layers": [[[2, 32]]]},
    ],
)
def test_stock_encoders_export(train, predict, xling, examples, tmp_path, encoder):
    archive, french = train("fast_en", {"model.encoder": encoder}), examples / "fr.conllu"
    assert xling("export", archive, "-o", tmp_path / "model")[0] == 0
    assert xling("parse", "--model", tmp_path / "model", french)[1] == predict(archive, french)


def test_an_encoder_that_does_not_trace_rightly_is_refused(train, xling, tmp_path):
    @Seq2SeqEncoder.register("counts_in_python", exist_ok=True)
    class CountsInPython(PassThroughEncoder):
        def forward(self, inputs, mask=None):
            return inputs / int(inputs.size(1))

    archive = train("fast_en", {"model.encoder": {"type": "counts_in_python", "input_dim": 32}})
    status, _, message = xling("export", archive, "-o", tmp_path / "model")
    assert status == 2 and "differs from the network" in message
    assert not (tmp_path / "model").exists()


def test_importing_the_plugin_leaves_the_environment_and_warnings_alone():
    code = """
        import os, warnings, allennlp.commands
        before = dict(os.environ), list(warnings.filters)
        import xling_parser.plugin
        assert (dict(os.environ), warnings.filters) == before
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True, capture_output=True)
