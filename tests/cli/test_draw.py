import gzip
import io
import re
from xml.etree import ElementTree

import pytest

from xling_parser.treebank import conllu


@pytest.fixture
def french(project):
    return project / "examples" / "fr.conllu"


def names(output):
    return re.findall(r"^# (\S+):", output, re.MULTILINE)


def test_every_sentence_is_drawn_from_a_file_or_a_pipe(xling, french, monkeypatch):
    status, output, messages = xling("draw", french)
    assert (status, messages, len(names(output))) == (0, "", 15)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(french.read_bytes())))
    assert xling("draw", "-")[1] == output


@pytest.mark.parametrize("block_words", [20, 1000])
def test_choosing_sentences(xling, french, monkeypatch, block_words):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", block_words)
    _, output, _ = xling("draw", french, "--gold", french, "-s", "14-99,2-4", "--id", "fr-9")
    assert names(output) == ["fr-2", "fr-3", "fr-4", "fr-9", "fr-14", "fr-15"]


def test_only_chosen_sentences_need_to_be_trees(xling, french, inputs, tmp_path):
    path = tmp_path / "mixed.conllu"
    path.write_bytes(french.read_bytes() + (inputs / "cycle.conllu").read_bytes())
    assert xling("draw", path, "-s", "15")[0] == 0
    assert xling("draw", path)[0] == 1


def test_only_marked_finds_the_error(xling, french, tmp_path):
    path = tmp_path / "parsed.conllu"
    path.write_bytes(french.read_bytes().replace(b"\tiobj\t", b"\tobj\t"))
    _, output, _ = xling("draw", path, "--gold", french, "--only-marked")
    assert names(output) == ["fr-15"] and output.count("! gold label iobj") == 1


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(xling, tmp_path, monkeypatch, no_color, is_coloured):
    path = tmp_path / "doubtful.conllu"
    path.write_text("1\tYes\t_\tINTJ\t_\t_\t0\troot\t_\tHeadProb=0.2\n")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    if no_color:
        monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in xling("draw", path)[1]) == is_coloured


def test_the_suffix_or_the_option_gives_the_format(xling, french, tmp_path):
    for name in ("a.SVG", "a.html.gz"):
        assert xling("draw", french, "-o", tmp_path / name) == (0, "", "")
    assert ElementTree.parse(tmp_path / "a.SVG").getroot().tag.endswith("svg")
    page = gzip.decompress((tmp_path / "a.html.gz").read_bytes()).decode()
    assert page == xling("draw", french, "--format", "html")[1]
    assert page.count("<svg") == 15 and not re.search(r"<script|src=|href=|url\(", page)


def test_an_empty_file(xling, inputs):
    assert xling("draw", inputs / "empty.conllu") == (0, "", "")
    ElementTree.fromstring(xling("draw", inputs / "empty.conllu", "--format", "svg")[1])


def test_a_partly_parsed_file_is_drawn_as_far_as_it_goes(xling, inputs):
    status, output, _ = xling("draw", inputs / "partial_tree.conllu")
    assert status == 0 and 0 < output.count("►") < output.count("\n") - 2


@pytest.mark.parametrize(
    ("name", "cause"), [("clean", "xling parse"), ("cycle", "cycle"), ("head_out_of_range", "ends at word")]
)
def test_bad_input_is_located_and_leaves_the_old_output(xling, inputs, tmp_path, name, cause):
    output = tmp_path / "old.html"
    output.write_text("old")
    status, _, messages = xling("draw", inputs / f"{name}.conllu", "-o", output)
    assert status == 1 and f"{name}.conllu, line " in messages and cause in messages
    assert output.read_text() == "old"


@pytest.mark.parametrize(
    ("options", "expected_status", "cause"),
    [
        (["-s", "16"], 1, "the file has 15"),
        (["--id", "de-1"], 1, "'de-1'"),
        (["-s", "0"], 2, "1,4-6"),
        (["-s", "5-2"], 2, "1,4-6"),
        (["--threshold", "70"], 2, "from 0 to 1"),
        (["-o", "tree.png"], 2, "--format"),
    ],
)
def test_refusals(xling, french, options, expected_status, cause):
    status, output, messages = xling("draw", french, *options)
    assert (status, output) == (expected_status, "") and cause in messages


def test_a_gold_file_of_other_words_is_refused(xling, french):
    status, _, messages = xling("draw", french, "--gold", french.with_name("fi.conllu"))
    assert status == 1 and "the same words" in messages


def test_the_picture_in_the_docs_is_current(xling, french, project):
    picture = (project / "docs" / "images" / "tree.svg").read_text(encoding="utf-8")
    assert xling("draw", french, "-s", "7", "--format", "svg")[1] == picture
