"""The shipped splitters, on the project's own sentences."""

import random
import re
import textwrap
import unicodedata
from itertools import chain, repeat
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.test_splitting import AWKWARD, PROSE, assert_valid
from xling_parser.text import layout, streaming
from xling_parser.text.recognition import DATA, recognize, source_languages
from xling_parser.text.sources import KNOWN_TO_XLMR
from xling_parser.text.splitter import shipped_splitter
from xling_parser.text.splitting import blocks_of_text, blocks_of_text_pieces
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError

PROJECT = Path(__file__).parents[2]
PIECES = [
    *AWKWARD, *"'’-[]³|།་\u200f\xad", "du ", "AU ", "l'eau", "can't", "לבית", "[3]", " [4]", "፡፡",
    "//", "🇫🇷", "5 000",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)

FRENCH = "Le chat du voisin est allé au jardin pour dormir dans les fleurs."
ENGLISH = "We don't know why the dog didn't come back with us."
CATALAN = "La casa del meu germà és al costat del riu, i ell hi viu amb els seus fills."


def split(text, language=None):
    return [
        sentence for block in blocks_of_text(text, splitter=shipped_splitter(language)) for sentence in block
    ]


def forms(text, language=None):
    return [word.form for sentence in split(text, language) for word in sentence.words]


def sentence_texts(text, language=None):
    return [sentence.metadata["text"] for sentence in split(text, language)]


def rebuild(blocks):
    """The text that the tokens and their MISC spell, and the line that it puts each word on."""

    def unescape(value):
        plain = {"s": " ", "t": "\t", "n": "\n"}
        return re.sub(r"\\([stn]|u....)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text, lines = "", []
    for sentence in chain.from_iterable(blocks):
        covered = 0
        for cells in (row.split("\t") for row in sentence.conllu.split("\n") if row[:1].isdigit()):
            first, _, last = cells[0].partition("-")
            if int(first) > covered:
                covered = int(last or first)
                misc = dict(item.split("=") for item in cells[9].split("|") if item != "_")
                text += unescape(misc.get("SpacesBefore", ""))
                lines += [text.count("\n") + 1] * (covered - int(first) + 1)
                text += cells[1] + ("" if "SpaceAfter" in misc else unescape(misc.get("SpacesAfter", " ")))
    return text, lines


MISSES = {
    "הילדה": "the Hebrew treebanks lack the stem, and the token looks like a verb",
    "Araw-araw": "the Tagalog treebank cuts at its two hyphens",
}


def cases():
    for name in ("splitting.tsv", "more_splitting.tsv"):
        for row in (PROJECT / "tests/inputs" / name).read_text("utf-8").split("\n")[1:-1]:
            kind, text, sentences, words = row.split("\t")
            marks = [
                pytest.mark.xfail(reason=cause) for start, cause in MISSES.items() if text.startswith(start)
            ]
            yield pytest.param(text.replace("\\n", "\n"), sentences, words, id=kind, marks=marks)


@pytest.mark.parametrize(("text", "sentences", "words"), list(cases()))
def test_awkward_kinds_of_text(text, sentences, words):
    # Direction marks at a sentence's edge are spacing, which MISC holds.
    assert sentence_texts(text) == sentences.strip("\u200f").split(" ‖ ")
    assert set(words.split()) <= set(forms(text))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(texts, st.sampled_from([8, 1 << 16]), st.sampled_from([None, "", "fr", "en", "he", "zh", "vi", "ar"]))
def test_any_text_comes_back_and_its_arrays_are_the_scanners(text, window, language):
    with mock.patch.object(layout, "_WINDOW_CHARACTERS", window):
        try:
            blocks = list(blocks_of_text(text, splitter=shipped_splitter(language)))
        except InputError as error:
            assert "\0" in text and error.line
            return
    if not blocks:
        assert not any(character.isalnum() for character in text)
        return
    expected = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    [block], (rebuilt, lines) = blocks, rebuild(blocks)
    assert rebuilt in (expected, expected.removesuffix("\n") + " ")
    assert lines == block.lines.tolist()
    [scanned] = conllu_from_string(block.text.tobytes().decode())
    for name in ("text", "cells", "offsets", "spans"):
        assert np.array_equal(getattr(block, name), getattr(scanned, name))
        assert getattr(block, name).dtype == getattr(scanned, name).dtype


@pytest.mark.parametrize("language", [None, "", "fr", "en", "he", "vi", "am"])
def test_awkward_text_gives_valid_conllu(language):
    text = "".join(random.Random(0).choices(PIECES, k=1000)).replace("\r", "")
    assert_valid(blocks_of_text(text, splitter=shipped_splitter(language)))


def test_every_shipped_splitter_loads_and_they_stay_small():
    assert len(source_languages()) == 91 and set(KNOWN_TO_XLMR) < set(source_languages())
    for code in source_languages():
        assert rebuild(blocks_of_text(f"{FRENCH} ", splitter=shipped_splitter(code)))[0] == f"{FRENCH} "
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 9_000_000


def test_the_docs_list_the_source_languages():
    rows = re.findall(
        r"^\| `(\w+)` \|.*\| (yes|no) \|$", (PROJECT / "docs/languages.md").read_text("utf-8"), re.M
    )
    assert dict(rows) == {code: "yes" if code in KNOWN_TO_XLMR else "no" for code in source_languages()}


def test_a_multiword_token_keeps_its_case_and_its_spacing():
    [sentence] = split("Au bord du, lac.", "fr")
    rows = [
        (cells[0], cells[1], cells[9])
        for cells in (row.split("\t") for row in sentence.conllu.split("\n")[3:10])
    ]
    assert rows == [
        ("1-2", "Au", "_"), ("1", "À", "_"), ("2", "le", "_"), ("3", "bord", "_"),
        ("4-5", "du", "SpaceAfter=No"), ("4", "de", "_"), ("5", "le", "_"),
    ]  # fmt: skip


def test_context_tells_a_contraction_from_an_article():
    assert "des" in forms("Il a acheté des pommes.", "fr")
    assert "des" not in forms("Il est le président des ouvriers.", "fr")


def test_each_passage_is_split_as_its_own_language():
    text = "\n\n".join([f"{FRENCH} {FRENCH}", f"{ENGLISH} {ENGLISH}", f"{CATALAN} {CATALAN}"] * 2)
    [block] = blocks_of_text(text, splitter=shipped_splitter())
    assert recognize(block).to_list() == ["fr", "fr", "en", "en", "", ""] * 2
    words = set(forms(text))
    assert {"à", "n't", "del", "al"} <= words and not {"au", "don't", "el"} & words


def test_a_given_language_overrides_recognition():
    assert "el" in forms(CATALAN, "es")
    assert {"du", "au"} <= set(forms(FRENCH, "oc"))


def test_text_without_letters_is_in_no_language():
    [block] = blocks_of_text("12 + 13\n?", splitter=shipped_splitter())
    assert recognize(block).to_list() == ["", ""]


def test_a_mark_that_ends_the_paragraphs_ends_sentences():
    lines = ["ani tak dibya / baruk eya //", "ti takat diya mhin geb //", "kam rhan / hoj sallaman //"]
    assert sentence_texts("\n\n".join([" ".join(lines)] * 3), "") == lines * 3


@pytest.mark.parametrize("language", [None, ""])
@pytest.mark.parametrize(
    "words", ["so we went to the shop and then she said that it was late ", "我们今天去学校然后回家吃饭"]
)
def test_a_transcript_is_cut(words, language):
    lengths = [len(sentence.words) for sentence in split(words * 400, language)]
    assert sum(lengths) > 2000 and 4 < np.mean(lengths) < 40 and max(lengths) < 150


def test_a_transcripts_own_lines_are_kept():
    lines = [
        "so we went to the shop and then she said that it was late",
        "yes",
        "well i did not know that",
    ] * 20
    assert sentence_texts("\n".join(lines)) == lines


@pytest.mark.parametrize("width", [40, 72, 10**9])
def test_windows_and_blocks_split_no_sentence(width, monkeypatch):
    monkeypatch.setattr(layout, "_WINDOW_CHARACTERS", 1000)
    monkeypatch.setattr(streaming, "BLOCK_WORDS", 500)
    text = "Ein Tag\n\n" + textwrap.fill(" ".join(PROSE * 60), width)
    blocks = list(blocks_of_text_pieces([text.encode()], "text", 7, splitter=shipped_splitter()))
    sentences = list(chain.from_iterable(blocks))
    assert [sentence.metadata["text"] for sentence in sentences] == ["Ein Tag", *PROSE * 60]
    assert [int(sentence.metadata["sent_id"]) for sentence in sentences] == list(range(7, 188))
    assert [sentence.conllu.startswith("# newpar") for sentence in sentences] == [True] * 2 + [False] * 179
    assert len(blocks) > 3 and all(500 <= block.word_count < 530 for block in blocks[:-1])


@pytest.mark.parametrize("piece", [b"Dogs bark. ", b"word "])
def test_an_endless_line_is_streamed(piece):
    block = next(blocks_of_text_pieces(repeat(piece * 10_000), "endless", splitter=shipped_splitter()))
    assert set(block.lines.tolist()) == {1}


@pytest.mark.parametrize("rest", [repeat(b"w" * 20_000), [b"Yes." + b"[1]" * 2000]])
def test_what_cannot_be_cut_is_refused_by_its_line(rest):
    with pytest.raises(InputError, match=r"long, line 3: .* limit"):
        list(blocks_of_text_pieces(chain([b"Fine.\n\n"], rest), "long", splitter=shipped_splitter("")))


@pytest.mark.parametrize("language", ["vi", "fr"])
@pytest.mark.parametrize("pattern", ["long{}", "{:03}"])
def test_a_list_does_not_become_one_word(language, pattern):
    items = [pattern.format(number) for number in range(80)]
    assert max(len(form.split()) for form in forms(" ".join(items), language)) <= 5
