import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.word_list import ListedWord, read_word_list, write_word_list

WORDS = [
    ListedWord("cŵn", "NOUN", "ci", "Gender=Masc|Number=Plur"),
    ListedWord("a", "CCONJ"),
    ListedWord("a", "PRON"),
    ListedWord(",", "PUNCT"),
    ListedWord('"', "PUNCT"),
    ListedWord("#", "SYM"),
    ListedWord("Efrog Newydd", "PROPN"),
]
CLEAN = (
    'cŵn\tNOUN\tci\tGender=Masc|Number=Plur\na\tCCONJ\na\tPRON\n,\tPUNCT\n"\tPUNCT\n#\tSYM\n'
    "Efrog Newydd\tPROPN\n"
)
QUOTED = CLEAN.replace('"', '""""').replace(",", '","')


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "words.txt"

    def read(text):
        path.write_bytes(text.encode())
        return read_word_list(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", "; "),
        CLEAN.replace("a\t", "a\t\t").replace("#\t", "#  "),
        CLEAN.replace("NOUN", "noun").replace("CCONJ", "Conj").replace("ŵ", "w\u0302"),
        CLEAN.replace("Gender=Masc|Number=Plur", "Number=Plur | Gender=Masc"),
        "# Welsh words, with the tag X for none\n# ci\tNOUN\n\n" + CLEAN + "\t\t\nheb\t\nhen\nhwn\t_\n",
        QUOTED,
        "sep=;\nMy list;;\n;;\nWord;Part of speech;Lemma;Features\n" + QUOTED.replace("\t", ";") + "heb;;\n",
        "My list of words\nform,UPOS,lemma,feats\n" + QUOTED.replace("\t", ","),
    ],
    ids=range(13),
)
def test_a_list_reads_the_same_however_it_is_typed_or_saved(read, text):
    assert read(text) == WORDS


def test_a_header_names_the_columns(read):
    text = 'count,tag,note,word\n5,noun,"two\nlines",tag\n4,,NOUN,word\n3,VERB,,runs\n'
    assert read(text) == [ListedWord("tag", "NOUN"), ListedWord("runs", "VERB")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tDET\ndog\tNN\n", "line 2: 'NN' is not a universal tag"),
        ("dog\tNUON\na\tDET\n", "line 1: 'NUON'"),
        ("run\tNOUN/VERB\n", "several lines"),
        ("a\tDET\n\tNOUN\n", "line 2: there is a tag but no word"),
        ("dog\tNOUN\tdog\tplural\n", "expected pairs"),
        ("dog\tNOUN\tNumber=Sing\n", "column of the lemma"),
        ("#NAME?,PART\n", "formula"),
        ('a,DET\n"dog,NOUN\nran,VERB\n', "line 2: a cell opens with a quotation mark"),
        ("word\tupos\ndog\t\n", "no word has a tag"),
        ("a,DET\nran,VERB\ndog NOUN\n", "line 3: expected ',' between"),
        ("", "no word has a tag"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


_FORMS = st.text("a\"'=+-@#,;_é", min_size=1, max_size=4) | st.sampled_from(["word", "tag", "X", "a b"])
_WORDS = st.tuples(_FORMS, st.sampled_from(["NOUN", "X"]), _FORMS).map(lambda cells: ListedWord(*cells))


@given(st.lists(_WORDS, min_size=1, unique=True), _FORMS)
def test_what_is_written_reads_back_and_holds_no_formula(read, words, example):
    file, listed = io.BytesIO(), [*words, ListedWord("untagged", "_")]
    write_word_list(file, listed, {"count": range(len(listed)), "example": [f"{example}\t\n"] * len(listed)})
    text = file.getvalue().decode()
    assert read(text) == words
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter="\t") for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
