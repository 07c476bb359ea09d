import random

import pytest

from xling_parser.treebank.confirmation import confirmed
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.word_list import ListedWord
from xling_parser.web.editor import views
from xling_parser.web.editor.edits import Edit
from xling_parser.web.editor.errors import Conflict, Refusal
from xling_parser.web.editor.teacher import Lesson, model_folder, teach

DOGS = "The old dog sleeps in the garden."
STORY = f"{DOGS} It dreams of cats. Nobody wakes it up."


def stored(treebank):
    return [sentence for block in read_conllu(treebank) for sentence in block]


def edited(session, entry, *edits):
    for edit in edits:
        entry = session.edit(entry.key, edit).entry
    return entry


def accept_all(session):
    while entry := session.worklist.next():
        session.accept(entry.key)


def test_only_what_is_locked_or_accepted_is_confirmed(open_session, treebank):
    session = open_session(DOGS)
    entry = session.worklist.next()
    views.sentence_view(session, entry)
    assert treebank.read_text() == ""
    entry = edited(session, entry, Edit("upos", 2, "NUM"), Edit("arc", 2, "nmod:poss", 7))
    [learnt] = confirmed(stored(treebank)).sentences
    blank = ("_", None, "_", "_")
    assert [(w.upos, w.head, w.deprel, w.lemma) for w in learnt] == [
        blank,
        ("NUM", 7, "nmod:poss", "_"),
        *[blank] * 6,
    ]
    session.accept(entry.key)
    [learnt] = confirmed(stored(treebank)).sentences
    assert [word[:8] for word in learnt] == [word[:8] for word in entry.sentence]
    assert "Locked" not in treebank.read_text() and learnt.metadata["xling_corrections"] == "2"


def test_the_newest_arc_wins_over_a_cycle_or_a_second_root(open_session):
    session = open_session(DOGS)
    entry = edited(
        session,
        session.worklist.next(),
        Edit("arc", 4, head=0),
        Edit("arc", 3, head=4),
        Edit("arc", 2, head=3),
    )
    words = edited(
        session, entry, Edit("arc", 4, head=2), Edit("arc", 7, head=0), Edit("arc", 5, "root")
    ).sentence
    assert (words.word(4).head, words.word(3).head, words.root.id) == (2, 4, 5)
    assert [word.id for word in words if "Head" in word.misc] == [3, 4, 5]


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_leave_a_valid_file_and_can_be_undone(open_session, treebank, format_errors, seed):
    chance, session = random.Random(seed), open_session(STORY)
    entry, history = session.worklist.next(), []
    for _ in range(60):
        words = session.draft(entry).words
        number, before = chance.randint(1, len(words)), treebank.read_bytes()
        form = words[number - 1].form
        edits = [
            *[Edit("arc", number, chance.choice(["", "obj"]), chance.randint(0, len(words)))] * 4,
            Edit("upos", number, "NOUN"), Edit("split", number, f"{form[:1]} {form[1:]}"),
            Edit("multiword", number, "a b"), Edit("form", number, "x"),
            *(Edit(action, number) for action in ("lock", "unlock", "join", "group", "ungroup")),
        ]  # fmt: skip
        try:
            match chance.randrange(10):
                case 0:
                    outcome = session.split_sentence(entry.key, number)
                case 1:
                    outcome = session.join_sentences(entry.key, chance.choice([-1, 1]))
                case 2:
                    outcome = session.accept(entry.key)
                case _:
                    outcome = session.edit(entry.key, chance.choice(edits))
        except Refusal:
            assert treebank.read_bytes() == before
            continue
        entry = outcome.entry
        history.append((outcome.step, before))
        assert format_errors(treebank.read_text()) == []
    assert len(history) > 20
    for step, before in reversed(history):
        session.undo(step)
        assert treebank.read_bytes() == before


@pytest.mark.parametrize(
    ("edits", "tokens"),
    [
        ([Edit("split", 2, "o ld")], "The o ld dog"),
        ([Edit("join", 1)], "The_old dog sleeps"),
        ([Edit("join", 1), Edit("split", 1, "The old")], "The old dog"),
        ([Edit("multiword", 2, "de le")], "The de+le dog"),
        ([Edit("multiword", 2, "de le"), Edit("split", 3, "l a")], "The de+l+a dog"),
        ([Edit("multiword", 2, "de le"), Edit("join", 2)], "The old dog"),
        ([Edit("split", 2, "o ld"), Edit("group", 2)], "The o+ld dog"),
        ([Edit("multiword", 2, "o ld"), Edit("ungroup", 3)], "The o ld dog"),
    ],
)
def test_words_split_and_join_without_changing_the_text(open_session, edits, tokens):
    session = open_session(DOGS)
    sentence = edited(session, session.worklist.next(), Edit("arc", 7, "iobj", 3), *edits).sentence
    spelt = ["+".join(word.form.replace(" ", "_") for word in token.words) for token in sentence.tokens]
    assert " ".join(spelt).startswith(tokens) and sentence.text == DOGS
    assert (sentence[-2].form, sentence[-2].deprel, sentence[-2].head_word.form) == ("garden", "iobj", "dog")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit("arc", 1, head=1), "own head"),
        (Edit("arc", 1, head=9), "no word 9"),
        (Edit("arc", 1, "subject", 2), "not a relation"),
        (Edit("arc", 1, "root", 2), "label root"),
        (Edit("upos", 1, "NN"), "universal tags"),
        (Edit("feats", 1, "plural"), "not a feature"),
        (Edit("split", 2, "de le"), "must spell"),
        (Edit("group", 1), "without a space"),
        (Edit("join", 8), "last word"),
        (Edit("lemma", 1, "a\0b"), "not text"),
    ],
)
def test_a_senseless_edit_is_refused(open_session, edit, cause):
    session = open_session(DOGS)
    with pytest.raises(Refusal, match=cause):
        session.edit(session.worklist.next().key, edit)


def test_typed_cells_are_written_as_ud_wants_them(open_session):
    session = open_session(DOGS)
    edits = Edit("feats", 3, "Number = Sing  Case=Nom,Acc"), Edit("lemma", 3, " cafe\u0301\tau\nlait ")
    word = edited(session, session.worklist.next(), *edits).sentence.word(3)
    assert (word.feats, word.lemma) == ("Case=Acc,Nom|Number=Sing", "café au lait")


def test_each_piece_of_the_text_is_annotated_once_across_restarts(open_session, treebank):
    session = open_session(STORY)
    while (entry := session.worklist.next()).sentence.text != DOGS:
        session.worklist.skip(entry)
    joined = session.join_sentences(entry.key, 1).entry
    session.split_sentence(joined.key, 5)
    accept_all(open_session(STORY))
    assert [sentence.text for sentence in stored(treebank)] == [
        "The old dog sleeps", "in the garden. It dreams of cats.", "Nobody wakes it up.",
    ]  # fmt: skip
    assert open_session(STORY).worklist.next() is None


def test_a_second_tab_cannot_overwrite_the_first(open_session, treebank):
    session = open_session(DOGS)
    offer = session.worklist.next()
    first = session.edit(offer.key, Edit("upos", 1, "X"))
    session.edit(first.entry.key, Edit("upos", 2, "X"))
    saved = treebank.read_bytes()
    for stale in (
        lambda: session.accept(offer.key),
        lambda: session.accept(first.entry.key),
        lambda: session.undo(first.step),
    ):
        with pytest.raises(Conflict):
            stale()
    assert treebank.read_bytes() == saved


@pytest.mark.parametrize("name", ["gold", "empty_node"])
def test_mending_an_accepted_sentence_changes_one_cell(open_session, inputs, treebank, parser, name):
    original = (inputs / f"{name}.conllu").read_text("utf-8")
    if name == "empty_node":
        original = parser.parse_conllu(original)[0].conllu
    treebank.write_text(original, "utf-8")
    session = open_session()
    assert edited(session, session.store.entries[0], Edit("lemma", 1, "mended")).is_accepted
    cells = zip(original.split("\t"), treebank.read_text("utf-8").split("\t"), strict=True)
    assert [new for old, new in cells if old != new] == ["mended"]


@pytest.mark.parametrize("name", ["cycle", "head_out_of_range", "partial_tree", "untagged"])
def test_a_broken_or_partial_tree_opens_as_a_whole_one(open_session, inputs, treebank, assert_trees, name):
    original = (inputs / f"{name}.conllu").read_bytes()
    treebank.write_bytes(original)
    session = open_session()
    shown = [views.sentence_view(session, entry) for entry in session.store.entries]
    assert treebank.read_bytes() == original
    for view in shown:
        session.accept(view["key"])
    assert assert_trees(treebank.read_text("utf-8")) == len(shown)
    assert [[word.head for word in each] for each in stored(treebank)] == [
        [word["head"] for word in view["words"]] for view in shown
    ]


def test_a_parsers_trees_are_not_taken_for_the_annotators(open_session, treebank, parser):
    treebank.write_text(
        parser.with_options(confidence=True).parse_text(DOGS)[0].conllu + parser.split("Cats purr.")[0].conllu
    )
    assert open_session().worklist.next().is_draft
    assert teach(parser, Lesson("accurate", treebank, model_folder(treebank))) == (0, 0)


def test_a_listed_word_counts_at_once_and_is_no_sentence(open_session, treebank, format_errors):
    session = open_session(DOGS)
    for form, tag in [("dog", "INTJ"), ("in", "ADP"), ("in", "ADV")]:
        session.tag_word(form, tag)
    session.tag_word("in", "ADP", is_wanted=False)
    assert confirmed(stored(treebank)) == ([], [ListedWord("dog", "INTJ"), ListedWord("in", "ADV")])
    assert format_errors(treebank.read_text()) == []
    accept_all(session)
    assert stored(treebank)[1].word(3).upos == "INTJ"
    exported = views.accepted_conllu(session)
    assert exported.count("# text") == 1 and "xling" not in exported


def test_two_words_are_not_taken_for_a_word_and_its_tag(open_session):
    entry = open_session().add_text("Chapter XI").entry
    assert [word.form for word in entry.sentence] == ["Chapter", "XI"]


def test_the_chart_gives_corrections_for_each_100_words():
    points = views.chart([(10, 20), (10, 20), (4, 40), (0, 10)])
    assert points == [{"sentences": 2, "rate": 50}, {"sentences": 3, "rate": 10}, {"sentences": 4, "rate": 0}]
