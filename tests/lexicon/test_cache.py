import errno
import json
import os

import numpy as np
import pytest

from xling_parser.lexicon.cache import cache_path, cached_array
from xling_parser.lexicon.pretrained import Pretrained
from xling_parser.lexicon.table import VectorTable
from xling_parser.treebank.errors import InputError

pytestmark = pytest.mark.usefixtures("private_cache")


@pytest.mark.parametrize("kept_bytes", [0, 10, -8, -1])
def test_a_truncated_file_is_made_again(tmp_path, private_cache, kept_bytes):
    (tmp_path / "a.vec").write_text("a 1 2\nb 3 4")
    for _ in range(2):
        assert VectorTable(tmp_path / "a.vec").vectors.tolist() == [[1, 2], [3, 4]]
        assert cached_array(cache_path("arrays"), lambda: np.eye(2)).tolist() == [[1, 0], [0, 1]]
        for path in private_cache.glob("*/*"):
            path.write_bytes(path.read_bytes()[:kept_bytes])


def test_a_full_or_missing_cache_names_its_setting(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(FileNotFoundError):
        cached_array(cache_path("arrays"), lambda: np.load(tmp_path / "missing"))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left.*XLING_CACHE"):
        cached_array(cache_path("arrays"), lambda: np.eye(2))
    monkeypatch.setenv("XLING_CACHE", os.devnull)
    with pytest.raises(InputError, match="XLING_CACHE"):
        cache_path("arrays")


@pytest.mark.parametrize(
    "change", [{"model_type": "electra"}, {"hidden_act": "relu"}, {"position_embedding_type": "relative_key"}]
)
def test_only_bert_layers_are_accepted(tmp_path, change):
    config = {"model_type": "xlm-roberta", "hidden_act": "gelu"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    Pretrained(str(tmp_path), None, 8).require_bert_layout()
    (tmp_path / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(InputError, match=f"{next(iter(change))}.*BERT or RoBERTa"):
        Pretrained(str(tmp_path), None, 8).require_bert_layout()
