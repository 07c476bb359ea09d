from pathlib import Path

import numpy as np
import pytest

from xling_parser.lexicon import procrustes
from xling_parser.lexicon.matrix import read_matrix

DIM, WORDS = 8, 200
CALL = "align", "source.vec", "target.vec", "-o", "matrix.txt"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, private_cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(procrustes, "_ROWS_AT_ONCE", 64)


def write_spaces(target_prefix="s", noise=0.0):
    """A source space and its rotation, whose file lists the words backwards."""
    random = np.random.default_rng(0)
    rotation, _ = np.linalg.qr(random.normal(size=(DIM, DIM)))
    source = random.normal(size=(WORDS, DIM))
    target = source @ rotation + noise * random.normal(size=source.shape)
    for name, prefix, vectors, step in ("source", "s", source, 1), ("target", target_prefix, target, -1):
        rows = [f"{prefix}{i} {' '.join(map(str, vector))}\n" for i, vector in enumerate(vectors)]
        Path(f"{name}.vec").write_text("".join(rows[::step]))
    return source, target, rotation


def test_identical_words_recover_a_rotation(xling):
    *_, rotation = write_spaces()
    status, output, messages = xling(*CALL)
    assert (status, output) == (0, "")
    assert "Pairs used: 200\nHeld-out precision: 100.0% of 20 words" in messages
    np.testing.assert_allclose(read_matrix("matrix.txt", DIM), rotation, atol=1e-3)


def test_a_word_list_gives_scipys_solution(xling):
    linalg = pytest.importorskip("scipy.linalg")
    source, target, _ = write_spaces("t", noise=0.5)
    pairs = "".join(f"S{i}  t{i} \r\n" for i in range(100))
    Path("words.txt").write_text(pairs + '\n"s0"\t"t0"\nice cream\tglace\n')
    assert "Pairs used: 100 (1 more lack a vector)" in xling(*CALL, "--dictionary", "words.txt")[2]
    units = [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (source, target)]
    expected, _ = linalg.orthogonal_procrustes(units[0][:100], units[1][:100])
    np.testing.assert_allclose(read_matrix("matrix.txt", DIM), expected, atol=1e-3)


def test_unrelated_spaces_show_a_low_precision():
    write_spaces(noise=1000)
    assert procrustes.align("source.vec", "target.vec").precision < 0.1


@pytest.mark.parametrize(
    ("words", "options", "status", "message"),
    [
        ("", [], 1, "shares no word with target.vec"),
        ("", ["--max-words", "0"], 2, "expected 1 or more"),
        ("", ["--dictionary", "words.txt"], 1, "words.txt: no pair"),
        ("t1 s1\n", ["--dictionary", "words.txt"], 1, "no pair has its first word in source.vec"),
        ("s1 t1\ns2,t2\n", ["--dictionary", "words.txt"], 1, "words.txt, line 2: expected a word and"),
        ("", ["--dictionary", "missing.txt"], 1, "missing.txt: No such file"),
    ],
)
def test_faults_write_no_matrix(xling, words, options, status, message):
    write_spaces("t")
    Path("words.txt").write_text(words)
    result = xling(*CALL, *options)
    assert result[0] == status and message in result[2]
    assert not Path("matrix.txt").exists()


def test_dimensions_must_agree(xling):
    write_spaces()
    Path("target.vec").write_text("s1 1 2\n")
    assert "have 8 features, but those of target.vec have 2" in xling(*CALL)[2]
