from itertools import count

import pytest

from xling_parser.text.splitting import blocks_of_text_pieces
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.formats import read_blocks
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tokens import blocks_of_words


def forms(blocks):
    return [[word.form for word in sentence.words] for block in blocks for sentence in block]


def test_words_and_tagged_words_become_conllu():
    [block] = blocks_of_words([["#", "New York"], [("Les", "det"), ["et", "CONJ"]]])
    assert block.sentence(0).metadata == {"sent_id": "1", "text": "# New York"}
    assert [word.upos for sentence in block for word in sentence.words] == ["_", "_", "DET", "CCONJ"]
    assert block.lines.tolist() == [1, 1, 2, 2]


def test_words_are_tidied_as_the_validator_demands():
    assert forms(blocks_of_words([[" a ", "b  c", "e\u0301", "x\u2028y"]])) == [["a", "b c", "é", "x\u2028y"]]


@pytest.mark.parametrize(
    ("sentence", "error", "message"),
    [
        ([], InputError, "sentence 2: there are no words"),
        (["a", ""], InputError, "sentence 2, word 2: the word is empty"),
        (["\xa0"], InputError, "sentence 2, word 1: the word is empty"),
        (["a\tb"], InputError, "sentence 2, word 1: .* tab"),
        (["a\n"], InputError, "sentence 2, word 1: .* line break"),
        (["\ud800"], InputError, "sentence 2, word 1: .* not text"),
        ([("dog", "NN")], InputError, "sentence 2, word 1: 'NN' is not a universal tag"),
        (["a"] * (MAX_SENTENCE_WORDS + 1), InputError, "sentence 2: .* limit"),
        ("Dogs bark", TypeError, "sentence 2 is 'Dogs bark'; expected a list"),
        (None, TypeError, "sentence 2 is None"),
        (["a", 3], TypeError, "sentence 2, word 2 is 3"),
        ([("a", "X", "b")], TypeError, "sentence 2, word 1 is"),
    ],
)
def test_faults_name_the_sentence_and_word(sentence, error, message):
    with pytest.raises(error, match=message):
        list(blocks_of_words([["fine"], sentence]))


def test_a_string_is_not_a_list_of_sentences():
    with pytest.raises(TypeError, match="parse_text"):
        blocks_of_words("Dogs bark")


def test_an_endless_source_is_read_lazily_and_keeps_its_numbers():
    blocks = blocks_of_words(["w" * 200] * 10 for _ in count())
    first, second = next(blocks), next(blocks)
    assert second.lines[0] == len(first) + 1 == int(second.sentence(0).metadata["sent_id"])


def test_a_file_has_a_sentence_on_each_line(tmp_path):
    path = tmp_path / "tokens.txt"
    path.write_bytes('\ufeff# a\t"b"  \r\n\r\n1\xa0000\xa0x\u2028y\u3000z'.encode())
    [block] = read_blocks(path, "tokens", split_text=blocks_of_text_pieces)
    assert forms([block]) == [["#", "a", '"b"'], ["1\xa0000", "x", "y", "z"]]
    assert block.lines.tolist() == [1, 1, 1, 3, 3, 3, 3]


def test_a_long_line_is_refused_by_its_number(tmp_path):
    path = tmp_path / "tokens.txt"
    path.write_text("a b\n\n" + "c " * (MAX_SENTENCE_WORDS + 1))
    with pytest.raises(InputError, match=r"tokens.txt, line 3: .* limit"):
        list(read_blocks(path, "tokens", split_text=blocks_of_text_pieces))
