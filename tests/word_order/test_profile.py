import json

import pytest

from xling_parser.treebank.conllu import conllu_from_string, read_conllu
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.word_order.first_guess import first_guess
from xling_parser.word_order.passages import passage_bounds
from xling_parser.word_order.profile import Profile, nearest_languages
from xling_parser.word_order.slots import SLOTS

VERSION_1 = (
    '{"format": "xling-order-profile", "version": 1, "relations": {"obj": {"before": 0.9, "arcs": 7}}}'
)


def test_little_text_gives_a_cautious_profile(inputs):
    text = (inputs / "gold.conllu").read_text("utf-8")
    once, often = (
        dict(zip(SLOTS, Profile.from_trees(conllu_from_string(text * n)).before, strict=True))
        for n in (1, 500)
    )
    assert (once["nsubj"], once["obj"], once["amod"]) == (4 / 6, 2 / 5, 0.5)
    assert often["nsubj"] > 0.99 and often["obj"] < 0.01 and often["amod"] == 0.5


def test_a_profile_survives_saving(examples, tmp_path):
    profile = Profile.from_trees(read_conllu(examples / "ja.conllu"))
    (tmp_path / "ja.json").write_text(profile.to_json())
    loaded = Profile.load(tmp_path / "ja.json")
    assert (
        loaded.vector == pytest.approx(profile.vector, abs=0.02)
        and loaded.arcs.tolist() == profile.arcs.tolist()
    )
    assert nearest_languages(loaded)[0][0] in ("Japanese", "Korean", "Turkish", "Tamil", "Marathi", "Hindi")


def test_version_1_opens_as_windows_saves_it(tmp_path):
    (tmp_path / "a.json").write_bytes(("\ufeff" + VERSION_1 + "\r\n").encode())
    assert Profile.load(tmp_path / "a.json").before.tolist() == [
        0.9 if slot == "obj" else 0.5 for slot in SLOTS
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERSION_1.replace("0.9", "0,9"), "line 1: this is not valid JSON"),
        (VERSION_1.replace("0.9", "90"), "from 0 to 1"),
        (VERSION_1.replace("0.9", "NaN"), "from 0 to 1"),
        (VERSION_1.replace('"obj"', '"object"'), "unknown field `object`.* one of nsubj"),
        (VERSION_1.replace('"arcs"', '"before"'), "given twice"),
        (VERSION_1.replace(": 1,", ": 2,"), "upgrade"),
        (json.dumps([]), "not a word-order profile"),
    ],
)
def test_faulty_profiles_are_refused(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Profile.load(tmp_path / "a.json")


def test_a_change_of_language_is_found_and_none_is_invented(examples):
    english, japanese = ((examples / f"{name}.conllu").read_text("utf-8") for name in ("en-train", "ja"))
    [alone], [joined] = conllu_from_string(english), conllu_from_string(english + japanese * 2)
    assert passage_bounds(alone.upos, alone.offsets) == [0, len(alone)]
    assert passage_bounds(joined.upos, joined.offsets) == [0, len(alone), len(joined)]


@pytest.mark.parametrize(
    ("tags", "sides"),
    [
        ("ADJ NOUN VERB NOUN ADP PUNCT", {"case": -1, "amod": 1, "nmod/bare": 1, "obj": 0}),
        ("NOUN ADJ VERB ADP NOUN PUNCT", {"case": 1, "amod": -1, "nmod/bare": -1, "obj": 0}),
        ("ADJ NOUN VERB ADP NOUN PUNCT", {"case": 1, "amod": 1, "nmod/bare": 0, "obj": 0}),
        ("ADJ NOUN VERB ADP NOUN PROPN PUNCT", {"case": 1, "amod": 1, "nmod/bare": -1}),
        ("ADJ NOUN VERB ADP PROPN NOUN PUNCT", {"case": 1, "amod": 1, "nmod/bare": 1}),
        ("NOUN NOUN NOUN VERB PUNCT", {"nmod/bare": 1, "obj": 1}),
        ("PRON PUNCT ADP NOUN ADJ VERB PUNCT", {"case": 1, "nmod": -1, "obj": 1}),
    ],
)
def test_the_first_guess_follows_the_universals_of_word_order(tags, sides):
    [block] = blocks_of_words([[("a", tag) for tag in tags.split()]] * 20)
    guess = dict(zip(SLOTS, first_guess(block.upos, block.offsets).round(), strict=False))
    assert {slot: guess[slot] for slot in sides} == sides
