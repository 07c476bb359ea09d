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


def words_of(conllu, *columns):
    """Each sentence's words, with these columns joined by slashes."""
    sentences = [[line.split("\t") for line in part.split("\n")] for part in conllu.split("\n\n") if part]
    return [["/".join(row[c] for c in columns) for row in rows if row[0].isdecimal()] for rows in sentences]


TAGGED = "The\tDET\n3\tNUM\n,\tPUNCT\n#\tSYM\na/b\tNOUN\n.\tPUNCT\n\nHi\tINTJ\n!\tPUNCT\n"


@pytest.mark.parametrize(
    "text",
    [
        TAGGED,
        TAGGED.replace("\n\n", "\n"),
        TAGGED.replace("\t", " "),
        TAGGED.replace("\t", ";").replace("\n\n", "\n;\n"),
        TAGGED.replace(",", '","').replace("\t", ",").replace("\n\n", "\n,\n"),
        TAGGED.replace("\t", "/"),
        TAGGED.replace("\n", "\t\t\n").replace("DET", "det"),
        "Word\tUPOS\n# a comment\n" + TAGGED,
        '<doc id="1">\n<s>\n'
        + TAGGED.replace("\n\n", "\n</s>\n<s>\n").replace("\n.", "\n<g/>\n.")
        + "</s>\n",
        *[TAGGED.replace("\t", mark).replace("\n", " ").replace("  ", "\n") for mark in "/_|"],
    ],
    ids=range(12),
)
def test_tags_are_not_words(read, text):
    assert words_of(read(text), 1, 3) == [
        ["The/DET", "3/NUM", ",/PUNCT", "#/SYM", "a/b/NOUN", "./PUNCT"],
        ["Hi/INTJ", "!/PUNCT"],
    ]


def test_tokens_may_carry_tags(read):
    assert words_of(read("The/DET dog/NOUN", "tokens"), 1, 3) == [["The/DET", "dog/NOUN"]]
    assert words_of(read("a/b c_d e/f g/h", "tokens"), 1) == [["a/b", "c_d", "e/f", "g/h"]]


@pytest.mark.parametrize(
    ("name", "lengths"),
    [
        ("vertical.txt", [5, 6]),
        ("vertical_tagged.tsv", [5]),
        ("slash_tagged.txt", [5]),
        ("number_first.txt", [5]),
    ],
)
def test_the_awkward_files_are_read(inputs, name, lengths):
    assert list(map(len, words_of(conllu(read_blocks(inputs / name)), 1))) == lengths


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "Mr.\nLi\nleft\nNew York\ntoday\n.\n”\nWhy\n?\n!\nNo",
            ["Mr.|Li|left|New York|today|.|”", "Why|?|!", "No"],
        ),
        ("Go\n!\nhe\nsaid\n\n\nNo\n", ["Go|!|he|said", "No"]),
        ("Sinh viên\nđã\ntrở về\nnhà\n.\n", ["Sinh viên|đã|trở về|nhà|."]),
        (",, PUNCT\n# X\nja INTJ\nen CCONJ\nnee INTJ", [",,|#|ja|en|nee"]),
        ("我\n喜欢\n猫\n。\n", ["我|喜欢|猫|。"]),
    ],
)
def test_one_word_a_line(read, text, sentences):
    assert ["|".join(words) for words in words_of(read(text), 1)] == sentences


@pytest.mark.parametrize(
    "text",
    [
        "我喜欢猫。\n他也喜欢。\n你呢？\n",
        "床前明月光\n疑是地上霜\n举头望明月\n",
        "ฉันชอบแมว\nเขาไปตลาด\nวันนี้ฝนตก\n",
        "Yes.\nNo.\nQujanaq!\n",
        "AC/DC and/or TCP/IP",
        "[1] A note.\n{curly} words\n",
        "(A) (B) are options.",
        "\tAn indented line.\n\tAnd another.\n",
        "Preface\n2 BOOK ONE PART TWO\n",
    ],
)
def test_prose_stays_prose(read, text):
    assert read(text) == read(text, "text")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"My corpus\n\n{ROW}\n", "line 1: no tabs in 'My corpus'.*a comment starts with #"),
        ("1\tThe dog sleeps.\n2\tThe cat eats.\n", "line 1.*--input text"),
        ("The\tDT\ndog\tNN\nran\tVBD\n", "line 1: 'DT' is not a universal tag"),
        ("The/DT old/JJ dog/NN ran/VBD ./.", "'DT' is not a universal tag"),
        ("The\tthe\tDET\ndog\tdog\tNOUN\nran\trun\tVERB\n", "line 1: expected a word and at most a tag"),
        ("My corpus\n" + TAGGED, "line 1: expected a word and its tag"),
        (TAGGED.replace("a/b", ""), "line 5: there is a tag but no word"),
        ("a\tThe dog sleeps.\nb\tThe cat eats.\n", "this is a table"),
        ('{"words": ["Hi"]}\n', "this is JSON"),
        ("<!DOCTYPE html>\n<p>Hi</p>", "HTML"),
        ("{\\rtf1 Hi}", "RTF"),
        ("( (S (NP (NNS Dogs)) (VP (VBP bark))))", "bracketed tree"),
    ],
    ids=range(12),
)
def test_other_structure_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, "text")


@pytest.mark.parametrize("format", [None, *FORMATS])
def test_an_endless_line_is_refused_before_it_is_read(monkeypatch, format):
    source = io.BytesIO(b"# sent_id = 1\n" + b"a " * 10_000_000)
    source.close = lambda: None
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(source))
    with pytest.raises(InputError, match="line 2: .*limit"):
        list(read_blocks("-", format))
    assert source.tell() < 5_000_000


def test_tags_that_are_all_x_are_no_tags(read, inputs, monkeypatch):
    path = inputs / "placeholder_tags.conllu"
    text = path.read_text("utf-8")
    assert read(text) == conllu(read_conllu(path)) == text.replace("X", "_")
    assert words_of(read("The/X dog/X"), 3) == [["_", "_"]]
    foreign = text.replace("X\t_\t_", "X\t_\tForeign=Yes")
    assert read(foreign) == foreign
    monkeypatch.setattr("xling_parser.treebank.conllu.BLOCK_WORDS", 1)
    assert read(text * 3) == text.replace("X", "_") * 3
    assert read(f"{ROW}\n\n{text}") == f"{ROW}\n\n{text}"
