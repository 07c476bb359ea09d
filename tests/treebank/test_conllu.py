import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xling_parser.treebank import conllu, files
from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import conllu_from_string, read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import Field


def rewritten(blocks):
    """The text, after taking some columns out and putting them back."""
    fields = Field.FORM, Field.HEAD, Field.DEPREL, Field.MISC
    return b"".join(b.with_columns({f: b.column(f) for f in fields}).text.tobytes() for b in blocks)


def row(number, form="a"):
    return f"{number}\t{form}\t_\tX\t_\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize("name", ["clean", "gold", "empty_node", "odd_words", "empty"])
def test_standard_files_come_back_byte_for_byte(inputs, name):
    path = inputs / f"{name}.conllu"
    assert rewritten(read_conllu(path)) == path.read_bytes()


def test_every_treebank_comes_back_byte_for_byte_and_holds_trees(treebanks):
    paths = sorted(treebanks.glob("**/*.conllu.xz"))
    assert paths
    for path in paths:
        blocks = list(read_conllu(path))
        assert rewritten(blocks) == lzma.decompress(path.read_bytes()), path
        assert all((gold_heads(block) == 0).sum() == len(block) for block in blocks)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t_", "\t"),
        lambda text: text.replace("_\n", "_ \t\n"),
        lambda text: text.replace("\n# sent_id = 2", "\n\ufeff# sent_id = 2"),
        lambda text: text.replace("sign\n", "sign\n\n"),
        lambda text: text.replace("\n2\t", "\n 2 \t").replace("VERB", "VERB "),
        lambda text: "\n".join(
            "\t".join(f'"{c}"' for c in r.split("\t")) if r else r for r in text.split("\n")
        ),
    ],
)
def test_untidy_layout_is_read_as_clean(inputs, tmp_path, save):
    clean = (inputs / "clean.conllu").read_bytes()
    (tmp_path / "saved").write_bytes(save(clean.decode()).encode())
    assert rewritten(read_conllu(tmp_path / "saved")) == clean


def test_quotes_are_undone_only_in_a_spreadsheets_file():
    plain = row(1, '""""') + "\n"
    [block] = conllu_from_string(plain)
    assert block.column(Field.FORM).values == ['""""']
    [block] = conllu_from_string('"# text = "" ,"' + "\t" * 9 + "\n" + plain)
    assert block.sentence(0).conllu == '# text = " ,\n' + row(1, '"') + "\n"


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma)])
def test_compressed_files_are_read_and_damage_is_named(inputs, tmp_path, suffix, module):
    clean, path = (inputs / "clean.conllu").read_bytes(), tmp_path / f"a.conllu{suffix}"
    with files.write_whole(path) as file:
        file.write(clean)
    assert module.decompress(path.read_bytes()) == clean == rewritten(read_conllu(path))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        list(read_conllu(path))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (row(1) + row("03-Apr"), 2, "the ID is '03-Apr'"),
        (row(1) + row("2-3") + row(2), 2, "ends before word 3"),
        (row(0), 1, "word 1 is due"),
        (row(1, ""), 1, "is empty"),
        (row(1)[:-1] + "\textra\n", 1, "found 11"),
        (row(""), 1, "the ID .* is empty"),
        ("# alone\n", 1, "no words"),
        ("".join(map(row, range(1, MAX_SENTENCE_WORDS + 2))), MAX_SENTENCE_WORDS + 1, "limit"),
    ],
    ids=range(8),
)
def test_faults_name_their_line(text, line, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        list(conllu_from_string(text))


def test_blocks_are_cut_by_words_however_the_bytes_arrive(examples, monkeypatch):
    text = (examples / "en-train.conllu").read_bytes() + b"# the end\n"
    monkeypatch.setattr(conllu, "BLOCK_WORDS", 50)
    whole = list(conllu.scan_conllu([text], "a"))
    monkeypatch.setattr(conllu, "_READ_AHEAD_BYTES", 10)
    dribbled = list(conllu.scan_conllu(text.splitlines(keepends=True), "a"))
    assert len(whole) > 5
    assert [block.lines.tolist() for block in whole] == [block.lines.tolist() for block in dribbled]
    assert rewritten(dribbled) == text
    lines = text.decode().split("\n")
    assert [lines[n - 1].split("\t")[1] for n in whole[-1].lines] == whole[-1].column(Field.FORM).to_list()


@given(st.lists(st.text("ab é", min_size=1, max_size=3), min_size=1, max_size=40), st.integers(1, 9))
def test_a_replaced_column_reads_back(values, length):
    [block] = conllu_from_string("".join(row(index % length + 1) for index in range(len(values))))
    changed = block.with_columns({Field.LEMMA: Column(range(len(values)), values)})
    assert changed.column(Field.LEMMA).to_list() == values
    assert [word.lemma for sentence in changed for word in sentence.words] == values


_CELLS = st.sampled_from(["1", "2", "1-2", "1.1", "0.1", "0", "_", "", " ", "#", "NOUN", '"', "é", "\ufeff"])
_LINES = st.text(max_size=5) | st.lists(_CELLS, min_size=9, max_size=11).map("\t".join)


@given(st.lists(_LINES | st.sampled_from([row(1)[:-1], row(2)[:-1], ""]), max_size=8))
def test_any_text_is_read_or_refused_with_a_line(lines):
    try:
        text = rewritten(conllu_from_string("\n".join(lines)))
    except InputError as error:
        assert error.line >= 1
    else:
        assert rewritten(conllu_from_string(text.decode())) == text


@pytest.mark.parametrize("block_words", [1, 100])
def test_a_comment_inside_a_sentence_is_named(inputs, monkeypatch, block_words):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", block_words)
    with pytest.raises(InputError, match="line 3: a comment stands inside"):
        list(read_conllu(inputs / "comment_inside_sentence.conllu"))
    with pytest.raises(InputError, match="line 4: the ID is 2"):
        list(conllu_from_string(row(1) + "\n# sent_id = 2\n" + row(2)))
