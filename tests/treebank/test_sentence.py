import pickle
import random

import pytest
from udapi.core.document import Document

import xling_parser
from xling_parser import InputError, MultiwordToken, Sentence, UsageError, Word
from xling_parser.treebank.tokens import blocks_of_words

CONLLU = """\
# newpar
# sent_id = a
# text = Don't eat du pain, Al
1-2	Don't	_	_	_	_	_	_	_	_
1	Do	do	AUX	_	_	3	aux	3:aux	_
2	n't	not	PART	_	_	3	advmod	3:advmod	_
3	eat	eat	VERB	VB	Mood=Imp|VerbForm=Fin	0	root	0:root	_
3.1	eat	eat	VERB	_	_	_	_	3:conj	_
4-5	du	_	_	_	Typo=Yes	_	_	_	_
4	de	de	ADP	_	_	6	case	6:case	_
5	le	le	DET	_	_	6	det	6:det	_
6	pain	pain	NOUN	_	_	3	obj	3:obj|3.1:obj	SpaceAfter=No
7	,	,	PUNCT	_	_	8	punct	8:punct	_
8	Al	Al	PROPN	_	_	3	vocative	3:vocative	Gloss=a=b|Odd

"""
SENTENCE = Sentence(CONLLU)


def parts(sentence):
    names = ("comments", "multiword_tokens", "empty_nodes")
    return {name: getattr(sentence, name) for name in names}


def test_a_sentence_is_a_sequence_of_words():
    assert len(SENTENCE) == 8 and SENTENCE[0] is SENTENCE.word(1) and SENTENCE[-1].text == "Al"
    assert [word.form for word in SENTENCE[3:5]] == ["de", "le"]
    assert SENTENCE.root.features == {"Mood": "Imp", "VerbForm": "Fin"}
    assert SENTENCE[-1].misc_values == {"Gloss": "a=b", "Odd": ""}
    with pytest.raises(UsageError, match="from 1 to 8"):
        SENTENCE.word(0)


def test_trees_and_texts_agree_with_udapi(examples):
    for path in examples.glob("*.conllu"):
        document = Document()
        document.from_conllu_string(path.read_text("utf-8"))
        for sentence, tree in zip(xling_parser.read(path), document.trees, strict=True):
            assert sentence.with_metadata(text=None).text == tree.compute_text()
            for word, node in zip(sentence, tree.descendants, strict=True):
                assert [w.id for w in word.children] == [n.ord for n in node.children]
                assert [w.id for w in word.subtree] == [n.ord for n in node.descendants(add_self=True)]
                assert {w.id for w in word.ancestors} == {
                    n.ord for n in tree.descendants if node.is_descendant_of(n)
                }
                assert sentence.text[word.token.start_char : word.token.end_char] == word.token.form


def test_words_have_their_part_of_a_token_or_all_of_it():
    pieces = [SENTENCE.text[word.start_char : word.end_char] for word in SENTENCE]
    assert pieces == ["Do", "n't", "eat", "du", "du", "pain", ",", "Al"]
    assert [word.id for word in SENTENCE if not word.space_after] == [1, 4, 6]


def test_offsets_stop_where_the_text_disagrees():
    other = SENTENCE.with_metadata(text="Don't  bake or eat du pain, Al")
    assert [token.start_char for token in other.tokens] == [0, None, None, None, None, None]


def test_a_cycle_does_not_hang():
    cyclic = SENTENCE.with_word(3, head=6)
    assert cyclic.root is None
    assert [word.id for word in cyclic.word(4).ancestors] == [6, 3]
    assert len(cyclic.word(3).subtree) == 8


def test_a_change_touches_nothing_else():
    changed = SENTENCE.with_word(3, feats={"VerbForm": "Inf", "abbr": "Yes"}, xpos=None, upos="aux")
    assert changed.conllu == CONLLU.replace(
        "VERB\tVB\tMood=Imp|VerbForm=Fin", "AUX\t_\tabbr=Yes|VerbForm=Inf"
    )
    assert SENTENCE.with_word(6, form="riz", misc=None).text == "Don't eat du riz , Al"
    comments = SENTENCE.with_metadata({"newpar": None}, sent_id="b", note=1).comments
    assert comments == ("# sent_id = b", f"# text = {SENTENCE.text}", "# note = 1")


@pytest.mark.parametrize(
    "columns",
    [
        {"form": ""},
        {"lemma": "a\tb"},
        {"misc": "a\nb"},
        {"upos": "NN"},
        {"head": 9},
        {"head": -1},
        {"deprel": 3},
    ]
    + [{"misc": {"Gloss": "a|b"}}],
)
def test_a_value_that_no_cell_can_hold_is_refused(columns):
    with pytest.raises(InputError, match="word 2: "):
        SENTENCE.with_word(2, **columns)


def test_wrong_calls_are_named():
    with pytest.raises(UsageError, match="'pos' is not one of"):
        SENTENCE.with_word(2, pos="X")
    with pytest.raises(InputError, match="line break"):
        SENTENCE.with_metadata(note="a\n1\tb")
    with pytest.raises(TypeError, match="keywords"):
        Sentence.from_words([Word("chat", "NOUN")])
    with pytest.raises(InputError, match="also has the id 1"):
        Sentence.from_words([*SENTENCE, *SENTENCE])
    with pytest.raises(InputError, match="token 2-3"):
        Sentence.from_words(["a", "b", "c"], multiword_tokens=[MultiwordToken(n, n + 1, "x") for n in (1, 2)])


def test_a_sentence_is_rebuilt_from_its_parts():
    assert Sentence.from_words(SENTENCE, **parts(SENTENCE)) == SENTENCE


def test_everything_follows_the_words_when_one_is_put_in():
    longer = Sentence.from_words([Word(form="Oh", head=3), *SENTENCE], **parts(SENTENCE))
    assert longer.text == "Oh Don't eat du pain, Al"
    assert (longer[0].head, longer.word(7).deps, longer.empty_nodes[0][:3]) == (4, "4:obj|4.1:obj", "4.1")
    assert Sentence.from_words(longer[1:], **parts(longer)) == SENTENCE


def test_arcs_survive_any_choice_and_order_of_words():
    for seed in range(50):
        words = random.Random(seed).sample(SENTENCE.words, 5)
        for old, new in zip(words, Sentence.from_words(words), strict=True):
            expected = (
                0 if old.head == 0 else words.index(old.head_word) + 1 if old.head_word in words else None
            )
            assert new.head == expected


def test_sentences_and_words_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(SENTENCE)) == SENTENCE
    assert pickle.loads(pickle.dumps(SENTENCE[0])).head_word.form == "eat"


def test_sentences_are_parsed_whole_and_words_with_their_columns():
    typed = Sentence(CONLLU.rstrip())
    [block] = blocks_of_words([typed, [Word(form="a", feats="Case=Nom"), "b", ("c", "X")], SENTENCE[5:]])
    assert block.sentence(0) == SENTENCE
    assert [word[1:6:2] for word in block.sentence(1)] == [
        ("a", "_", "Case=Nom"),
        ("b", "_", "_"),
        ("c", "X", "_"),
    ]
    assert block.sentence(2).text == "pain, Al"
    assert block.lines.tolist() == [1] * 8 + [2] * 3 + [3] * 3


@pytest.mark.parametrize(
    "given",
    [
        [("Le", "DET"), ("chat", "NOUN")],
        [["Le", "DET"], ["chat", "NOUN"]],
        zip(["Le", "chat"], ["det", "noun"], strict=True),
        [("The", "DT"), ("cat", "NN"), (".", ".")],
        SENTENCE,
        SENTENCE.words,
    ],
)
def test_a_missing_outer_list_is_refused(given):
    with pytest.raises(TypeError, match="list"):
        list(blocks_of_words(given))


@pytest.mark.parametrize("given", [[["Malcolm", "X"]], [["La", "part"]], [("Dogs", "bark")], [["Go", "USA"]]])
def test_two_words_are_still_a_sentence(given):
    [block] = blocks_of_words(given)
    assert block.word_count == 2


def test_read_names_the_line_of_a_bad_head(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(CONLLU.replace("\t8\tpunct", "\tAl\tpunct"))
    with pytest.raises(InputError, match="a.conllu, line 13: HEAD"):
        xling_parser.read(path)


@pytest.mark.parametrize("format", ["text", "svg"])
def test_draw_gives_what_the_command_does(examples, xling, format):
    path = examples / "fr.conllu"
    assert xling_parser.draw(xling_parser.read(path), format) == xling("draw", path, "--format", format)[1]


def test_tokens_are_found_again_in_the_text_as_it_was_typed():
    text = "\ufeff Cafe\u0301\u200b học\r\n sinh \u1112\u1161\u11ab."
    sentences = [Sentence.from_words(["Café", "học sinh"]), Sentence.from_words(["한", "."])]
    pieces = [[text[start:end] for start, end in spans] for spans in xling_parser.locate(sentences, text)]
    assert pieces == [["Cafe\u0301", "học\r\n sinh"], ["\u1112\u1161\u11ab", "."]]
    with pytest.raises(UsageError, match="'Café' is due"):
        xling_parser.locate(sentences, "Tea")
