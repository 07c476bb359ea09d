import itertools

import numpy as np
import pytest

import xling_parser
from xling_parser import UsageError
from xling_parser.runtime import pipeline
from xling_parser.runtime.model import load_model
from xling_parser.treebank.tokens import blocks_of_words

WORDS = [("Le", "DET"), ("chat", "NOUN"), ("voit", "VERB"), ("Marie", "PROPN")]


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1] if word else 0
        return word == 0

    return heads.count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def test_the_best_trees_are_those_of_brute_force():
    model = load_model("fast-en")
    [(_, scores)] = pipeline.read(model, next(blocks_of_words([WORDS])), None).with_scores(model).scored
    [arcs] = scores.arcs()
    trees = [heads for heads in itertools.product(range(5), repeat=4) if is_tree(heads)]
    totals = {heads: arcs[np.arange(1, 5), heads].sum() for heads in trees}
    ranked = xling_parser.load("fast-en").best_trees(WORDS, 100)
    assert [tuple(word.head for word in tree.sentence) for tree in ranked] == sorted(trees, key=totals.get)[
        ::-1
    ]
    assert [tree.score for tree in ranked] == pytest.approx(sorted(totals.values())[::-1], abs=1e-3)
    assert ranked[0].sentence == xling_parser.load("fast-en").parse([WORDS])[0]


def test_kept_scores_decode_as_a_fresh_parse_does_without_encoding_again(accurate, monkeypatch):
    [blank] = accurate.split("She saw the man with the telescope.")
    scored, keeping = accurate.score(blank), accurate.with_options(keep_heads=True)
    partials = [blank, blank.with_word(7, head=4), blank.with_word(7, head=2, deprel="obl:x")]
    expected = [keeping.parse([partial])[0] for partial in partials]
    assert scored.decode(blank) == expected[0]
    monkeypatch.delattr("xling_parser.runtime.scoring.encode")
    assert [scored.decode(partial) for partial in partials] == expected
    assert [word.deprel for word in expected[1]][6] == "nmod"


def test_alternatives_are_probabilities_that_follow_the_annotation(accurate):
    [blank] = accurate.split("She saw the man with the telescope.")
    scored = accurate.score(blank)
    free, kept = (
        scored.alternatives(blank)[6],
        scored.alternatives(blank.with_word(7, head=4, upos="PROPN"))[6],
    )
    assert {arc.head for arc in free.arcs} >= {2, 4} and 0.8 < sum(arc.probability for arc in free.arcs) <= 1
    assert free.tags[0].upos == "NOUN" and kept.tags == [("PROPN", 1.0)]
    assert {arc.head for arc in kept.arcs} == {4}
    assert scored.decode(blank.with_word(2, upos="VERB"))[1].lemma == "see"
    with pytest.raises(UsageError, match="other words"):
        scored.decode(blank.with_word(1, form="He"))
