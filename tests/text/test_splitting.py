import io
import random
import re
import textwrap
import unicodedata
from itertools import chain, repeat
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xling_parser.text import layout as text_module
from xling_parser.text.splitting import blocks_of_text, blocks_of_text_pieces
from xling_parser.treebank.columns import Column
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import Field
from xling_parser.treebank.tokens import blocks_of_token_lines

AWKWARD = [
    *' \n\r\t\f\x85\xa0\u2028\u2029\u202f\u200b\u200d\u200e\ufeff\u3000\u0301\x1c#_|=\\"😀。.?',
    *["\n\n", ". ", "Dogs", "bark", "Mr. ", "1", "北京", "ฉันชอบ", "שלום", "http://a.b/c?d", "a@b.org"],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=40).map("".join)

PROSE = [
    "Am Morgen ging der alte Mann mit seinem Hund durch den Wald zum Fluss.",
    "Dort traf er Dr. Müller, die seit Jahren an einem Buch über Vögel und Fische schrieb.",
    "Beide sahen lange auf das Wasser.",
]


def sentences(text):
    return [sentence for block in blocks_of_text(text) for sentence in block]


def sentence_texts(text):
    return [sentence.metadata["text"] for sentence in sentences(text)]


def rebuild(blocks):
    """The text that the words and their MISC spell, and the line that it puts each word on."""

    def unescape(value):
        plain = {"s": " ", "t": "\t", "n": "\n"}
        return re.sub(r"\\([stn]|u....)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text, lines = "", []
    for word in (word for block in blocks for sentence in block for word in sentence.words):
        misc = dict(item.split("=") for item in word.misc.split("|") if item != "_")
        text += unescape(misc.get("SpacesBefore", ""))
        lines.append(text.count("\n") + 1)
        text += word.form + ("" if "SpaceAfter" in misc else unescape(misc.get("SpacesAfter", " ")))
    return text, lines


def assert_valid(blocks):
    """Give each sentence a flat tree, and ask the official validator."""
    from udtools.validator import Validator

    for block in blocks:
        ids = (block.positions > 1).astype(int)
        values = {Field.UPOS: ["X", "X"], Field.HEAD: ["0", "1"], Field.DEPREL: ["root", "dep"]}
        parsed = block.with_columns({field: Column(ids, pair) for field, pair in values.items()})
        report = io.StringIO()
        validator = Validator(lang="ud", level=2, output=report)
        assert validator.validate_file_handle(io.StringIO(parsed.text.tobytes().decode())).passed(), (
            report.getvalue()
        )


@settings(max_examples=200)
@given(texts, st.sampled_from([4, 16, 1 << 16]))
def test_any_text_comes_back_with_its_lines_wherever_the_windows_fall(text, window):
    with mock.patch.object(text_module, "_WINDOW_CHARACTERS", window):
        try:
            blocks = list(blocks_of_text(text))
        except InputError as error:
            assert "\0" in text and error.line
            return
    expected = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    rebuilt, lines = rebuild(blocks)
    if blocks:
        assert rebuilt in (expected, expected.removesuffix("\n") + " ")
        assert lines == blocks[0].lines.tolist()
    else:
        assert not any(character.isalnum() for character in text)


def test_awkward_text_gives_valid_conllu():
    text = "".join(random.Random(0).choices(AWKWARD, k=3000)).replace("\r", "")
    assert_valid(blocks_of_text(text))
    assert_valid(blocks_of_token_lines([f"{text}\n".encode()], "tokens"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("😀 Dogs bark.", "😀|Dogs|bark|."),
        ("我们在北京学习。", "我们|在|北京|学习|。"),
        ("ฉันชอบกินข้าว", "ฉัน|ชอบ|กิน|ข้าว"),
        ("Oui\u202f! ", "Oui|!"),
        ("1\u202f000\xa0km a\u200bb c\u2028D", "1\u202f000|km|a|b|c|D"),
        ("می\u200cروم \u200fخانه", "می\u200cروم|خانه"),
        (
            "Ask Mr. J. Li (a@b.org) at https://b.org/?q=1.",
            "Ask|Mr.|J.|Li|(|a@b.org|)|at|https://b.org/?q=1|.",
        ),
    ],
)
def test_words(text, words):
    [sentence] = sentences(text)
    assert [word.form for word in sentence.words] == words.split("|")


@pytest.mark.parametrize("width", [32, 40, 60, 72, 80, 120])
def test_wrapped_prose_under_a_heading_is_joined_even_before_capitals(width):
    text = "Ein Tag\n" + textwrap.fill(" ".join(PROSE * 2), width)
    assert sentence_texts(text) == ["Ein Tag", *PROSE * 2]


@pytest.mark.parametrize(
    "lines",
    [
        PROSE,
        [line.rstrip(".").replace("Dr. ", "") for line in PROSE],
        [line.rstrip(".").replace("Dr. ", "").lower() for line in PROSE],
        ["dogs bark.", "cats purr."],
        ["A heading", *PROSE, "Thanks", "Anna"],
        ["You will need these things for the trip.", "- a tent and some pegs to hold it down", "- a map"],
        ["我们在北京学习", "他们在上海工作。"],
    ],
)
def test_lines_that_are_not_wrapped_end_sentences(lines):
    assert sentence_texts("\n".join(lines)) == lines


def test_blank_lines_open_paragraphs():
    found = sentences("One. Two\n \nthree.\nFour.")
    assert [sentence.conllu.startswith("# newpar") for sentence in found] == [True, False, True, False]


@pytest.mark.parametrize("width", [70, 10**9])
def test_windows_split_no_sentence(width, monkeypatch):
    monkeypatch.setattr(text_module, "_WINDOW_CHARACTERS", 1000)
    assert sentence_texts(textwrap.fill(" ".join(PROSE * 60), width)) == PROSE * 60


def test_an_endless_line_is_streamed():
    block = next(blocks_of_text_pieces(repeat(f"D{'o' * 300}gs bark. ".encode() * 100), "endless"))
    assert set(block.lines.tolist()) == {1}


@pytest.mark.parametrize("rest", [[b"word " * 4000], repeat(b"word " * 4000), repeat(b"w" * 20000)])
def test_a_long_sentence_is_refused_by_its_line_even_if_it_never_ends(rest):
    with pytest.raises(InputError, match=r"long, line 3: .* limit"):
        list(blocks_of_text_pieces(chain([b"Fine.\n\n"], rest), "long"))
