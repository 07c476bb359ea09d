import lzma
import random

import msgspec
import numpy as np
import pytest

from xling_parser.morphology.examples import FIELDS
from xling_parser.morphology.model import Morphology
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import conllu_from_string, read_conllu
from xling_parser.treebank.tags import Field
from xling_parser.treebank.word_list import ListedWord


@pytest.fixture(scope="module")
def learnt(invented):
    return Morphology.learn([invented(40), invented(40, seed=1)])


def blanking(*fields, where=lambda number, cells: True):
    def change(number, cells):
        if where(number, cells):
            for field in fields:
                cells[field] = "_"

    return change


def tagged(*words):
    """One sentence of `form/TAG`, each word a dependent of the first."""
    pairs = enumerate((word.rsplit("/", 1) for word in words), 1)
    rows = [
        f"{i}\t{form}\t_\t{tag}\t_\t_\t{int(i > 1)}\t{'dep' if i > 1 else 'root'}\t_\t_\n"
        for i, (form, tag) in pairs
    ]
    return next(conllu_from_string("".join(rows)))


def cells(morphology, block, field):
    return morphology.predict(block, [field], None)[field].to_list()


@pytest.mark.parametrize("field", FIELDS)
def test_each_column_is_learnt_for_words_never_seen(learnt, invented, accuracy, field):
    assert field in learnt.fields
    assert accuracy(learnt, invented(100, seed=9), field) > 0.98


def test_guesses_owe_nothing_to_the_cells_they_stand_for_or_to_other_sentences(learnt, invented):
    block = invented(30, seed=9)
    bare = invented(30, 9, blanking(Field.LEMMA, Field.FEATS, Field.XPOS))
    bare = bare.with_columns({Field.DEPREL: bare.deprels})
    for field in FIELDS:
        one_by_one = [cell for i in range(30) for cell in cells(learnt, bare.part(i, i + 1), field)]
        assert cells(learnt, block, field) == one_by_one


def test_the_same_seed_gives_the_same_bytes_and_they_read_back(learnt, invented):
    data = Morphology.learn([invented(40), invented(40, seed=1)]).to_bytes()
    assert data == learnt.to_bytes()
    read, block = Morphology.from_bytes(data), invented(20, seed=9)
    assert read.fields == learnt.fields
    assert all(cells(read, block, field) == cells(learnt, block, field) for field in FIELDS)


def test_damaged_bytes_and_other_versions_are_refused(learnt):
    with pytest.raises(ValueError, match="damaged"):
        Morphology.from_bytes(learnt.to_bytes()[:-20])
    with pytest.raises(ValueError, match="format 99"):
        Morphology.from_bytes(lzma.compress(msgspec.msgpack.encode((99, {}))))


def test_nothing_is_written_from_nothing(invented):
    block = invented(3)
    bare = invented(20, change=blanking(Field.LEMMA, Field.FEATS, Field.XPOS, Field.HEAD, Field.DEPREL))
    for morphology in (Morphology.learn([]), Morphology.learn([bare])):
        assert not Morphology.from_bytes(morphology.to_bytes()).fields
        assert set(cells(morphology, block, Field.LEMMA) + cells(morphology, block, Field.FEATS)) == {"_"}
        assert cells(morphology, block, Field.DEPREL) == block.deprels.to_list()


def test_a_column_that_cannot_be_predicted_is_not_written(invented):
    draw = random.Random(0)

    def at_random(number, cells):
        cells[Field.FEATS], cells[Field.LEMMA] = f"Class={draw.randrange(9)}", str(draw.random())

    assert Morphology.learn([invented(60, change=at_random)]).fields == {Field.XPOS, Field.DEPREL}


def test_sentences_left_unannotated_do_not_teach_blanks(invented, accuracy):
    change = blanking(Field.LEMMA, Field.FEATS, Field.XPOS, where=lambda number, cells: number % 5)
    morphology = Morphology.learn([invented(300, change=change)])
    assert all(accuracy(morphology, invented(50, seed=9), field) > 0.97 for field in FIELDS)


def test_tags_heads_and_labels_may_be_missing_anywhere(invented, accuracy):
    draw = random.Random(0)

    def at_random(number, cells):
        cells[draw.choice([Field.UPOS, Field.HEAD, Field.DEPREL, Field.LEMMA, Field.DEPS])] = "_"

    morphology = Morphology.learn([invented(150, change=at_random)])
    assert all(accuracy(morphology, invented(50, seed=9), field) > 0.97 for field in FIELDS)


def test_lemmas_of_one_tag_are_not_spread_to_the_others(invented):
    change = blanking(Field.LEMMA, where=lambda number, cells: cells[Field.UPOS] != "DET")
    morphology = Morphology.learn([invented(40, change=change)])
    assert cells(morphology, tagged("Te/DET", "bakilar/NOUN", "oh/INTJ"), Field.LEMMA) == ["te", "_", "_"]


@pytest.mark.parametrize(
    "labels",
    [
        {"obj": "comp:obj", "nsubj": "subj@pass", "nmod": "udep", "nmod:poss": "udep:own@x"},
        {"obj": "OBJ", "nsubj": "Sb", "root": "ROOT", "nmod": "ATR", "nmod:poss": "ATR:Poss"},
    ],
)
def test_other_schemes_are_written_as_they_were_given(invented, accuracy, labels):
    def relabel(number, cells):
        cells[Field.DEPREL] = labels.get(cells[Field.DEPREL], cells[Field.DEPREL])

    morphology = Morphology.learn([invented(60, change=relabel)])
    assert Field.DEPREL in morphology.fields and set(labels.values()) <= set(morphology.labels)
    assert accuracy(morphology, invented(50, 9, relabel), Field.DEPREL) == 1
    assert cells(morphology, tagged("a/X", "b/X"), Field.DEPREL)[1] == "dep"


def test_one_sentence_is_enough_for_its_subtypes(invented):
    def relabel(number, cells):
        cells[Field.DEPREL] = cells[Field.DEPREL].replace("obj", "comp:obj")

    assert Morphology.learn([invented(1, change=relabel)]).fields == {Field.DEPREL}


def test_a_word_list_alone_gives_its_words_their_cells_and_no_others():
    listed = [
        ListedWord("went", "VERB", "go", "VerbForm=Fin | Tense=Past"),
        ListedWord("saw", "VERB", "see"),
        ListedWord("saw", "NOUN", "saw", "Number=Sing"),
    ]
    morphology = Morphology.from_bytes(Morphology.learn([], words=listed).to_bytes())
    block = tagged("Went/VERB", "saw/VERB", "saw/NOUN", "ran/VERB")
    assert morphology.fields == {Field.LEMMA, Field.FEATS}
    assert cells(morphology, block, Field.LEMMA) == ["go", "see", "saw", "_"]
    assert cells(morphology, block, Field.FEATS) == ["Tense=Past|VerbForm=Fin", "_", "Number=Sing", "_"]


def test_a_listed_word_overrules_the_sentences_and_outlasts_more_learning(invented):
    first = Morphology.learn([invented(40)], words=[ListedWord("te", "DET", "ta", "PronType=Dem")])
    for morphology in (first, Morphology.learn([invented(20, seed=1)], base=first)):
        block = tagged("Te/DET", "bakilar/NOUN")
        assert cells(morphology, block, Field.LEMMA) == ["ta", "baki"]
        assert cells(morphology, block, Field.FEATS)[0] == "PronType=Dem"


def test_context_chooses_among_the_lines_of_a_listed_word(invented):
    def same_nouns(number, cells):
        if cells[Field.DEPREL] in ("nsubj", "obj"):
            cells[Field.FORM] = "baki"

    listed = [ListedWord("baki", "NOUN", case, f"Case={case}|Number=Sing") for case in ("Nom", "Acc")]
    morphology = Morphology.learn([invented(40)], words=listed)
    assert cells(morphology, invented(1, 9, same_nouns), Field.LEMMA)[2::2] == ["Nom", "Acc"]


def test_a_base_is_kept_where_the_new_sentences_agree_or_are_silent(learnt, invented, accuracy):
    morphology = Morphology.learn([invented(2, 5, blanking(Field.XPOS))], base=learnt)
    assert morphology.fields == set(FIELDS)
    assert all(accuracy(morphology, invented(50, seed=9), field) > 0.97 for field in FIELDS)


def test_a_base_gives_way_to_new_conventions(learnt, invented, accuracy):
    def restyle(number, cells):
        cells[Field.DEPREL] = cells[Field.DEPREL].partition(":")[0]
        cells[Field.FEATS] = cells[Field.FEATS].replace("Acc", "Abs")

    morphology = Morphology.learn([invented(30, 5, restyle)], base=learnt)
    assert all(accuracy(morphology, invented(50, 9, restyle), field) > 0.97 for field in FIELDS)


def test_vectors_are_used_where_given_and_not_needed(invented, accuracy):
    def with_gender(seed):
        """A feature of nouns that only the vectors show."""
        block, draw = invented(150, seed), np.random.default_rng(seed)
        is_feminine = draw.random(block.word_count) < 0.5
        feats = [
            cell.replace("|", f"|Gender={'Fem' if feminine else 'Masc'}|")
            for cell, feminine in zip(block.column(Field.FEATS).to_list(), is_feminine, strict=True)
        ]
        vectors = draw.normal(5, 1, (block.word_count, 768)) + np.outer(is_feminine, np.arange(768) % 2)
        return block.with_columns({Field.FEATS: Column(np.arange(len(feats)), feats)}), vectors.astype(
            np.float16
        )

    (block, vectors), (test, test_vectors) = with_gender(0), with_gender(1)
    first = Morphology.from_bytes(Morphology.learn([block], vectors=[vectors]).to_bytes())
    continued = Morphology.learn([block.part(0, 3)], vectors=[vectors[:18]], base=first)
    for morphology in (first, continued):
        assert accuracy(morphology, test, Field.FEATS, test_vectors) > 0.95
        assert 0.65 < accuracy(morphology, test, Field.FEATS) < 0.85


def test_compounds_get_the_treebank_s_mark():
    draw = random.Random(0)
    stems = ["".join(draw.choices("abdegiklmoprstu", k=5)) for _ in range(30)]
    pairs = draw.sample([(first, last) for first in stems for last in stems], 220)
    listed = [ListedWord(f"{first}{last}n", "NOUN", f"{first}#{last}") for first, last in pairs[:200]]
    block = tagged(*(f"{first}{last}n/NOUN" for first, last in pairs[200:]))
    assert cells(Morphology.learn([], words=listed), block, Field.LEMMA) == ["#".join(p) for p in pairs[200:]]


def test_odd_words_and_trees_get_whole_cells(learnt, inputs):
    odd = tagged("lar/NOUN", "gesh/VERB", "İİİlar/NOUN", "a lar/NOUN", "z/VERB", "ß/_")
    names = ["odd_words", "cycle", "head_out_of_range", "partial_tree", "untagged"]
    for block in [odd, *(next(read_conllu(inputs / f"{name}.conllu")) for name in names)]:
        for column in learnt.predict(block, FIELDS, None).values():
            assert len(column.ids) == block.word_count
            assert all(cell and cell == cell.strip() for cell in column.to_list())
