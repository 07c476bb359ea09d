import json
import sys

import pytest

import xling_parser.plugin  # noqa: F401


@pytest.fixture(scope="session")
def allennlp():
    """Run an `allennlp` command in this process."""
    from allennlp.commands import main

    def run(*arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                sys, "argv", ["allennlp", *map(str, arguments), "--include-package", "xling_parser"]
            )
            main()

    return run


@pytest.fixture(scope="session")
def train(allennlp, project, tmp_path_factory, tiny_backbones):
    """Train a config briefly on the examples, over a tiny backbone, and return the archive, once."""
    archives = {}

    def run(config, overrides=None, folder=None, flags=(), **environment):
        from allennlp.common import Params

        key, path = (
            repr((config, overrides, folder, flags, environment)),
            project / f"training_configs/{config}.jsonnet",
        )
        if key not in archives:
            with pytest.MonkeyPatch.context() as patch:
                for name in ("TRAIN_DATA", "DEV_DATA", "SIZE", "LEXICON", "VECTORS", "XLING_TREEBANKS"):
                    patch.setenv(name, str(environment.get(name, "")))
                settings = {"trainer.num_epochs": 2}
                lexicon = Params.from_file(path).as_dict()["model"].get("lexicon")
                if lexicon and "model" in lexicon:
                    lexicon |= {"model": str(tiny_backbones["xlm-roberta"]), "revision": None, "dim": 32}
                    settings["model.lexicon"] = lexicon | ({"layers": [1, 2]} if "layers" in lexicon else {})
                    if "pool_after" in lexicon:
                        settings["model.lexicon"]["pool_after"] = 1
                folder = folder or tmp_path_factory.mktemp("run")
                allennlp("train", path, "-s", folder, "-o", json.dumps(settings | (overrides or {})), *flags)
            archives[key] = folder / "model.tar.gz"
        return archives[key]

    return run


@pytest.fixture
def predict(allennlp, tmp_path):
    def run(archive, path, *flags):
        output = tmp_path / "predicted.conllu"
        allennlp(
            "predict", archive, path, "--use-dataset-reader", "--silent", "--output-file", output, *flags
        )
        return output.read_bytes().decode()

    return run
