import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import STANDARD_COLUMNS, Field
from xling_parser.treebank.writing import BlockWriter

_CELLS = st.text("a|\\p=_", min_size=1, max_size=4) | st.just("NE=x")


def plus_file(columns, rows):
    return f"# global.columns = {' '.join(columns)}\n" + "".join("\t".join(row) + "\n" for row in rows) + "\n"


@given(st.permutations([*STANDARD_COLUMNS[2:], "NE", "A:B"]), st.integers(0, 10), st.randoms(), st.data())
def test_any_columns_come_back_as_they_were(others, count, random, data):
    columns = ["ID", "FORM", *others[:count]]
    random.shuffle(columns)
    rows = [[str(i) if name == "ID" else data.draw(_CELLS) for name in columns] for i in (1, 2)]
    text, file = plus_file(columns, rows), io.BytesIO()
    [block] = conllu_from_string(text)
    BlockWriter(file).write(block)
    assert file.getvalue().decode() == text
    assert block.column(Field.FORM).to_list() == [row[columns.index("FORM")] for row in rows]
    assert block.lines.tolist() == [2, 3]


def test_the_declared_columns_are_filled(xling, inputs):
    header, *rows = xling("parse", inputs / "plus_columns.conllup")[1].splitlines()
    assert header == "# global.columns = ID FORM LEMMA UPOS XPOS FEATS NE:TAG SRL HEAD DEPREL"
    assert [row.split("\t")[6:] for row in rows[:2]] == [
        ["B-LOC", "A0", "2", "nsubj"],
        ["O", "V", "0", "root"],
    ]


def test_missing_columns_are_added_and_the_result_can_be_scored(xling, tmp_path):
    source, parsed = tmp_path / "a.cupt", tmp_path / "parsed.cupt"
    source.write_text(
        plus_file(["FORM", "UPOS", "NE"], [["Paris", "PROPN", "B"], ["sleeps", "VERB", "O"]]) * 2
    )
    assert xling("parse", source, "--confidence", "-o", parsed)[0] == 0
    text = parsed.read_text()
    assert text.startswith("# global.columns = FORM UPOS NE HEAD DEPREL MISC\n") and text.count("#") == 1
    assert (
        text.count("Paris\tPROPN\tB\t2\tnsubj\t") == 2 and text.count("HeadProb=") == 4 and "NE=" not in text
    )
    assert xling("score", parsed, parsed)[0] == 0


def test_files_with_different_columns_are_not_joined(xling, inputs):
    status, _, message = xling("parse", inputs / "clean.conllu", inputs / "plus_columns.conllup")
    assert status == 1 and "plus_columns.conllup: its columns differ" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (plus_file(["ID", "UPOS"], [["1", "X"]]), "line 1: global.columns must name FORM"),
        (plus_file(["ID", "FORM", "form"], [["1", "a", "a"]]), "only once"),
        (plus_file(["ID", "FORM", "NE"], [["1", "a"]]), "line 2: expected 3 columns"),
        (
            plus_file(["ID", "FORM"], [["1", "a"]]) + plus_file(["FORM"], [["a"]]),
            "line 4: the columns change",
        ),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        list(conllu_from_string(text))
