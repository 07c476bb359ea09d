"""A user's list of words with their tags."""

from typing import NamedTuple

from xling_parser.treebank.tags import BLANK


class ListedWord(NamedTuple):
    """One line of a word list. A word with several tags has several lines."""

    form: str
    upos: str
    lemma: str = BLANK
    feats: str = BLANK
