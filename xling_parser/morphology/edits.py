"""Edits that turn a word into its lemma."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.keys import KeyTable, starts_of
from xling_parser.morphology.spelling import Spellings, Strings
from xling_parser.treebank.tags import NO_TAG

ANCHOR_LETTERS = 2
_COMMON_USES = 10
_ALL_TAGS = -1
# What the keys of `Editor.facts` say of a string.
IS_LEMMA, IS_FORM, IS_LEMMA_WITH_TAG = 100, 101, 0
LOWER, AS_WRITTEN, CAPITAL_FIRST = range(3)


class Edit(NamedTuple):
    """
    `gespielt` becomes `spielen` by `Edit("ge", "", "t", "en")`.

    `old_end` is only the first two letters of the ending, so that an edit also fits chains of suffixes
    that were never seen: `Edit("", "", "le", "")` turns both `evler` and `evlerimizden` into `ev`.
    """

    old_start: str
    new_start: str
    old_end: str
    new_end: str


def edit_between(form: str, lemma: str) -> tuple[Edit, int]:
    """The edit, and the length of the ending that it cuts off."""
    in_form, in_lemma, size = 0, 0, len(commonprefix([form, lemma]))
    if size < min(3, len(form), len(lemma)):
        in_form, in_lemma, size = SequenceMatcher(None, form, lemma).find_longest_match()
    ending = form[in_form + size :]
    edit = Edit(form[:in_form], lemma[:in_lemma], ending[:ANCHOR_LETTERS], lemma[in_lemma + size :])
    return edit, len(ending)


NO_EDIT = Edit("", "", "", "")


class EditUses(NamedTuple):
    counts: np.ndarray  # (edit,) distinct words
    tags: np.ndarray  # (edit,) a bit for each tag that it is tried with

    @classmethod
    def of(cls, edits: np.ndarray, upos: np.ndarray) -> "EditUses":
        counts = np.bincount(edits, minlength=1)
        tags = np.zeros_like(counts)
        np.bitwise_or.at(tags, edits, np.where(upos == NO_TAG, _ALL_TAGS, 1 << upos))
        tags[0] = tags[counts >= _COMMON_USES] = _ALL_TAGS
        return cls(counts, tags)


class Editor(NamedTuple):
    """Edits, the first of which is `NO_EDIT`, and what is known of the language's words."""

    pieces: Strings  # four for each edit
    uses: EditUses
    endings: KeyTable  # of `old_end`
    ending_starts: np.ndarray  # (ending + 1,) places in `by_ending`
    by_ending: np.ndarray
    facts: KeyTable
    fact_counts: np.ndarray

    @classmethod
    def of(cls, edits: Sequence[Edit], uses: EditUses, facts: np.ndarray) -> "Editor":
        pieces = Strings.of([piece for edit in edits for piece in edit])
        ending_keys = pieces.keys()[2::4]
        endings, sizes = np.unique(ending_keys, return_counts=True)
        facts, fact_counts = np.unique(facts, return_counts=True)
        by_ending = np.argsort(ending_keys, kind="stable")
        return cls(
            pieces, uses, KeyTable.of(endings), starts_of(sizes), by_ending, KeyTable.of(facts), fact_counts
        )


class Queries(NamedTuple):
    """Words to find a lemma for."""

    spellings: Spellings
    forms: np.ndarray  # (word,) places in `spellings`
    upos: np.ndarray  # (word,)
    feats: np.ndarray  # (word,) keys


@compiled(nogil=True, inline="always")
def piece_of(editor: Editor, edit: int, piece: int) -> tuple[int, int]:
    """Where one of an edit's four strings starts, and its length."""
    start = editor.pieces.starts[4 * edit + piece]
    return start, editor.pieces.starts[4 * edit + piece + 1] - 1 - start


@compiled(nogil=True)
def apply_edits(editor: Editor, words: Queries, edits: np.ndarray, casings: np.ndarray) -> np.ndarray:
    """The letters of the lemmas, each followed by a newline. A casing is such as `AS_WRITTEN`."""
    written, lower, pieces = words.spellings.written, words.spellings.lower, editor.pieces.letters
    room = 0
    for word, form in enumerate(words.forms):
        room += lower.starts[form + 1] - lower.starts[form]
        room += piece_of(editor, edits[word, 0], 1)[1] + piece_of(editor, edits[word, 0], 3)[1]
    lemmas, size = np.empty(room, np.uint32), 0
    for word, form in enumerate(words.forms):
        front, front_size = piece_of(editor, edits[word, 0], 1)
        back, back_size = piece_of(editor, edits[word, 0], 3)
        start = lower.starts[form] + piece_of(editor, edits[word, 0], 0)[1]
        stop = lower.starts[form + 1] - 1 - edits[word, 1]
        for at in range(front, front + front_size):
            lemmas[size] = pieces[at]
            size += 1
        for at in range(start, stop):
            is_kept = casings[word] == AS_WRITTEN or (casings[word] == CAPITAL_FIRST and at == start)
            lemmas[size] = written.letters[at] if is_kept else lower.letters[at]
            size += 1
        for at in range(back, back + back_size + 1):
            lemmas[size] = pieces[at]
            size += 1
    return lemmas[:size]
