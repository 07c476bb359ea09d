"""What an earlier release stored opens, and gives the trees that it gave then."""

import shutil

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

import xling_parser
from xling_parser.plugin.export import export
from xling_parser.runtime import pipeline
from xling_parser.runtime.decoding import predict as predict_trees
from xling_parser.runtime.model import load_model
from xling_parser.runtime.storage import SHIPPED_FOLDER, read_model
from xling_parser.runtime.stored import WEIGHTS_FILE, digest
from xling_parser.treebank.conllu import read_conllu


def test_version_1_gives_the_trees_that_it_gave(inputs, examples, tmp_path):
    stored = inputs / "version-1"
    export(stored / "model.tar.gz", tmp_path)
    for model in (stored / "model", tmp_path):
        sentences = xling_parser.load(model).parse_file(examples / "en-dev.conllu")
        assert "".join(map(str, sentences)) == (stored / "parsed.conllu").read_text("utf-8")


def test_a_newer_archive_is_refused(inputs):
    model = load_archive(inputs / "version-1" / "model.tar.gz").model
    with pytest.raises(ConfigurationError, match="version 3.*upgrade"):
        model.load_state_dict(model.state_dict() | {"archive_version": torch.tensor(3)})


def test_version_2_and_its_fallback_give_the_trees_that_they_gave(inputs, examples):
    """Made-up vectors stand in for the backbone, whose 8-bit arithmetic differs between processors."""
    model, [block] = load_model(inputs / "version-2"), read_conllu(examples / "fr.conllu")
    vectors = np.sin(np.arange(block.word_count * 768)).reshape(-1, 768)
    words = pipeline.read(model, block, vectors).words
    heads, deprels, _ = predict_trees(model, words, words.sentences)
    expected = (inputs / "version-2" / "arcs.txt").read_text().split()
    assert [f"{head}:{deprel}" for head, deprel in zip(heads, deprels.to_list(), strict=True)] == expected


def test_version_3_and_an_archive_that_names_fast_give_the_trees_that_they_gave(
    inputs, tmp_path, monkeypatch
):
    """They read features, have updates for the backbone beside them, and fell back on `fast` as it was."""
    monkeypatch.chdir(inputs / "version-3")
    export("model.tar.gz", tmp_path / "exported")
    xling_parser.load("model").save(tmp_path / "saved")
    for model in ("model", tmp_path / "exported", tmp_path / "saved"):
        sentences = xling_parser.load(model).parse_file("parsed.conllu")
        assert "".join(map(str, sentences)) == (inputs / "version-3" / "parsed.conllu").read_text("utf-8")


def test_the_fallbacks_that_old_archives_name_keep_their_weights():
    digests = [
        digest(read_model(SHIPPED_FOLDER / name).own_files()[WEIGHTS_FILE])[:16]
        for name in ("fast-0.3", "fast-en")
    ]
    assert digests == ["64a71218ffa297fb", "6215a369ef59d73b"]


def test_an_archive_holds_its_fallback(train, examples, tmp_path, predict):
    xling_parser.load("fast-en").save(tmp_path / "fallback")
    archive = train("accurate_en", {"model.fallback": str(tmp_path / "fallback"), "model.update_rank": 0})
    before = predict(archive, examples / "fr.conllu")
    shutil.rmtree(tmp_path / "fallback")
    assert predict(archive, examples / "fr.conllu") == before
