import codecs
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import xling_parser
from xling_parser import InputError
from xling_parser.compute import Compute, in_half_precision
from xling_parser.runtime import pipeline
from xling_parser.runtime.decoding import predict
from xling_parser.runtime.model import load_model, stage_runner
from xling_parser.runtime.storage import SHIPPED, model_folder, read_model
from xling_parser.runtime.stored import widened
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.joining import first_words
from xling_parser.treebank.tags import Field


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_models_are_small_and_hold_data_alone(name):
    paths = [path for path in model_folder(name).rglob("*") if path.is_file()]
    assert {path.suffix for path in paths} == {".json", ".onnx", ".safetensors"}
    assert sum(path.stat().st_size for path in paths) <= 5_000_000
    xling_parser.load(name)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("encode.onnx", lambda data: data[:-9] + b"\1" + data[-8:], "encode.onnx: the file is damaged"),
        ("weights.safetensors", lambda data: data[:-1], "weights.safetensors: the file is damaged"),
        ("model.json", lambda data: data[:40], "model.json: the model is damaged"),
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"version": 5}).encode(),
            "upgrade xling_parser",
        ),
    ],
)
def test_damaged_and_newer_models_are_refused(tmp_path, name, damage, message):
    folder = shutil.copytree(model_folder("accurate"), tmp_path / "model")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        xling_parser.load(folder)


@pytest.mark.parametrize("suffix", ["", "-en"])
def test_no_trust_gives_the_trees_of_the_fallback(suffix, examples):
    [block] = read_conllu(examples / "fi.conllu")
    fast, accurate = (load_model(name + suffix) for name in ("fast", "accurate"))
    words = pipeline.read(fast, block, None).words
    doubted = pipeline.read(accurate, block, np.ones((block.word_count, 768))).words
    doubted = replace(doubted, profiles=words.profiles, trust=np.zeros(len(block), np.float32))
    expected, found = predict(fast, words, words.sentences), predict(accurate, doubted, words.sentences)
    assert found.heads.tolist() == expected.heads.tolist()
    assert found.deprels.to_list() == expected.deprels.to_list()


def test_the_half_precision_graph_for_gpus_is_close_to_the_full_one():
    stored, encoded = read_model("fast-en"), np.random.default_rng(0).uniform(-1, 1, (1, 5, 96)).astype("f")
    weights = {name: widened(weight) for name, weight in stored.weights.items()}
    half = Compute(1).session(in_half_precision(stored.graphs["arcs"], weights))
    full = stage_runner(stored.graphs, weights, Compute(1))
    np.testing.assert_allclose(half.run(None, {"input0": encoded}), full("arcs", encoded), atol=0.1)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_does_not_start_is_an_error(monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CUDAExecutionProvider"])
    with pytest.raises(ValueError, match="could not start on cuda:99"):
        xling_parser.load("fast", device="cuda:99")


def test_case_in_feats_tells_subject_from_object():
    def deprels(*cases):
        rows = [("NOUN", f"Case={cases[0]}"), ("VERB", "VerbForm=Fin"), ("NOUN", f"Case={cases[1]}")]
        text = "".join(
            f"{n}\tx\t_\t{tag}\t_\t{feats}\t_\t_\t_\t_\n" for n, (tag, feats) in enumerate(rows, 1)
        )
        return [word.deprel for word in xling_parser.load("fast").parse_conllu(text)[0].words]

    assert deprels("Nom", "Acc") == ["nsubj", "root", "obj"]
    assert deprels("Acc", "Nom") == ["obj", "root", "nsubj"]


def test_untagged_words_and_raw_text_are_tagged_and_parsed(accurate, inputs):
    [sentence] = accurate.parse_file(inputs / "untagged.conllu")
    assert [(word.upos, word.head) for word in sentence.words] == [("DET", 2), ("NOUN", 3), ("VERB", 0)]
    first, second = accurate.parse_text("Der alte Hund schläft im Garten. Katten sover på soffan.")
    assert [word.deprel for word in first.words] == ["det", "amod", "nsubj", "root", "case", "obl", "punct"]
    assert second.metadata["text"] == "Katten sover på soffan."


def test_given_tags_stay_beside_predicted_ones(accurate):
    [sentence] = accurate.parse([[("Les", "X"), "chiens", "aboient"]])
    assert [word.upos for word in sentence.words] == ["X", "NOUN", "VERB"]


def validate(*paths):
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2", *paths]
    return subprocess.run(command, capture_output=True, text=True)


def test_output_passes_the_official_validator(accurate, examples, tmp_path):
    text = "".join(
        (examples / f"{name}.conllu").read_text("utf-8") for name in ("fr", "fi", "ja", "cy", "tr")
    )
    confident = accurate.with_options(confidence=True)
    sentences = confident.parse_conllu(text) + confident.parse_text("猫が寝ている。\n\nIl  pleut,\u00a0non?")
    (tmp_path / "out.conllu").write_text("".join(map(str, sentences)), "utf-8")
    result = validate(tmp_path / "out.conllu")
    assert result.returncode == 0, result.stderr


@pytest.mark.usefixtures("accurate")
def test_words_in_an_unknown_language_do_not_spoil_a_tagged_parse(examples):
    model, [french] = load_model("accurate-en"), read_conllu(examples / "fr.conllu")
    forms = french.column(Field.FORM)
    disguised = [codecs.encode(form, "rot13") for form in forms.values]
    unknown = french.with_columns({Field.FORM: forms._replace(values=disguised)})
    known_words, words = (pipeline.read(model, b, model.vectors(b)).words for b in (french, unknown))
    assert known_words.trust.min() > 0.7 and words.trust.max() < 0.45
    trusting, doubting = (predict(model, w, w.sentences).heads for w in (replace(words, trust=None), words))
    assert (doubting == french.heads).mean() >= max(0.8, (trusting == french.heads).mean())


def test_output_passes_the_official_validator_in_every_language(treebanks, tmp_path):
    parser, languages = xling_parser.load().with_options(confidence=True), {}
    for path in sorted(treebanks.glob("*/UD_*/*.conllu*")):
        languages.setdefault(path.name.partition("_")[0], path)
    for language, path in languages.items():
        given = "".join(map(str, first_words(next(read_conllu(path)), 300)))
        (tmp_path / f"{language}.given").write_text(given, "utf-8")
        (tmp_path / f"{language}.parsed").write_text("".join(map(str, parser.parse_conllu(given))), "utf-8")
    # Old releases break some of today's rules, so the output may have the input's faults, but no others.
    given, parsed = (
        validate("--max-err", "0", *sorted(tmp_path.glob(f"*.{kind}"))) for kind in ("given", "parsed")
    )
    assert "***" in parsed.stdout + parsed.stderr
    faults = [
        re.findall(r"Line (\d+).*?\[L\d \w+ ([\w-]+)\]", run.stdout + run.stderr) for run in (given, parsed)
    ]
    assert bool(faults[1]) == bool(parsed.returncode)
    assert set(faults[1]) <= set(faults[0])


def test_a_saved_model_has_its_fallback_but_a_shipped_one_shares_it(tmp_path):
    xling_parser.load("accurate").save(tmp_path)
    assert not (model_folder("accurate") / "fallback").exists()
    assert read_model(tmp_path / "fallback").own_files() == read_model("fast").own_files()


def test_a_subject_is_not_labelled_as_one_treebank_would():
    [sentence] = xling_parser.load("fast").parse([[("Dogs", "NOUN"), ("bark", "VERB"), ("loudly", "ADV")]])
    assert [word.deprel for word in sentence] == ["nsubj", "root", "advmod"]
