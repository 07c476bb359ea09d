"""What an earlier release stored opens, and gives the trees that it gave then."""

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

import xling_parser
from xling_parser.compute import Compute
from xling_parser.plugin.export import export
from xling_parser.runtime.annotate import read_words
from xling_parser.runtime.model import Model
from xling_parser.treebank.conllu import read_conllu


def test_version_1_gives_the_trees_that_it_gave(inputs, examples, tmp_path):
    stored = inputs / "version-1"
    export(stored / "model.tar.gz", tmp_path)
    for model in (stored / "model", tmp_path):
        sentences = xling_parser.load(model).parse_file(examples / "en-dev.conllu")
        assert "".join(map(str, sentences)) == (stored / "parsed.conllu").read_text("utf-8")


def test_a_newer_archive_is_refused(inputs):
    model = load_archive(inputs / "version-1" / "model.tar.gz").model
    with pytest.raises(ConfigurationError, match="version 2.*upgrade"):
        model.load_state_dict(model.state_dict() | {"archive_version": torch.tensor(2)})


def test_version_2_and_its_fallback_give_the_trees_that_they_gave(inputs, examples):
    """Made-up vectors stand in for the backbone, whose 8-bit arithmetic differs between processors."""
    engine, [block] = Model(inputs / "version-2", Compute(1)).engine, read_conllu(examples / "fr.conllu")
    vectors = np.sin(np.arange(block.word_count * 768)).reshape(-1, 768)
    heads, deprels, _ = engine.predict(read_words(engine, block, vectors, "auto"))
    expected = (inputs / "version-2" / "arcs.txt").read_text().split()
    assert [f"{head}:{deprel}" for head, deprel in zip(heads, deprels.to_list(), strict=True)] == expected
