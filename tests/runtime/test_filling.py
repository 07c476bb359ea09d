import codecs
import logging

import pytest

import xling_parser
from xling_parser import UsageError

TEXT = "My sisters were reading the old books in their garden."


def columns(sentence, name):
    return [getattr(word, name) for word in sentence]


@pytest.fixture(scope="module")
def tagged(accurate):
    return [[(word.form, word.upos) for word in accurate.parse_text(TEXT)[0]]]


def test_untagged_words_get_every_column(accurate):
    [sentence] = accurate.parse_text(TEXT)
    assert columns(sentence, "lemma")[1:4] == ["sister", "be", "read"]
    assert (sentence[0].deprel, sentence[1].feats) == ("nmod:poss", "Number=Plur")


def test_tagged_words_get_only_what_is_asked_for(tagged):
    parser = xling_parser.load("fast")
    [plain], [filled] = parser.parse(tagged), parser.with_options(fill="lemma").parse(tagged)
    assert set(columns(plain, "lemma") + columns(plain, "feats") + columns(filled, "feats")) == {"_"}
    assert (
        ":" not in "".join(columns(plain, "deprel") + columns(filled, "deprel"))
        and filled[1].lemma == "sister"
    )


def test_what_the_user_filled_in_stays(accurate):
    given = accurate.split(TEXT)[0].with_words(
        {1: {"deprel": "nmod"}, 2: {"lemma": "sis", "feats": "Own=Yes"}}
    )
    [sentence] = accurate.with_options(keep_heads=True).parse([given])
    assert (sentence[0].deprel, sentence[1].lemma, sentence[1].feats) == ("nmod", "sis", "Own=Yes")


def test_another_language_and_the_english_only_model_get_no_english_lemmas(accurate, tagged):
    assert set(columns(accurate.with_options(language="xyz").parse_text(TEXT)[0], "lemma")) == {"_"}
    with pytest.raises(UsageError, match="knows no lemmas"):
        xling_parser.load("fast-en").with_options(fill="lemma").parse(tagged)
    with pytest.raises(UsageError, match="cannot fill 'glosses'"):
        accurate.with_options(fill="lemma,glosses")


@pytest.fixture
def messages(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("xling_parser"), "propagate", True)
    caplog.set_level(logging.INFO)
    return lambda part: [message for message in caplog.messages if part in message]


def test_the_choice_of_accurate_is_explained_before_it_is_opened(messages, monkeypatch):
    parser = xling_parser.load()
    monkeypatch.delattr("xling_parser.parser.read_model")
    with pytest.raises(NameError):
        parser.parse_conllu("1\tDogs\t_\tNOUN\t_\t_\t_\t_\t_\t_\n2\tbark\t_\t_\t_\t_\t_\t_\t_\t_")
    assert len(messages("line 2: a word has no UPOS tag, so the model is `accurate`")) == 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_on_a_terminal_fast_points_to_accurate(messages, monkeypatch, tagged, is_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    parser = xling_parser.load()
    parser.parse(tagged + tagged), parser.parse(tagged)
    assert len(messages("`accurate` is about")) == is_terminal


def test_deps_that_no_longer_match_are_kept_and_named_once(messages):
    rows = "1\tDogs\t_\tNOUN\t_\t_\t{0}\t{1}\t{0}:{1}\t_\n2\tbark\t_\tVERB\t_\t_\t0\troot\t0:root\t_\n"
    rows += "3\tloudly\t_\tADV\t_\t_\t2\tadvmod\t2:advmod\t_\n"
    parser = xling_parser.load("fast-en")
    parser.parse_conllu(rows.format(2, "nsubj"))
    assert not messages("DEPS")
    for _ in range(2):
        assert parser.parse_conllu(rows.format(2, "obj"))[0][0].deps == "2:obj"
    assert len(messages("line 1: DEPS")) == 1


@pytest.mark.usefixtures("accurate")
def test_an_unknown_language_is_named_and_gets_low_confidence(messages, examples):
    text = " ".join(sentence.text for sentence in xling_parser.read(examples / "en-dev.conllu"))
    parser, means = xling_parser.load("accurate", threads=1).with_options(confidence=True), []
    for version, count in ((text, 0), (codecs.encode(text, "rot13"), 1)):
        words = [word for sentence in parser.parse_text(version) for word in sentence]
        means.append(sum(word.head_probability for word in words) / len(words))
        assert len(messages("xling adapt")) == count
    assert means[0] > 0.9 and means[1] < 0.55
