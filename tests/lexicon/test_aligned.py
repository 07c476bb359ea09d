import pytest

from xling_parser.compute import Compute
from xling_parser.lexicon.base import AlignedSettings
from xling_parser.lexicon.kinds import create_lexicon
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError

SENTENCE = "".join(f"{i}\t{form}" + "\t_" * 8 + "\n" for i, form in enumerate(["Chat", "dog"], 1)) + "\n"
ENGLISH, FRENCH = [[1, 0], [2, 0]], [[3, 4], [0, 0]]


@pytest.fixture
def look_up(tmp_path, monkeypatch, private_cache):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "en.vec").write_text("chat 1 0\ndog 2 0\n")
    (tmp_path / "fr.vec").write_text("chat 3 4\n")
    (tmp_path / "fr.txt").write_text("0 1\n-1 0\n")

    def look_up(name, text=SENTENCE, **options):
        lexicon = create_lexicon(AlignedSettings(**{"vectors": "{lang}.vec", "dim": 2, **options}), Compute())
        [block] = conllu_from_string(text, name)
        heard = []
        vectors = lexicon.vectors(block, heard.append)
        assert sum(heard) == block.word_count
        return vectors.tolist()

    return look_up


@pytest.mark.parametrize("name", ["en_data/fr_gsd-ud-test.conllu.xz", "fr.conllu", "fr-dev.conllu"])
def test_the_name_gives_the_language_and_no_word_is_borrowed(look_up, name):
    assert look_up(name) == FRENCH


def test_a_comment_overrides_the_name_for_its_sentence_and_the_option_overrides_both(look_up):
    text = f"# lang = en\n{SENTENCE}# text = # lang = en\n{SENTENCE}#lang=en\n{SENTENCE}# lang = de\n"
    assert look_up("fr.conllu", text) == ENGLISH + FRENCH + ENGLISH
    assert look_up("en.conllu", text, language="fr") == FRENCH * 3


def test_matrices_map_all_but_the_pivot(look_up):
    text = f"{SENTENCE}# lang = en\n{SENTENCE}"
    assert look_up("fr.conllu", text, matrices="{lang}.txt", pivot="en") == [[-4, 3], [0, 0], *ENGLISH]
    with pytest.raises(InputError, match=r"line 5: .* no matrix en.txt.*`pivot`"):
        look_up("fr.conllu", text, matrices="{lang}.txt")


def test_max_words(look_up):
    assert look_up("en.conllu", max_words=1) == [[1, 0], [0, 0]]


@pytest.mark.parametrize(
    ("name", "comment", "options", "message"),
    [
        ("corpus.conllu", "", {}, "corpus.conllu, line 1: the sentence's language is unknown"),
        ("dev.conllu", "", {}, "name gives the language 'dev', but there is no vector file dev.vec"),
        ("fr.conllu", "# lang = ../fr\n", {}, "line 2: .* expected a code"),
        ("fr.conllu", "", {"dim": 3}, "fr.vec: its vectors have 2 features, but `dim` is 3"),
        ("fr.conllu", "", {"vectors": "en.vec"}, "put {lang} where"),
        ("fr.conllu", "", {"max_words": 0}, "expected 1 or more"),
    ],
)
def test_faults(look_up, name, comment, options, message):
    with pytest.raises(ValueError, match=message):
        look_up(name, comment + SENTENCE, **options)
