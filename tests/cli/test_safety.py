"""No lost work, no leak, and a message where a traceback might be."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

XLING = Path(sys.executable).with_name("xling")


@pytest.fixture
def mine(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "mine", "other.conllu":
        (tmp_path / name).write_bytes((inputs / "gold.conllu").read_bytes())
    (tmp_path / "link").symlink_to("mine")
    return tmp_path / "mine"


def shell(command):
    return subprocess.run(
        ["bash", "-c", command.replace("xling", f"'{XLING}'")], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "command",
    [
        "parse mine -o mine",
        "parse other.conllu link -o mine",
        "order mine -o link",
        "order mine -o other.conllu",
        "draw mine -o mine --format text",
        "draw other.conllu --gold mine -o mine --format text",
        "draw mine -o other.conllu --format text",
        "align a.vec mine -o mine",
    ],
)
def test_an_output_does_not_replace_a_treebank(xling, mine, command):
    before = mine.read_bytes()
    status, _, message = xling(*command.split())
    assert status == 2 and "name another output" in message
    assert mine.read_bytes() == mine.with_name("other.conllu").read_bytes() == before


def test_trees_are_kept_or_replaced_on_request(xling, mine):
    mine.write_text(mine.read_text("utf-8").replace("nsubj", "vocative"), "utf-8")
    assert xling("parse", mine, "-o", mine, "--keep-heads")[0] == 0 and "vocative" in mine.read_text("utf-8")
    assert xling("parse", mine, "-o", mine, "--force")[0] == 0 and "vocative" not in mine.read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("xling parse -o mine < mine", 2, "--force"),
        ("xling parse mine >> mine", 2, "both an input and the output"),
        ("xling parse mine >&-", 1, "xling: standard output: it is closed\n"),
        ("xling parse <&-", 1, "xling: standard input: it is closed"),
        ("xling parse missing 2>&-", 1, ""),
    ],
)
def test_redirected_and_closed_streams(mine, command, status, message):
    before, result = mine.read_bytes(), shell(command)
    assert (result.returncode, result.stdout, mine.read_bytes()) == (status, "", before)
    assert message in result.stderr and result.stderr.count("\n") <= 1


def test_parsing_leaves_no_telemetry_in_a_new_home(mine, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    subprocess.run(
        [XLING, "parse", mine], env=environment | {"HOME": str(home)}, check=True, capture_output=True
    )
    assert not os.listdir(home)


def test_a_bug_is_not_blamed_on_the_caller(xling, mine, monkeypatch):
    monkeypatch.setattr("xling_parser.cli.parse.load", lambda *_, **__: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        xling("parse", mine)


@pytest.mark.parametrize(
    ("command", "extra"), [("adapt", "adapt"), ("distill", "adapt"), ("export", "train")]
)
def test_a_missing_torch_names_the_extra(xling, monkeypatch, command, extra):
    def fail(module):
        raise ModuleNotFoundError(name="torch")

    monkeypatch.setattr("xling_parser.cli.main.import_module", fail)
    status, _, message = xling(command)
    assert status == 2 and f'pip install ".[{extra}]"' in message


def test_configs_are_copied_with_their_examples_and_edits_are_kept(xling, tmp_path, examples):
    folder = tmp_path / "configs"
    assert xling("configs", folder)[0] == xling("configs", folder)[0] == 0
    assert (folder / "examples/en-train.conllu").read_bytes() == (examples / "en-train.conllu").read_bytes()
    (folder / "fast.jsonnet").write_text("edited")
    assert xling("configs", folder)[0] == 2 and (folder / "fast.jsonnet").read_text() == "edited"
