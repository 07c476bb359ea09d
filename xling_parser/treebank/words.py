"""The words and tokens of a sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from xling_parser.treebank.cells import attributes
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import BLANK

# Where something starts and ends in a sentence's text, or two `None`s if the text does not hold it.
Span = tuple[int, int] | tuple[None, None]


class _Columns(NamedTuple):
    id: int = 0
    form: str = ""
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: int | None = None
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK


class _Sentence(Protocol):
    """What a word asks of the sentence that it is in."""

    @property
    def words(self) -> Sequence["Word"]: ...
    @property
    def _children(self) -> dict[int | None, list["Word"]]: ...
    @property
    def _token_of_word(self) -> Sequence["Token"]: ...


class Word(_Columns):
    """
    A word line of CoNLL-U. Blank cells are `_`, except that a blank head is `None`.

    Make one by keywords: `Word(form="chats", feats="Number=Plur")`. A word that comes from a `Sentence` also
    knows its place in the tree and in the text. Words are equal if their ten columns are.
    """

    _sentence: _Sentence | None = None

    @property
    def text(self) -> str:
        return self.form

    @property
    def features(self) -> dict[str, str]:
        """FEATS by name."""
        return attributes(self.feats)

    @property
    def misc_values(self) -> dict[str, str]:
        """MISC by key."""
        return attributes(self.misc)

    @property
    def head_probability(self) -> float | None:
        """`HeadProb` in MISC, where the parser was asked for its confidence."""
        return self._probability("HeadProb")

    @property
    def deprel_probability(self) -> float | None:
        """`DeprelProb` in MISC, where the parser was asked for its confidence."""
        return self._probability("DeprelProb")

    @property
    def head_word(self) -> "Word | None":
        """The word that this one depends on. `None` for the root, and where HEAD is blank or no word's id."""
        words = self._owner.words
        return words[self.head - 1] if self.head and self.head <= len(words) else None

    @property
    def children(self) -> tuple["Word", ...]:
        """The words that depend on this one, in the sentence's order."""
        return tuple(self._owner._children.get(self.id, ()))

    @property
    def ancestors(self) -> tuple["Word", ...]:
        """This word's head, that word's head, and so on up to the root."""
        found = {self.id: self}
        word = self.head_word
        # Heads that are being edited may form a cycle.
        while word and word.id not in found:
            found[word.id] = word
            word = word.head_word
        return tuple(found.values())[1:]

    @property
    def subtree(self) -> tuple["Word", ...]:
        """This word and all below it, in the sentence's order."""
        found = [self]
        for word in found:
            found.extend(child for child in word.children if child.id != self.id)
        return tuple(sorted(found))

    @property
    def token(self) -> "Token":
        """The piece of the text that this word is, or is a part of."""
        return self._owner._token_of_word[self.id - 1]

    @property
    def space_after(self) -> bool:
        token = self.token
        return token.space_after and self.id == token.words[-1].id

    @property
    def start_char(self) -> int | None:
        """Where the word starts in `sentence.text`."""
        return self._span()[0]

    @property
    def end_char(self) -> int | None:
        return self._span()[1]

    @property
    def _owner(self) -> _Sentence:
        if self._sentence is None:
            raise UsageError(f"the word {self.form!r} is in no sentence; see `Sentence.from_words`")
        return self._sentence

    def _span(self) -> Span:
        """English "do" has its own part of "don't", but French "de" and "le" each have all of "du"."""
        token = self.token
        if token.start_char is None:
            return None, None
        if "".join(word.form for word in token.words) != token.form:
            return token.start_char, token.start_char + len(token.form)
        start = token.start_char + sum(len(word.form) for word in token.words if word.id < self.id)
        return start, start + len(self.form)

    def _probability(self, key: str) -> float | None:
        if key not in self.misc:
            return None
        value = self.misc_values.get(key, "")
        return float(value) if value.replace(".", "", 1).isdecimal() else None


class MultiwordToken(NamedTuple):
    """A range line of CoNLL-U: `form` is how the words `first` to `last` are written together."""

    first: int
    last: int
    form: str
    misc: str = BLANK
    feats: str = BLANK  # UD allows `Typo=Yes` alone


class Token(NamedTuple):
    """A piece of the text: one word, or a multiword token such as French "du", which is "de" and "le"."""

    form: str
    misc: str
    words: tuple[Word, ...]
    start_char: int | None = None  # in `sentence.text`; `None` if that does not hold the token

    @property
    def text(self) -> str:
        return self.form

    @property
    def end_char(self) -> int | None:
        return None if self.start_char is None else self.start_char + len(self.form)

    @property
    def is_multiword(self) -> bool:
        return len(self.words) > 1

    @property
    def space_after(self) -> bool:
        return "SpaceAfter=No" not in self.misc.split("|")


def tokens_of(words: Sequence[Word], multiword_tokens: Sequence[MultiwordToken]) -> Iterator[Token]:
    """The tokens, as yet without their places in a text."""
    starting_at = {token.first: token for token in multiword_tokens}
    covered = 0
    for word in words:
        if token := starting_at.get(word.id):
            covered = token.last
            yield Token(token.form, token.misc, tuple(words[token.first - 1 : token.last]))
        elif word.id > covered:
            yield Token(word.form, word.misc, (word,))
