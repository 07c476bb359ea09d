import gzip
import io
from functools import partial

import pytest

from xling_parser.text.splitting import blocks_of_text_pieces
from xling_parser.treebank import files, formats
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.formats import FORMATS

read_blocks = partial(formats.read_blocks, split_text=blocks_of_text_pieces)
ROW = "1\tDogs\t_\tNOUN\t_\t_\t_\t_\t_\t_"


def conllu(blocks):
    return b"".join(block.text.tobytes() for block in blocks).decode()


@pytest.fixture
def read(monkeypatch):
    def read(text, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode(errors="surrogateescape"))))
        return conllu(read_blocks("-", *arguments))

    return read


@pytest.mark.parametrize("opening", ["", "\ufeff\n \n# a comment\n"])
def test_conllu_is_recognised_in_a_pipe(read, opening):
    assert read(opening + ROW).endswith(ROW + "\n\n")


@pytest.mark.parametrize(
    "text",
    [
        ROW.replace("\t", " "),
        ROW.replace("\t", ","),
        "1\tDogs",
        "1 Dogs dog NOUN",
        ROW.replace("1", "ID"),
        "# sent_id = 1\nDogs",
    ],
)
def test_broken_conllu_is_not_taken_for_prose(read, text):
    with pytest.raises(InputError, match="standard input, line"):
        read(text)


@pytest.mark.parametrize("text", ["1 Introduction", "1. Dogs bark", "3 X rays", "# Title", "1,000 dogs ran"])
def test_prose_is_not_taken_for_conllu(read, text):
    assert f"# text = {text[:2]}" in read(text)


@pytest.mark.parametrize("name", ["a.conllu.gz", "a.CONLL.gz"])
def test_the_name_decides_first(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"Dogs bark."))
    with pytest.raises(InputError, match="line 1: no tabs"):
        list(read_blocks(tmp_path / name))
    assert "# text = Dogs bark." in conllu(read_blocks(tmp_path / name, "text"))


@pytest.mark.parametrize("format", ["tokens", "text"])
def test_ids_go_on_from_first_id(read, format):
    output = read("A b\nC d\n", format, 7)
    assert "sent_id = 7" in output and "sent_id = 8" in output


@pytest.mark.parametrize("format", [None, *FORMATS])
def test_empty_input_and_bad_bytes(read, format):
    assert read("", format) == read(" \n\n", format) == ""
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        read("#\n\udce9", format)


def test_pieces_are_joined_into_lines(tmp_path, monkeypatch):
    path = tmp_path / "a.conllu"
    path.write_bytes(f"{ROW}\r\n\r\n{ROW}".encode())
    expected = conllu(read_conllu(path))
    monkeypatch.setattr(files, "_CHUNK_CHARACTERS", 5)
    assert conllu(read_blocks(path)) == expected


def test_an_unknown_format_is_a_wrong_call():
    with pytest.raises(ValueError, match="expected one of conllu, tokens, text"):
        read_blocks("-", "xml")
