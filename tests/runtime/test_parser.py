import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xling_parser
from xling_parser import InputError, Profile
from xling_parser.runtime import model
from xling_parser.scoring.attachment import score
from xling_parser.treebank import conllu
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.tags import UPOS
from xling_parser.word_order.slots import SLOTS


@pytest.fixture(scope="module")
def parser():
    return xling_parser.load("fast-en", threads=1)


@pytest.fixture(scope="module")
def text(examples):
    return lambda *names: "".join((examples / f"{name}.conllu").read_text("utf-8") for name in names)


def joined(sentences):
    return "".join(map(str, sentences))


def las(gold, sentences):
    return score(conllu_from_string(gold), conllu_from_string(joined(sentences))).scores()["paper_las"]


def annotated(*cells):
    """A sentence of nouns with the given (HEAD, DEPREL)."""
    rows = [f"{i}\tw\t_\tNOUN\t_\t_\t{head}\t{deprel}\t_\t_\n" for i, (head, deprel) in enumerate(cells, 1)]
    return "# sent_id = s9\n" + "".join(rows)


@pytest.mark.parametrize("language", ["fr", "ja", "cy"])
def test_an_english_model_parses_other_orders(parser, text, language):
    assert las(text(language), parser.parse_conllu(text(language))) > 55


def test_gold_trees_do_not_reach_the_parser(parser, text, without_trees):
    gold = text("ja", "en-train")
    assert parser.parse_conllu(gold) == parser.parse_conllu(without_trees(gold))


def test_the_order_is_estimated_for_each_language_of_a_file(parser, text):
    japanese, english = text("ja") * 3, text("en-train")
    assert parser.parse_conllu(english + japanese) == parser.parse_conllu(english) + parser.parse_conllu(
        japanese
    )


def test_a_given_profile_decides_an_ambiguous_sentence(parser):
    def head_of_adposition(before):
        profile = Profile(np.full(len(SLOTS), before), np.zeros(len(SLOTS), int), np.full(5, 0.2))
        [sentence] = parser.with_options(order=profile).parse([[("a", "NOUN"), ("b", "ADP"), ("c", "NOUN")]])
        return sentence.words[1].head

    assert (head_of_adposition(1.0), head_of_adposition(0.0)) == (3, 1)


def test_threads_batch_sizes_and_copies_give_the_same_trees(parser, text, monkeypatch):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", 200)
    corpus = text("en-train", "fr", "ja", "tr", "cy")
    expected = parser.parse_conllu(corpus)
    monkeypatch.setattr(model, "_GRAPH_BATCH", (30, 30))
    threaded = pickle.loads(pickle.dumps(xling_parser.load("fast-en", threads=3)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(threaded.parse_conllu, [corpus] * 4)) == [expected] * 4


@given(st.lists(st.lists(st.sampled_from(UPOS[1:]), min_size=1, max_size=30), max_size=6), st.booleans())
def test_any_tags_give_trees(parser, assert_trees, tags, projective):
    sentences = parser.with_options(projective=projective, confidence=True).parse(
        [[("w", t) for t in s] for s in tags]
    )
    assert assert_trees(joined(sentences)) == len(tags)
    for sentence in sentences:
        assert all(
            0 <= word.head_probability <= 1 and 0 < word.deprel_probability <= 1 for word in sentence.words
        )
        spans = [sorted((word.id, word.head)) for word in sentence.words]
        assert not (projective and any(a < c < b < d for a, b in spans for c, d in spans))


def test_a_sentence_of_two_thousand_words(parser, assert_trees):
    words = [("w", tag) for tag in ["DET", "NOUN", "VERB", "ADP", "NOUN"] * 400]
    assert assert_trees(joined(parser.parse([words]))) == 1


def test_confidence_is_added_once_and_changes_no_tree(parser, text):
    confident = parser.with_options(confidence=True)
    once = joined(confident.parse_conllu(text("fr")))
    assert joined(confident.parse_conllu(once)) == once
    figures = r"HeadProb=[01]\.\d{3}\|DeprelProb=[01]\.\d{3}"
    assert re.sub(figures, "_", re.sub(rf"\|{figures}", "", once)) == joined(parser.parse_conllu(text("fr")))


def test_kept_heads_and_labels_stay(parser, inputs, text, assert_trees):
    keeping = parser.with_options(keep_heads=True, confidence=True)
    [sentence] = keeping.parse_file(inputs / "partial_tree.conllu")
    assert assert_trees(sentence.conllu) == 1
    glasses, today = sentence.words[5:]
    assert (glasses.head, glasses.deprel, glasses.head_probability, today.head) == (4, "nmod", 1, 2)
    assert joined(parser.with_options(keep_heads=True).parse_conllu(text("en-train", "fr"))) == text(
        "en-train", "fr"
    )


@pytest.mark.parametrize("root", range(3))
def test_labels_without_heads_decide_the_root(parser, root):
    for mine, others in (("root", "_"), ("_", "obj:x")):
        cells = [("_", mine if index == root else others) for index in range(3)]
        [sentence] = parser.with_options(keep_heads=True).parse_conllu(annotated(*cells))
        assert [word.head == 0 for word in sentence.words] == [index == root for index in range(3)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([(2, "_"), (1, "_"), ("_", "_")], "cycle"),
        ([(0, "_"), ("_", "root")], "second root"),
        ([(9, "_"), ("_", "_")], "head 9"),
        ([(2, "root"), ("_", "_")], "HEAD is not 0"),
        ([(0, "obj"), ("_", "_")], "label is not root"),
        ([(2, "_"), ("_", "obj")], "none can be the root"),
        ([(3, "_"), (4, "_"), ("_", "_"), ("_", "_")], "no projective tree"),
    ],
)
def test_contradictions_name_the_sentence(parser, cells, cause):
    with pytest.raises(InputError, match=f"line [23]: in the sentence 's9', .*{cause}"):
        parser.with_options(keep_heads=True, projective=True).parse_conllu(annotated(*cells))


def test_old_words_are_let_go_as_a_stream_goes_on(text, monkeypatch):
    monkeypatch.setattr(conllu, "BLOCK_WORDS", 10)
    taken = []

    def blocks():
        for block in conllu_from_string(text("en-train")):
            taken.append(block)
            yield block

    for done, _ in enumerate(xling_parser.load(threads=2).parse_blocks(blocks())):
        assert len(taken) - done <= 7
    assert len(taken) > 20
