import numpy as np
import pytest

from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import UPOS
from xling_parser.trees.constraints import find_fault
from xling_parser.word_order import linearize
from xling_parser.word_order.grammars import Grammars
from xling_parser.word_order.habits import HABITS
from xling_parser.word_order.profile import PROFILE_SIZE
from xling_parser.word_order.rewrite import DEPRELS, Trees
from xling_parser.word_order.slots import SLOTS, count_sides


def setup(path, share=1.0):
    block = next(read_conllu(path))
    deprels = list(dict.fromkeys([*DEPRELS, *block.deprels.values]))
    trees = Trees(block.upos, block.heads, block.deprels.to_numbers(deprels.index), block.offsets)
    linearizer = linearize.Linearizer(deprels, share, seed=0)
    return block, deprels, trees, lambda: linearizer(trees, np.zeros((len(block), PROFILE_SIZE)))


def fix_grammar(monkeypatch, after=(), habits=()):
    before, acts = (
        [float(slot not in after) for slot in SLOTS],
        [float(habit.name in habits) for habit in HABITS],
    )
    grammars = Grammars(np.tile(before, (4096, 1)), np.tile(acts, (4096, 1)), np.zeros(4096))
    monkeypatch.setattr(linearize, "sample_grammars", lambda *_: grammars)


def arcs(trees, sources):
    starts = np.repeat(trees.offsets[:-1], np.diff(trees.offsets))
    heads = np.where(trees.heads > 0, sources[starts + trees.heads - 1], -1)
    return set(zip(sources.tolist(), heads.tolist(), trees.deprels.tolist(), strict=True))


def test_reordering_keeps_every_arc_and_follows_the_grammar(examples, monkeypatch):
    after = ("case", "aux", "cop", "det")
    fix_grammar(monkeypatch, after)
    block, deprels, trees, draw = setup(examples / "en-train.conllu")
    new, sources, profiles = draw()
    assert arcs(new, sources) == arcs(trees, np.arange(block.word_count))
    counts = count_sides(new.upos, new.heads, Column(new.deprels, deprels), np.diff(new.offsets))
    assert [counts[index, int(slot not in after)] for index, slot in enumerate(SLOTS)] == [0] * len(SLOTS)
    assert profiles[0, : len(SLOTS)].tolist() == [-1 if slot in after else 1 for slot in SLOTS]


def test_a_japanese_like_grammar(inputs, monkeypatch):
    fix_grammar(monkeypatch, ["case"], ["drop_det", "add_subject_case"])
    new = setup(inputs / "gold.conllu")[3]().trees
    assert [UPOS[tag] for tag in new.upos[: new.offsets[1]]] == [
        "PROPN",
        "ADP",
        "NOUN",
        "ADP",
        "VERB",
        "PUNCT",
    ]
    assert new.heads[:6].tolist() == [5, 1, 5, 3, 0, 5]


@pytest.mark.parametrize("corpus", ["examples", "treebanks"])
def test_sampled_grammars_give_fresh_trees(request, corpus):
    folder = request.getfixturevalue(corpus)
    draw = setup(next(folder.glob("en-train.conllu" if corpus == "examples" else "ud-2.2/*/de_gsd-ud-dev*")))[
        3
    ]
    results = [draw().trees for _ in range(5)]
    assert len({trees.upos.tobytes() for trees in results}) == 5
    for trees in results:
        assert find_fault(trees.heads, trees.offsets) is None
        for heads in np.split(trees.heads, trees.offsets[1:-1]):
            assert (heads == 0).sum() == 1


@pytest.mark.parametrize("habits", [[], ["displace"]])
def test_arcs_cross_only_where_modifiers_are_displaced(examples, monkeypatch, habits):
    fix_grammar(monkeypatch, habits=habits)
    trees, crossings = setup(examples / "en-train.conllu")[3]().trees, 0
    for heads in np.split(trees.heads, trees.offsets[1:-1]):
        low, high = np.sort([np.arange(1, len(heads) + 1), heads], axis=0)
        crossings += ((low[:, None] < low) & (low < high[:, None]) & (high[:, None] < high)).sum()
    assert (crossings > 0) == bool(habits)


def test_sentences_that_are_not_chosen_stay_as_they_are(examples):
    _, _, trees, draw = setup(examples / "en-train.conllu", share=0.0)
    np.testing.assert_equal(tuple(draw().trees), tuple(trees))


def test_a_compound_becomes_a_chain_of_genitives(monkeypatch, tmp_path):
    rows = [("city", 3, "compound"), ("council", 3, "compound"), ("vote", 0, "root")]
    lines = [
        f"{n}\t{form}\t_\tNOUN\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (form, head, rel) in enumerate(rows, 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(lines))
    fix_grammar(monkeypatch, ["nmod/bare"], ["compound_as_nmod"])
    trees, sources, _ = setup(tmp_path / "a.conllu")[3]()
    assert (sources.tolist(), trees.heads.tolist()) == ([2, 1, 0], [0, 1, 2])


def test_a_converbs_marker_stands_between_the_verb_and_its_auxiliaries(examples, monkeypatch):
    fix_grammar(monkeypatch, ["aux"], ["add_aux", "add_converb"])
    _, deprels, trees, draw = setup(examples / "en-train.conllu")
    new = draw().trees
    tags = np.array(UPOS)[new.upos]
    places = np.arange(len(tags)) - np.repeat(new.offsets[:-1], np.diff(new.offsets))
    # The text's own conjunctions come before their heads in this grammar.
    markers = np.flatnonzero((tags == "SCONJ") & (new.heads <= places))
    assert len(markers) > 10
    assert {(*tags[at - 1 : at + 2], deprels[new.deprels[at]]) for at in markers} == {
        ("VERB", "SCONJ", "AUX", "mark")
    }
