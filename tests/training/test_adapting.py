import logging
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import xling_parser
from xling_parser import InputError, UsageError
from xling_parser.runtime.storage import read_model
from xling_parser.training.adapting import adaptation, plan
from xling_parser.training.adapting.report import Estimate, Measure, Report
from xling_parser.training.networks import load_network
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.word_list import ListedWord


def write(path, sentences):
    path.write_text("".join(map(str, sentences)), "utf-8")
    return path


def blanked(sentences, **columns):
    return [s.with_words({word.id: columns for word in s}) for s in sentences]


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(plan, "annotated_lesson", lambda words: plan.Lesson(40, 120))


@pytest.fixture(scope="module")
def adapted(accurate, strange):
    return accurate.adapt(strange[0])


@pytest.mark.parametrize("name", ["fast", "accurate-en"])
def test_torch_runs_the_stored_weights_as_onnx_runtime_does(name):
    from xling_parser.runtime.model import load_model
    from xling_parser.training.tracing import check_stages

    stored = read_model(name)
    network = load_network(stored)
    check_stages(network, stored.description, load_model(name).run)
    network.decoder.arc_head.weight.data *= 1.1
    with pytest.raises(UsageError, match="`arcs` differs"):
        check_stages(network, stored.description, load_model(name).run)


def test_an_unknown_language_is_learnt_and_the_report_says_so(accurate, adapted, strange, share_right):
    before, after = (share_right(p, strange[1], "upos", "head", "deprel") for p in (accurate, adapted))
    assert before < 0.35 and after > 0.6
    las = adapted.report.measures["LAS"]
    assert las.change.low > 0 and las.after.low <= las.after.value <= las.after.high
    assert las.change.value == pytest.approx(las.after.value - las.before.value)
    assert adapted.report.sentences == 12 and not adapted.report.is_worse


def test_subtypes_are_learnt_and_written_on_tagged_input_too(adapted, strange):
    assert "nmod:poss" in adapted.deprels
    assert any(word.deprel == "nmod:poss" for s in adapted.parse(strange[0]) for word in s)


def test_the_saved_model_parses_alike_without_torch(adapted, strange, tmp_path):
    adapted.save(tmp_path / "model")
    path = write(tmp_path / "in.conllu", blanked(strange[1], upos="_"))
    code = (
        "import sys, xling_parser as x; print(*x.load(sys.argv[1]).parse_file(sys.argv[2]), sep='', end='')"
    )
    code += "; assert 'torch' not in sys.modules"
    run = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "model", path], capture_output=True, check=True
    )
    assert run.stdout.decode() == "".join(map(str, pickle.loads(pickle.dumps(adapted)).parse_file(path)))
    assert sum(file.stat().st_size for file in (tmp_path / "model").iterdir()) < 6e6


@pytest.mark.usefixtures("briefly")
def test_the_same_seed_gives_the_same_model_with_or_without_measuring(accurate, strange):
    first, same, other = (
        accurate.adapt(strange[0][:8], seed=seed, measure=measure).stored.weights
        for seed, measure in ((1, True), (1, False), (2, False))
    )
    assert all(np.array_equal(first[name], same[name]) for name in first)
    assert not np.array_equal(first["tagger.weight"], other["tagger.weight"])


@pytest.mark.usefixtures("briefly")
def test_an_adapted_model_goes_on_and_keeps_what_it_learnt(adapted, strange, share_right):
    corrected = strange[0][0].with_word(1, upos="X")
    again = adapted.adapt([corrected, *strange[1][:2]], measure=False)
    learnt = [sentence for block in again.learnt for sentence in block]
    assert len(learnt) == 62 and learnt[0][0].upos == "X"
    assert share_right(again, strange[0][1:], "upos", "head") > 0.8


@pytest.mark.usefixtures("briefly")
@pytest.mark.parametrize(
    ("blank", "learnt"),
    [
        ({"head": None, "deprel": "_"}, "upos"),
        ({"upos": "_", "deprel": "_"}, "head"),
        ({"head": None}, "upos"),
    ],
)
def test_partial_annotation_teaches_what_it_has(accurate, strange, share_right, blank, learnt):
    parser = accurate.adapt(blanked(strange[0], **blank), measure=False)
    assert share_right(parser, strange[1], learnt) > share_right(accurate, strange[1], learnt) + 0.15


def test_a_word_list_and_raw_text_teach_without_trees(accurate, strange, share_right):
    words = {word.form.lower(): ListedWord(word.form, word.upos) for s in strange[0][:30] for word in s}
    text = [[word.form for word in sentence] for sentence in strange[0]]
    parser = accurate.adapt(words=[*words.values(), ListedWord("zzz", "INTJ", "z")], text=text)
    assert share_right(parser, strange[1], "head") > share_right(accurate, strange[1], "head") + 0.15
    assert [(word.upos, word.lemma) for word in parser.parse([["Zzz"]])[0]] == [("INTJ", "z")]
    assert "Not measured" in str(parser.report)


def in_another_scheme(sentence):
    """As in SUD, adpositions head their nouns, and the labels are others."""
    names = {"nsubj": "subj", "obj": "comp:obj", "root": "root", "punct": "punct", "det": "det"}
    changes = {word.id: {"deprel": names.get(word.deprel, "mod")} for word in sentence}
    for word in sentence:
        if word.deprel == "case" and word.head_word.head and "head" not in changes[word.head]:
            changes[word.id] = {"head": word.head_word.head, "deprel": "udep"}
            changes[word.head] = {"head": word.id, "deprel": "comp:obj"}
    return sentence.with_words(changes)


def test_another_scheme_is_learnt_with_its_heads_and_labels(accurate, examples, share_right):
    train, dev = (
        [in_another_scheme(s) for s in xling_parser.read(examples / f"en-{part}.conllu")]
        for part in ("train", "dev")
    )
    parser = accurate.adapt(train, measure=False)
    assert share_right(parser, dev, "head", "deprel") > 0.8 and "nsubj" not in parser.deprels
    [sentence] = parser.parse([["Dogs", "sleep", "in", "gardens", "."]])
    assert [(word.head, word.deprel) for word in sentence][2:4] == [(2, "udep"), (3, "comp:obj")]


def test_fast_learns_from_tagged_trees_and_refuses_words_without_tags(examples, strange):
    fast, turkish = xling_parser.load("fast", threads=1), examples / "tr.conllu"
    las = fast.adapt(turkish, dev=turkish).report.measures["LAS"]
    assert las.after.value > las.before.value + 10
    with pytest.raises(UsageError, match="start from `accurate`"):
        fast.adapt(blanked(strange[0], upos="_"))


@pytest.mark.usefixtures("briefly")
def test_a_model_that_measures_worse_is_called_so(examples, caplog):
    english = xling_parser.read(examples / "en-train.conllu")
    chains = [
        s.with_words({w.id: {"head": w.id - 1, "deprel": "dep" if w.id > 1 else "root"} for w in s})
        for s in english
    ]
    with caplog.at_level(logging.WARNING):
        parser = xling_parser.load("fast", threads=1).adapt(chains, dev=examples / "en-dev.conllu")
    assert parser.report.is_worse and "WORSE" in caplog.text


def test_the_report_reads_as_a_table():
    las = Measure(Estimate(10, 5, 15), Estimate(50, 40, 60), Estimate(40, 30, 50))
    assert " ".join(str(Report({"LAS": las}, 20, 300)).split("\n")[2].split()) == (
        "LAS 10.0 [5.0, 15.0] 50.0 [40.0, 60.0] +40.0 [+30.0, +50.0]"
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cycle.conllu", "line 14: .*cycle"),
        ("head_out_of_range.conllu", "line 1: .*head 9"),
        ("penn_tags.conllu", "line 1: 'NNS'"),
        ("untagged.conllu", "no word has a tag, a head or a label"),
        ("empty.conllu", "no word has a tag, a head or a label"),
    ],
)
def test_a_faulty_file_is_named_before_training(inputs, monkeypatch, name, message):
    monkeypatch.setattr(adaptation, "adapt", None)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        xling_parser.load("fast").adapt(inputs / name)


@pytest.mark.usefixtures("briefly")
def test_the_command_writes_a_model_and_an_interrupted_one_leaves_it_whole(
    xling, examples, tmp_path, monkeypatch
):
    call = "adapt", examples / "fi.conllu", "--model", "fast", "-o", tmp_path / "model"
    status, report, _ = xling(*call)
    assert status == 0 and "held-back sentences" in report
    files = {path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()}

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(adaptation, "export_network", interrupt)
    assert xling(*call, "--seed", 1)[0] == 130
    assert {path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()} == files
    assert os.listdir(tmp_path) == ["model"]
    assert len(xling_parser.load(tmp_path / "model").learnt[0]) == len(
        next(read_conllu(examples / "fi.conllu"))
    )


def test_wrong_calls_are_refused_at_once(xling, examples, inputs, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert xling("adapt", examples / "fi.conllu", "-o", tmp_path)[0] == 2
    assert "nothing to learn from" in xling("adapt", "-o", tmp_path / "model")[2]
    old = inputs / "version-1" / "model"
    assert (
        "cannot learn further"
        in xling("adapt", examples / "fi.conllu", "--model", old, "-o", tmp_path / "m")[2]
    )
    assert os.listdir(tmp_path) == ["notes.txt"]
