import json
import lzma
from pathlib import Path

import pytest

TREEBANKS = {"fr": "French", "fi": "Finnish", "ja": "Japanese", "cy": "Welsh", "tr": "Turkish"}


class Workshop:
    """A study file, and the examples laid out as a UD release, in one folder."""

    def __init__(self, folder: Path, project: Path, copies: int = 1):
        self.folder, self.project = folder, project
        self.path, self.results = folder / "study.jsonnet", folder / "study-results"
        self.add("en", "English", "train", "en-train")
        self.add("en", "English", "dev", "en-dev")
        self.add("en", "English", "test", "en-dev", copies)
        for code, name in TREEBANKS.items():
            self.add(code, name, "test", code, copies)

    def add(self, code, name, split, example, copies=1, folder="ud"):
        path = self.folder / folder / f"UD_{name}-Toy" / f"{code}_toy-ud-{split}.conllu.xz"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (self.project / "examples" / f"{example}.conllu").read_bytes()
        path.write_bytes(lzma.compress(text * copies, preset=0))

    def model(self, name, config=None, **fields):
        return {"name": name, "config": f"{self.project}/training_configs/{config or name}.jsonnet", **fields}

    def write(self, models, **fields):
        self.path.write_text(json.dumps({"treebanks": {"folders": ["ud"]}, "models": models} | fields))

    def call(self, action, *arguments):
        """The arguments of an `xling study` command."""
        data = ["--treebanks", self.folder] * (action != "report")
        return ["study", action, self.path, *arguments, "--work", self.folder / "work", *data]


@pytest.fixture
def make_workshop(tmp_path, project, private_cache):
    return lambda name="study", copies=1: Workshop(tmp_path / name, project, copies)


@pytest.fixture
def workshop(make_workshop):
    return make_workshop()
