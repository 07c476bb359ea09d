import csv

import pytest

import xling_parser
from xling_parser.parser import Parser
from xling_parser.suggesting import suggestions
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.word_list import ListedWord, read_word_list


@pytest.fixture
def corpus(examples, without_trees, tmp_path):
    path = tmp_path / "corpus.conllu"
    path.write_text(without_trees((examples / "cy.conllu").read_text("utf-8")), "utf-8")
    return path


@pytest.fixture
def has_learnt(monkeypatch):
    def pretend(conllu="", words=()):
        monkeypatch.setattr(Parser, "learnt", list(conllu_from_string(conllu)))
        monkeypatch.setattr(Parser, "listed_words", list(words))

    return pretend


def texts_of(conllu):
    return [sentence.text for block in conllu_from_string(conllu) for sentence in block]


def rows_of(word_list):
    return list(csv.DictReader(word_list.splitlines(), delimiter="\t"))


def test_sentences_come_parsed(xling, corpus, assert_trees):
    status, output, _ = xling("suggest", corpus, "--sentences", 4)
    assert status == 0 and assert_trees(output) == len(set(texts_of(output))) == 4
    assert set(texts_of(output)) < set(texts_of(corpus.read_text("utf-8")))


def test_learnt_sentences_are_left_out(xling, corpus, has_learnt, caplog):
    first = xling("suggest", corpus, "--sentences", 4)[1]
    has_learnt(first)
    rest = xling("suggest", corpus, corpus, "--sentences", 1000)[1]
    assert sorted(texts_of(first + rest)) == sorted(texts_of(corpus.read_text("utf-8")))
    assert "of the 1000 sentences" in caplog.text
    has_learnt(first + rest)
    assert xling("suggest", corpus, "--sentences", 1)[:2] == (0, "")


def test_words_come_as_a_list_that_reads_back(xling, corpus, tmp_path):
    path = tmp_path / "words.tsv"
    assert xling("suggest", corpus, "--words", 5, "-o", path)[0] == 0
    rows = rows_of(path.read_text("utf-8"))
    assert read_word_list(path) == [ListedWord(row["word"], row["upos"]) for row in rows] and len(rows) == 5
    words = [word for sentence in xling_parser.read(corpus) for word in sentence]
    for row in rows:
        tags = [word.upos for word in words if word.form.lower() == row["word"].lower()]
        assert int(row["count"]) == len(tags) and row["upos"] in tags
        assert f"[{row['word'].lower()}]" in row["example"].lower()


def test_words_with_a_known_tag_are_left_out(xling, corpus, has_learnt):
    words = [row["word"] for row in rows_of(xling("suggest", corpus, "--words", 5)[1])]
    learnt = f"1\t{words[1]}\t_\tNOUN\t_\t_\t_\t_\t_\t_\n2\t{words[2]}\t_\t_\t_\t_\t1\t_\t_\t_\n\n"
    has_learnt(learnt, [ListedWord(words[0], "NOUN")])
    assert [row["word"] for row in rows_of(xling("suggest", corpus, "--words", 3)[1])] == words[2:]


def test_a_long_example_is_cut_between_words():
    sentence = xling_parser.Sentence.from_words(["seventeen"] * 20 + ["x"] + ["seventeen"] * 20)
    side = " ".join(["seventeen"] * 6)
    assert suggestions._example(sentence, 21) == f"… {side} [x] {side} …"


def test_only_the_opening_of_a_huge_text_is_read(xling, corpus, examples, monkeypatch, caplog):
    monkeypatch.setattr(suggestions, "MOST_WORDS", 10)
    output = xling("suggest", corpus, examples / "fi.conllu", "--sentences", 1000)[1]
    assert sorted(texts_of(output)) == sorted(texts_of(corpus.read_text("utf-8")))
    assert "Choosing from the first" in caplog.text


@pytest.mark.parametrize(
    "options", [[], ["--words", 0], ["--sentences", -1], ["--words", 1, "--sentences", 1]]
)
def test_wrong_calls(xling, corpus, options):
    assert xling("suggest", corpus, *options)[:2] == (2, "")


def test_the_output_cannot_replace_the_corpus(xling, corpus):
    before = corpus.read_bytes()
    assert xling("suggest", corpus, "--sentences", 1, "-o", corpus)[0] == 2
    assert corpus.read_bytes() == before


def test_bad_input_is_named_and_leaves_the_output_whole(xling, inputs, tmp_path):
    output = tmp_path / "next.conllu"
    output.write_text("mine")
    status, _, message = xling(
        "suggest", inputs / "penn_tags.conllu", "--sentences", 1, "-o", output, "--force"
    )
    assert status == 1 and "penn_tags.conllu" in message and output.read_text() == "mine"


def test_a_corrected_round_is_replaced_only_by_force(xling, examples, tmp_path):
    (tmp_path / "round.conllu").write_text("corrected")
    call = "suggest", examples / "fr.conllu", "--sentences", 1, "-o", tmp_path / "round.conllu"
    assert xling(*call)[0] == 2 and (tmp_path / "round.conllu").read_text() == "corrected"
    assert xling(*call, "--force")[0] == 0 and "root" in (tmp_path / "round.conllu").read_text("utf-8")
