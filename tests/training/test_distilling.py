import os
from collections import Counter

import numpy as np
import pytest

import xling_parser
from xling_parser.runtime import pipeline
from xling_parser.training.distilling import distillation
from xling_parser.training.distilling.sampling import sample_runs
from xling_parser.training.examples import exchanged
from xling_parser.treebank import conllu
from xling_parser.treebank.tokens import blocks_of_words


@pytest.fixture(scope="module")
def corpus(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "english.txt"
    sentences = xling_parser.read(examples / "en-train.conllu") * 2
    path.write_text(" ".join(sentence.text for sentence in sentences), "utf-8")
    return path


@pytest.fixture(scope="module")
def student(accurate, corpus):
    return accurate.distill(corpus)


def test_the_sample_is_spread_over_the_whole_corpus(monkeypatch):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", 300)
    runs = sample_runs(blocks_of_words([[str(n), "."] for n in range(8000)]), 4000, np.random.default_rng(0))
    numbers = [int(sentence[0].form) for run in runs for sentence in run]
    assert len(set(numbers)) == len(numbers) == 2000
    assert all(350 < count < 650 for count in Counter(number // 2000 for number in numbers).values())


def test_words_are_exchanged_within_their_kind():
    kinds = np.arange(3000) % 7
    partners = exchanged(kinds, 0.5, np.random.default_rng(0))
    assert (kinds[partners] == kinds).all() and 0.45 < (partners != np.arange(3000)).mean() < 0.55


def test_the_student_fills_every_column_as_its_teacher_does(student, accurate):
    text = "The old man reads a book. She didn't sleep."
    ours, theirs = ([w for s in parser.parse_text(text) for w in s] for parser in (student, accurate))
    assert [word.form for word in ours] == [word.form for word in theirs]
    for column in ("upos", "lemma", "feats", "head"):
        assert (
            np.mean([getattr(a, column) == getattr(b, column) for a, b in zip(ours, theirs, strict=True)])
            > 0.6
        )
    assert student.report.scores["LAS"] > 70 and student.stored.description.lexicon is None


def test_the_student_takes_the_options_of_parse_and_can_be_adapted(
    student, xling, inputs, examples, tmp_path, assert_trees
):
    student.save(tmp_path / "small")
    options = "--confidence", "--keep-heads", "--projective", "--fill", "all", "--order", "none"
    status, output, _ = xling(
        "parse", "--model", tmp_path / "small", inputs / "partial_tree.conllu", *options
    )
    assert status == 0 and assert_trees(output) == 1 and "HeadProb" in output
    las = student.adapt(examples / "cy.conllu", dev=examples / "cy.conllu").report.measures["LAS"]
    assert las.after.value > las.before.value + 30


@pytest.mark.usefixtures("accurate")
def test_an_interrupted_run_resumes_without_parsing_again(xling, corpus, student, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    def parse_together(model, *rest):
        assert model.lexicon is None, "the teacher parsed again"
        return original(model, *rest)

    call, original = ("distill", corpus, "-o", tmp_path / "small", "--threads", 1), pipeline.parse_together
    monkeypatch.setattr(distillation, "train_compact", interrupt)
    assert xling(*call)[0] == 130 and os.listdir(tmp_path) == ["small.sample"]
    monkeypatch.setattr(distillation, "train_compact", lambda *arguments: student.stored)
    monkeypatch.setattr(pipeline, "parse_together", parse_together)
    status, report, _ = xling(*call)
    assert status == 0 and "Agreement with the teacher" in report and os.listdir(tmp_path) == ["small"]


def test_a_tiny_corpus_and_a_teacher_that_cannot_tag_are_refused(xling, corpus, inputs, tmp_path):
    assert "needs 500" in xling("distill", inputs / "number_first.txt", "-o", tmp_path / "small")[2]
    assert "must tag words" in xling("distill", corpus, "--model", "fast", "-o", tmp_path / "small")[2]
    assert not os.listdir(tmp_path)
