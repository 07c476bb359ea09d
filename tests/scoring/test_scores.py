import json
import lzma
import random

import pytest
from udtools import udeval

from xling_parser.scoring.attachment import score
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError


def spoiled(text, seed):
    """Some words re-attached to the root word, and some relabelled. Every sentence stays a tree."""
    draw, sentences = random.Random(seed), []
    for sentence in text.split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n")]
        words = [row for row in rows if row[0].isdecimal()]
        for row in words:
            if row[6] != "0" and draw.random() < 0.3:
                row[6] = next(word[0] for word in words if word[6] == "0")
            if row[6] != "0" and draw.random() < 0.3:
                row[7] = draw.choice(["obj", "nmod:poss", "unheard", row[7].split(":")[0] + ":other"])
        sentences.append("\n".join(map("\t".join, rows)))
    return "\n\n".join(sentences)


def assert_official(xling, tmp_path, text):
    gold, system = tmp_path / "gold.conllu", tmp_path / "system.conllu"
    gold.write_text(text, "utf-8")
    system.write_text(spoiled(text, 0), "utf-8")
    ours = json.loads(xling("score", gold, system, "--json")[1])
    official = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(system)))
    assert ours["ud_uas"] == pytest.approx(100 * official["UAS"].f1)
    assert ours["ud_las"] == pytest.approx(100 * official["LAS"].f1)
    assert 30 < ours["ud_las"] < ours["ud_uas"] < 95


def test_scores_equal_the_official_ones_on_an_example(xling, tmp_path, examples):
    assert_official(xling, tmp_path, (examples / "fr.conllu").read_text("utf-8"))


@pytest.mark.parametrize("name", ["fr_gsd", "fi_tdt", "ja_gsd"])
def test_scores_equal_the_official_ones_on_treebanks(xling, tmp_path, treebanks, name):
    path = next(treebanks.glob(f"ud-2.2/*/{name}-ud-test.conllu.xz"))
    assert_official(xling, tmp_path, lzma.decompress(path.read_bytes()).decode())


def test_the_papers_scores_leave_out_punctuation_and_subtypes(inputs):
    gold = (inputs / "gold.conllu").read_text("utf-8")
    system = gold.replace("2\tpunct", "5\tpunct").replace("obl:arg", "obl").replace("2\tobj", "2\tobl")
    tally = score(conllu_from_string(gold), conllu_from_string(system))
    assert tally.scores() == pytest.approx(
        {"paper_uas": 100, "paper_las": 800 / 9, "ud_uas": 90, "ud_las": 80}
    )
    assert tally.scores_by_relation()["obl"] == {
        "gold": 1,
        "predicted": 2,
        "uas": 100,
        "precision": 50,
        "recall": 100,
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("2\tparle", "2\tdit"), "line 6: the text goes on with 'dit'"),
        (lambda text: text[: text.index("# sent_id = 2")], "line 15: the other file ends"),
        (lambda text: "", "the other file ends"),
        (lambda text: text.replace("2\tobj", "_\t_"), "line 18: HEAD is blank"),
    ],
)
def test_files_that_do_not_match_are_refused(inputs, change, message):
    gold = (inputs / "gold.conllu").read_text("utf-8")
    with pytest.raises(InputError, match=message):
        score(conllu_from_string(gold), conllu_from_string(change(gold)))


def test_two_systems_are_compared(xling, tmp_path, examples):
    gold, worse = examples / "en-train.conllu", tmp_path / "worse.conllu"
    worse.write_text(spoiled(gold.read_text("utf-8"), 1), "utf-8")
    alone = json.loads(xling("score", gold, worse, "--json")[1])
    gap = json.loads(xling("score", gold, gold, "--against", worse, "--json")[1])["differences"]["paper_las"]
    assert gap["mean"] == pytest.approx(100 - alone["paper_las"])
    assert 0 < gap["low"] < gap["mean"] < gap["high"]
    assert "paper_las   +0.00" in xling("score", gold, worse, "--against", worse)[1]
