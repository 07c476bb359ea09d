"""
The marks by which a treebank tells what its annotator confirmed from what the parser guessed.

A draft is a whole, valid tree under the comment `# xling_draft = 1`. Only the cells that `Locked` names in
a word's MISC are the annotator's. A word list is one block under `# xling_word_list = 1`, whose tree means
nothing. The 1 is the version of these marks. A sentence with neither mark is the annotator's throughout.
"""

from collections.abc import Iterable
from typing import NamedTuple

from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.treebank.word_list import ListedWord

DRAFT_MARK, WORD_LIST_MARK, MARKS_VERSION = "xling_draft", "xling_word_list", "1"
LOCKED = "Locked="
LOCKABLE = (Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS, Field.HEAD, Field.DEPREL)


class Confirmed(NamedTuple):
    """What may be learnt from."""

    sentences: list[Sentence]
    words: list[ListedWord]


def confirmed(sentences: Iterable[Sentence]) -> Confirmed:
    """Blank the guesses in drafts, leave out drafts with nothing locked, and set word lists apart."""
    result = Confirmed([], [])
    for sentence in sentences:
        if WORD_LIST_MARK in sentence.metadata:
            result.words.extend(
                ListedWord(word.form, word.upos, word.lemma, word.feats) for word in sentence.words
            )
        elif DRAFT_MARK not in sentence.metadata:
            result.sentences.append(sentence)
        elif any(locked_fields(word.misc) for word in sentence.words):
            result.sentences.append(without_guesses(sentence))
    return result


def locked_fields(misc: str) -> set[Field]:
    """The fields that a draft's MISC cell names, as in `Locked=Upos,Head`."""
    names = next((item.removeprefix(LOCKED) for item in misc.split("|") if item.startswith(LOCKED)), "")
    return {field for field in LOCKABLE if field.name in names.upper().split(",")}


def lock_item(fields: set[Field]) -> str:
    return LOCKED + ",".join(field.name.title() for field in sorted(fields))


def without_guesses(draft: Sentence) -> Sentence:
    """A draft with every cell blank that is not locked, and with no mark."""
    rows = [line.split("\t") for line in draft.conllu.split("\n") if DRAFT_MARK not in line.partition("=")[0]]
    for cells in rows:
        if cells[Field.ID].isdecimal():
            for field in set(LOCKABLE) - locked_fields(cells[Field.MISC]):
                cells[field] = BLANK
    return Sentence("\n".join("\t".join(cells) for cells in rows))
