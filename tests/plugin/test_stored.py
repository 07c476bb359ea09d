"""What an earlier release stored opens, and gives the trees that it gave then."""

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

import xling_parser
from xling_parser.plugin.export import export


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
