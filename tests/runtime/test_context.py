from dataclasses import replace

import numpy as np
import pytest

import xling_parser
from xling_parser import Context
from xling_parser.treebank import conllu
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.word_order.slots import SLOTS


@pytest.fixture(scope="module")
def parser():
    return xling_parser.load("fast-en", threads=1)


@pytest.fixture(scope="module")
def read(examples):
    return lambda name: xling_parser.read(examples / f"{name}.conllu")


def as_files(parser, groups):
    """Parse each group of sentences as a file of its own, in one run."""
    blocks = [
        next(conllu_from_string("".join(map(str, group)), f"file {n}")) for n, group in enumerate(groups)
    ]
    parsed = list(parser.parse_blocks(blocks))
    assert [(block.path, len(block)) for block in parsed] == [(block.path, len(block)) for block in blocks]
    return [sentence for block in parsed for sentence in block]


def test_one_file_a_sentence_gives_the_trees_of_one_file(parser, read):
    japanese = read("ja") * 3
    assert as_files(parser, [[sentence] for sentence in japanese]) == parser.parse(japanese)
    assert [parser.parse([sentence])[0] for sentence in japanese] != parser.parse(japanese)


def test_small_files_in_two_languages_are_pooled_by_language(parser, read):
    japanese, english = read("ja"), read("en-train")[:30]
    parsed = as_files(parser, [japanese, english] * 3)
    assert parsed[:15] == parser.parse(japanese * 3)[:15] and parsed[15:45] == parser.parse(english * 3)[:30]


def test_a_short_last_block_has_the_context_of_the_one_before(parser, read, monkeypatch):
    japanese = read("ja") * 4 + read("ja")[:2]
    whole = parser.parse(japanese)
    monkeypatch.setattr(conllu, "BLOCK_WORDS", sum(map(len, japanese[:-2])))
    assert parser.parse(japanese) == whole


@pytest.mark.parametrize("tagged", [True, False])
def test_a_context_that_is_passed_back_makes_a_sentence_independent(accurate, read, tagged):
    sentences = [[(w.form, w.upos) if tagged else w.form for w in s] for s in read("en-train")]
    context = accurate.context(sentences)
    fixed = accurate.with_options(context=Context.from_bytes(context.to_bytes()), fill="none")
    alone = [fixed.parse([sentence])[0].words for sentence in sentences[:12]]
    assert alone == [sentence.words for sentence in accurate.with_options(fill="none").parse(sentences)[:12]]
    assert context.statistics and (context.trust < 1) == tagged and (context.familiarity < 1) != tagged


def test_kept_heads_inform_the_order_and_other_heads_do_not(parser):
    rows = "1\ta\t_\tNOUN\t_\t_\t{}\t{}\t_\t_\n2\tb\t_\tNOUN\t_\t_\t{}\t{}\t_\t_\n\n"
    texts = [rows.format(*cells) * 60 for cells in ((2, "nmod", 0, "root"), (0, "root", 1, "nmod"))]
    texts = [[s for block in conllu_from_string(text) for s in block] for text in texts]
    slot, keeping = SLOTS.index("nmod/bare"), parser.with_options(keep_heads=True)
    before, after = (keeping.context(text).order.before[slot] for text in texts)
    assert before > 0.8 and after < 0.2
    np.testing.assert_array_equal(*(parser.context(text).order.before for text in texts))


def test_options_add_up_and_can_be_undone(parser, read):
    [sentence] = parser.with_options(confidence=True).with_options(projective=True).parse(read("fr")[:1])
    assert sentence[0].head_probability is not None
    wrong = parser.with_options(context=replace(parser.context(read("en-train"))))
    assert (
        wrong.parse(read("ja"))
        != parser.parse(read("ja"))
        == wrong.with_options(context="auto").parse(read("ja"))
    )
