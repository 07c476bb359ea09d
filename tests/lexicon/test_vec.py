import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xling_parser.lexicon import table as table_module
from xling_parser.lexicon.matrix import read_matrix, write_matrix
from xling_parser.lexicon.table import UNKNOWN, VectorTable
from xling_parser.lexicon.vec import read_vec
from xling_parser.treebank import files
from xling_parser.treebank.errors import InputError

pytestmark = pytest.mark.usefixtures("private_cache")

ROWS = "dog 1 -2.5 \r\n\r\na\xa0b\t.5\t+1E1\n\xa0 0 3.\ne\u0301 4 4\ndog 9 9\nUS 5 5\nus 6 6"


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "a.vec"

    def write(text):
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture(params=[1, 1 << 20])
def any_chunks(request, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_CHARACTERS", request.param)


@pytest.mark.parametrize("header", ["", "7 2\n", "\ufeff\n\n\n7 2 \n"])
def test_lookup(tmp_path, header, any_chunks):
    path = tmp_path / "a.vec.xz"
    path.write_bytes(lzma.compress((header + ROWS).encode(), preset=0))
    table = VectorTable(path)
    assert table.words() == ["dog", "a\xa0b", "\xa0", "é", "dog", "US", "us"]
    assert table.vectors[:3].tolist() == [[1, -2.5], [0.5, 10], [0, 3]]
    words = ["dog", "DOG", "é", "E\u0301", "US", "Us", "cat"]
    assert table.rows(words).tolist() == [0, 0, 3, 3, 5, 6, UNKNOWN]


@given(st.lists(st.floats(-6e4, 6e4), min_size=2, max_size=5), st.sampled_from(["", ".4f", ".18e", ".40f"]))
def test_numbers_are_read_as_python_reads_them(write, values, style):
    cells = [format(value, style) for value in values]
    [(_, vectors)] = read_vec(write(" ".join(["word", *cells])))
    np.testing.assert_allclose(vectors[0], list(map(float, cells)), rtol=1e-6, atol=1e-37)


@given(st.text(" \t\n0129.-ea\xa0", max_size=30))
def test_any_file_gives_finite_vectors_or_an_input_error(write, text):
    try:
        runs = list(read_vec(write(text)))
    except InputError:
        return
    assert all(len(words) == len(vectors) and np.isfinite(vectors).all() for words, vectors in runs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1 2\n\nb 1", "line 3: expected 2 numbers after 'b', found 1"),
        ("2 2\na 1 2 3", "line 2: expected 2 numbers after 'a', found 3"),
        ("1 999999999999\na 1 2", "line 2: expected 999999999999 numbers"),
        *[
            (f"a 1 2\nb 1 {cell}", f"line 2: '{cell}' is not a number")
            for cell in ["nan", "inf", "0,5", "1e9", "1e", "-", ".", "1.2.3"]
        ],
        ("3 2\na 1 2\nb 1 2\n\n", "line 3: the file ends after 2 of the 3 words"),
        ("1 2\na 1 2\nb 1 2", "line 3: the header promises 1 words"),
        ("\na,1,2", "line 2: expected a header"),
        ("\n", "there are no vectors"),
    ],
)
def test_faults_are_located_and_leave_no_cache(write, private_cache, text, message, any_chunks):
    with pytest.raises(InputError, match=message):
        VectorTable(write(text))
    assert not list((private_cache / "vectors").iterdir())


def test_max_words_reads_no_further(write, any_chunks):
    assert VectorTable(write("9 2\na 1 2\nb 3 4\nbroken"), 2).words() == ["a", "b"]


def test_a_file_is_converted_once_and_again_when_it_changes(write, monkeypatch):
    VectorTable(write("a 1 2"))
    path = write("a 1 2\nb 3 4")
    VectorTable(path)
    monkeypatch.delattr(table_module, "read_vec")
    assert VectorTable(path).words() == ["a", "b"]


def test_a_matrix_comes_back(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(4, 4)).astype(np.float32)
    write_matrix(tmp_path / "m.txt.gz", matrix)
    np.testing.assert_array_equal(read_matrix(tmp_path / "m.txt.gz", 4), matrix)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0\n0", "line 2: expected 2 numbers"),
        ("1 0\n0 nan", "line 2: 'nan' is not"),
        ("1 0\n0,5 1", "line 2: '0,5' is not"),
        ("1 0", "line 1: the matrix ends after 1 of 2 rows"),
        ("2 2\n1 0\n0 1", "line 3: expected 2 rows"),
    ],
)
def test_matrix_faults_are_located(write, text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(write(text), 2)


def test_an_undecodable_word_is_passed_over_but_not_a_whole_other_encoding(tmp_path, any_chunks):
    path = tmp_path / "a.vec"
    path.write_bytes(b"3 2\n\xe2\x80 1 2\na 3 4\n\xc3\xa9 5 6\n")
    table = VectorTable(path)
    assert (table.words(), table.vectors.tolist()) == (["a", "é"], [[3, 4], [5, 6]])
    path.write_bytes(b"a 1 2\n\xe9 1 2\n" * 20)
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        VectorTable(path)
