import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

XLING = Path(sys.executable).with_name("xling")


def test_a_pipe_is_parsed_in_any_locale_without_torch(xling, inputs):
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    clean = inputs / "clean.conllu"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", XLING, "parse"],
        input=clean.read_bytes(),
        capture_output=True,
        env=environment,
    )
    assert result.stdout.decode() == xling("parse", clean)[1]
    assert b"torch" not in result.stderr and b"allennlp" not in result.stderr


def test_several_files_are_joined_and_the_output_may_be_an_input(xling, inputs, examples, tmp_path):
    copy = tmp_path / "copy.conllu"
    copy.write_bytes((inputs / "clean.conllu").read_bytes())
    expected = xling("parse", copy)[1] + xling("parse", examples / "ja.conllu")[1]
    assert xling("parse", copy, examples / "ja.conllu", "-o", copy) == (0, "", "")
    assert copy.read_text("utf-8") == expected


def test_a_failed_run_leaves_the_old_output(xling, inputs, tmp_path):
    output = tmp_path / "out.conllu"
    output.write_text("old")
    assert xling("parse", inputs / "clean.conllu", inputs / "short_row.conllu", "-o", output)[0] == 1
    assert output.read_text() == "old" and os.listdir(tmp_path) == ["out.conllu"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_output(tmp_path, stop):
    output = tmp_path / "out.conllu"
    output.write_text("old")
    with subprocess.Popen(
        [XLING, "parse", "-o", output],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A job started in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(os.listdir(tmp_path)) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert output.read_text() == "old" and os.listdir(tmp_path) == ["out.conllu"]


def test_head_ends_quietly(examples, tmp_path):
    (tmp_path / "long.conllu").write_bytes((examples / "en-train.conllu").read_bytes() * 200)
    command = f"set -o pipefail; '{XLING}' parse long.conllu | head -n 1"
    result = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stderr, result.stdout.count(b"\n")) == (0, b"", 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_named(xling, inputs):
    status, _, message = xling("parse", inputs / "clean.conllu", "-o", "/dev/full")
    assert status == 1 and "No space left" in message


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.conllu"], 1, "missing.conllu: No such file"),
        (["cycle.conllu", "--keep-heads"], 1, "cycle.conllu, line 14: in the sentence 'loop'"),
        (["head_out_of_range.conllu", "--keep-heads"], 1, "line 1"),
        (["clean.conllu", "--model", "fastest"], 1, "fast, accurate"),
        (["clean.conllu", "--threads", "0"], 2, "threads"),
        (["clean.conllu", "--device", "gpu"], 2, "cuda"),
        (["clean.conllu", "--input", "xml"], 2, "invalid choice"),
        (["clean.conllu", "--fill", "lemmas"], 2, "cannot fill 'lemmas'"),
        (["-", "-"], 2, "only once"),
    ],
)
def test_failures_have_a_message_and_a_status(xling, inputs, monkeypatch, arguments, status, message):
    monkeypatch.chdir(inputs)
    found_status, output, found_message = xling("parse", *arguments)
    assert (found_status, output) == (status, "") and message in found_message


def test_a_profile_is_estimated_saved_shown_and_used(xling, examples, tmp_path, without_trees, assert_trees):
    unparsed, saved = tmp_path / "ja.conllu", tmp_path / "ja.json"
    unparsed.write_text(without_trees((examples / "ja.conllu").read_text("utf-8")), "utf-8")
    shown = xling("order", unparsed, "-o", saved)[1]
    relations = json.loads(saved.read_text())["relations"]
    assert relations["case"]["before"] < 0.2 and relations["obl"]["before"] > 0.7
    assert "Nearest languages" in shown and "Japanese" in shown
    assert shown == xling("order", examples / "ja.conllu", "--estimate")[1]
    assert "Japanese" in xling("order", saved)[1]
    assert assert_trees(xling("parse", unparsed, "--order", saved)[1]) == 15
