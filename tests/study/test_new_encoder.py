"""The commands of docs/new-encoder.md, as the page has them."""

import csv
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from xling_parser.study.training import _own_logging

pytest.importorskip("allennlp")


def blocks(project, language):
    page = (project / "docs" / "new-encoder.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_page_shows_the_example_files(project, examples):
    shown = blocks(project, "python") + blocks(project, "jsonnet")
    for name in ("mirror_convolution.py", "mirror_graph.jsonnet", "mirror_study.jsonnet"):
        assert (examples / name).read_text("utf-8") in shown


def test_the_commands_lead_to_a_model_and_a_row(project, workshop, xling, assert_trees, monkeypatch):
    from allennlp.commands import main as allennlp

    shutil.copytree(project / "examples", workshop.folder / "examples")
    # The project's config, cut short.
    config = workshop.folder / "training_configs" / "selfatt_graph.jsonnet"
    config.parent.mkdir()
    original = json.dumps(str(project / "training_configs" / config.name))
    config.write_text(f"(import {original}) {{ trainer+: {{ num_epochs: 1 }} }}")
    (workshop.folder / "ud").rename(workshop.folder / "ud-2.2")
    monkeypatch.chdir(workshop.folder)
    monkeypatch.setenv("XLING_TREEBANKS", str(workshop.folder))
    for name in ("TRAIN_DATA", "DEV_DATA", "SIZE"):
        monkeypatch.delenv(name, raising=False)

    outputs = {}
    for line in "".join(blocks(project, "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
        elif program == "allennlp":
            monkeypatch.setattr(sys, "argv", [program, *arguments])
            with _own_logging():
                allennlp()
        else:
            status, outputs[arguments[0]], messages = xling(*arguments)
            assert status == 0, messages

    assert assert_trees(outputs["parse"]) == Path("examples/fr.conllu").read_text("utf-8").count("\n\n")
    assert outputs["study"] == "runs/mirror_study/report/index.html\n"
    with open("runs/mirror_study/report/tables/baselines.tsv", encoding="utf-8") as table:
        overall, *_ = csv.DictReader(table, delimiter="\t")
    assert overall["Claim"] == "Mirror-Graph against SelfAtt-Graph"
    assert float(overall["Low"]) <= float(overall["Here"]) <= float(overall["High"])


def test_the_example_ignores_direction_and_padding(project, monkeypatch):
    import torch

    monkeypatch.syspath_prepend(project)
    from examples.mirror_convolution import MirrorConvolution

    torch.manual_seed(0)
    encoder, inputs = MirrorConvolution(4, layers=2, reach=3), torch.randn(1, 9, 4)
    mask = torch.arange(9).unsqueeze(0) < 6
    mirrored = encoder(inputs[:, :6].flip(1), mask[:, :6]).flip(1)
    assert torch.allclose(encoder(inputs, mask)[:, :6], mirrored, atol=1e-5)
