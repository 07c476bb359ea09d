import io
import json
import random
import sys
import unicodedata

import pytest
from udtools import udeval

import xling_parser
from xling_parser import MultiwordToken, Sentence, Word
from xling_parser.scoring.layout import Layout
from xling_parser.scoring.official import METRICS, official_scores
from xling_parser.treebank import conllu
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError


def assert_official(gold, predicted):
    ours = official_scores(conllu_from_string(gold), conllu_from_string(predicted))
    theirs = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, predicted)))
    assert set(theirs) == set(METRICS)
    for name, score in theirs.items():
        assert ours[name] == (score.correct, score.gold_total, score.system_total, score.aligned_total), name
        assert (ours[name].precision, ours[name].f1) == pytest.approx((100 * score.precision, 100 * score.f1))
    return ours


def random_analysis(text, draw):
    """Few values for every choice, so that two analyses often agree by chance."""
    sentences = []
    while text:
        words, tokens = [], []
        while text and (not words or draw.random() < 0.75):
            size = draw.choice([1, 1, 1, 2, 3])
            forms, text = [text[:size]], text[size:]
            if draw.random() < 0.25:
                tokens.append(MultiwordToken(len(words) + 1, len(words) + 2, forms[0]))
                forms = draw.choices(["a", "A", "é", "aé", "a é"], k=2)
            elif draw.random() < 0.2:
                forms = ["\u202f".join(forms[0])]
            for form in forms:
                head = max(len(words) - draw.randrange(2), 1) if words else 0
                labels = draw.sample(["obl:in", "obl:on", "conj:and>obl", "conj>obl:in"], draw.randrange(3))
                word = Word(
                    form=form,
                    lemma=draw.choice(["_", "a", "ab"]),
                    upos=draw.choice(["NOUN", "NOUN", "NOUN", "PUNCT"]),
                    xpos=draw.choice("_N"),
                    feats=draw.choice(["_", "Typo=Yes", "_", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom"]),
                    head=head,
                    deprel=draw.choice(["obl", "obl:in", "det", "det", "punct"]) if head else "root",
                    deps="|".join(f"{head}:{label}" for label in labels),
                )
                words.append(word)
        sentences.append(Sentence.from_words(words, multiword_tokens=tokens).conllu)
    return "".join(sentences)


@pytest.mark.parametrize("block_words", [7, 1000])
def test_every_count_is_the_official_one_for_random_analyses(block_words, monkeypatch):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", block_words)
    for seed in range(60):
        draw = random.Random(seed)
        text = "".join(draw.choices("aé", k=draw.randrange(1, 150)))
        assert_official(random_analysis(text, draw), random_analysis(text, draw))


def resplit(sentences, draw):
    """As a poor system might: multiword tokens missed, sentences joined, and cells changed."""
    result = []
    for sentence in sentences:
        words, tokens = list(sentence), list(sentence.multiword_tokens)
        if tokens and draw.random() < 0.5:
            first, last, form, *_ = tokens.pop(draw.randrange(len(tokens)))
            words[first - 1 : last] = [words[first - 1]._replace(form=form)]
        if result and draw.random() < 0.2:
            earlier = result.pop()
            shifted = [w._replace(id=w.id + 5000, head=w.head and w.head + 5000, deps="_") for w in words]
            tokens = [t._replace(first=t.first + 5000, last=t.last + 5000) for t in tokens]
            words, tokens = [*earlier, *shifted], [*earlier.multiword_tokens, *tokens]
        joined = Sentence.from_words(words, multiword_tokens=tokens)
        root = next((word.id for word in joined if word.head == 0), None)
        root = root or next(word.id for word in joined if word.head is None)
        changes = {root: {"head": 0}}
        for word in joined:
            if word.id != root and (not word.head or draw.random() < 0.2):
                changes[word.id] = {"head": root, draw.choice(["lemma", "feats", "xpos", "deps"]): None}
        result.append(joined.with_words(changes))
    return result


@pytest.mark.parametrize("name", ["he_htb", "fr_gsd", "en_ewt", "vi_vtb"])
def test_every_count_is_the_official_one_on_treebanks(treebanks, name):
    gold = xling_parser.read(next(treebanks.glob(f"ud-2.16/*/{name}-ud-test.conllu.xz")))[:150]
    scores = assert_official("".join(map(str, gold)), "".join(map(str, resplit(gold, random.Random(0)))))
    assert 30 < scores["MLAS"].f1 < scores["LAS"].f1 < 95 and scores["Sentences"].f1 < 90


def test_every_kind_of_space_is_left_out():
    spaces = [chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == "Zs"]
    [block] = conllu_from_string(f"1\tあ{''.join(spaces)}\u200b©\t_\tX\t_\t_\t0\troot\t_\t_")
    assert Layout.of(block).characters.tobytes().decode() == "あ\u200b©"


def chain(forms, tokens=()):
    words = [Word(form=form, head=at, deprel="dep" if at else "root") for at, form in enumerate(forms)]
    return Sentence.from_words(words, multiword_tokens=tokens).conllu


def test_the_same_words_are_scored_even_if_a_token_is_missing():
    gold, predicted = chain(["de", "le", "pain"], [MultiwordToken(1, 2, "du")]), chain(["de", "le", "pain"])
    scores = official_scores(conllu_from_string(gold), conllu_from_string(predicted))
    assert scores["LAS"].f1 == 100 and scores["Tokens"] == (1, 2, 3, None)


def test_a_different_text_is_refused_with_both_lines():
    with pytest.raises(InputError, match="line 4: the text goes on with 'è', but gold, line 3, has 'bé'"):
        official_scores(conllu_from_string(chain(["a", "bé"]), "gold"), conllu_from_string(chain("abè")))


def test_the_command_scores_and_compares_systems_that_split_differently(xling, tmp_path):
    draw = random.Random(0)
    paths = [tmp_path / f"{name}.conllu" for name in ("gold", "first", "second")]
    for path in paths:
        path.write_text(random_analysis("aéa" * 200, draw), "utf-8")
    first = json.loads(xling("score", *paths[:2], "--against", paths[2], "--json")[1])
    second = json.loads(xling("score", paths[0], paths[2], "--json")[1])
    assert 0 < first["ud_las"] == pytest.approx(first["official"]["LAS"]["f1"])
    for name, gap in first["differences"].items():
        assert gap["low"] < gap["mean"] == pytest.approx(first[name] - second[name])
    assert f"{first['official']['Words']['f1']:.2f}" in xling("score", *paths[:2])[1]


def test_tags_that_are_all_x_are_read_and_scored_as_written(xling, tmp_path):
    gold, predicted = tmp_path / "gold.conllu", tmp_path / "predicted.conllu"
    gold.write_text(Sentence(chain("ab")).with_words({1: {"upos": "X"}, 2: {"upos": "NOUN"}}).conllu)
    predicted.write_text(gold.read_text().replace("NOUN", "X"))
    assert json.loads(xling("score", gold, predicted, "--json")[1])["official"]["UPOS"]["f1"] == 50
    assert [word.upos for word in xling_parser.read(predicted)[0]] == ["X", "X"]
