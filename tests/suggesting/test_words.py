from xling_parser.suggesting.corpus import Corpus
from xling_parser.suggesting.words import words_to_tag


def test_the_commonest_words_come_in_their_usual_spelling(blocks_of):
    corpus = Corpus(blocks_of(["The cat saw Ana , , ,", "Ana fed the cat 7 7 7 7"], ["the end", "the end"]))
    found = words_to_tag(corpus, 3)
    assert [(word.form, word.frequency) for word in found] == [("the", 3), ("cat", 2), ("Ana", 2)]
    assert found[0].occurrences == [(1, 3), (0, 1), (2, 1)]


def test_known_words_are_left_out(blocks_of):
    corpus = Corpus(blocks_of(["a a b ."]))
    assert [word.form for word in words_to_tag(corpus, 5, known=["A"])] == ["b"]
    assert words_to_tag(Corpus([]), 5) == []
