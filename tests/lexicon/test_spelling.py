import numpy as np

from xling_parser.lexicon.cues import CUE_COUNT, WordStatistics, word_cues
from xling_parser.lexicon.ngrams import NgramIndex, commonest_keys, ngram_keys
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import Field


def ngrams(word):
    """The definition, without hashes."""
    word = word.lower()
    sized = [("prefix", word[:n]) for n in range(1, min(len(word), 4) + 1)]
    sized += [("suffix", word[-n:]) for n in range(1, min(len(word), 5) + 1)]
    return {("word", word), *sized, *(("inner", word[n : n + 3]) for n in range(min(len(word) - 2, 12)))}


def test_words_share_keys_just_where_they_share_ngrams():
    words = ["walking", "Talking", "walk", "a", "İ", "ǂgâ😀", "king", "antidisestablishment"]
    keys = [set(row[:-1].tolist()) - {0} for row in ngram_keys(words)]
    for word, own in zip(words, keys, strict=True):
        assert [len(own & other) for other in keys] == [len(ngrams(word) & ngrams(other)) for other in words]


def test_the_index_finds_the_commonest_ngrams_and_no_others():
    index = NgramIndex(commonest_keys(["abc", "xyz"], np.array([5, 1]), 9))
    known, unknown = index.rows(["abc", "XYZ"])
    assert sorted(known[known > 0]) == list(range(1, 10)) and not unknown.any()


def test_cues_tell_an_article_from_a_noun_and_a_short_text_has_none(examples):
    [block] = read_conllu(examples / "en-train.conllu")
    forms = block.column(Field.FORM)
    cues = dict(
        zip(forms.to_list(), word_cues(WordStatistics.count(forms, block.offsets), forms), strict=True)
    )
    frequency, ends_clause = 3, 10
    assert cues["the"][frequency] > cues["father"][frequency] and cues["the"][ends_clause] < 0
    short = block.part(0, 2)
    assert WordStatistics.count(short.column(Field.FORM), short.offsets) is None
    assert word_cues(None, forms).shape == (block.word_count, CUE_COUNT)
