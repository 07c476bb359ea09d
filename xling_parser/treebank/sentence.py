"""One sentence as a Python object."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, overload

import numpy as np

from xling_parser.pictures.scripts import visible
from xling_parser.pictures.tree import DOUBT_THRESHOLD, NO_HEAD, Node, Tree, doubts
from xling_parser.treebank.building import checked_cells, rows_of
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL, Field, universal_deprel
from xling_parser.treebank.words import MultiwordToken, Token, Word, tokens_of
from xling_parser.trees.constraints import find_fault

_NAME = "the sentence"
_RANGE = re.compile(r"^(\d+)-(\d+)\t(.*)", re.MULTILINE)
_EMPTY_NODE = re.compile(r"^\d+\.\d+\t.*", re.MULTILINE)
_COMMENT = re.compile(r"^#.*", re.MULTILINE)
_NOT_IN_A_COMMENT = re.compile(r"[\n\r\0\ud800-\udfff]")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Sentence:
    """
    A sentence: a sequence of `Word`s. It never changes; the `with_` methods return a changed copy.

    `conllu` holds all of it, with comments, ranges, empty nodes and the closing blank line.
    """

    conllu: str

    @classmethod
    def from_words(
        cls,
        words: Iterable[Word | str],
        *,
        comments: Iterable[str] = (),
        multiword_tokens: Iterable[MultiwordToken] = (),
        empty_nodes: Iterable[str] = (),
    ) -> "Sentence":
        """
        A sentence of these words, numbered from 1, with `# text` spelt from its tokens and `SpaceAfter`.

        HEAD, DEPS, `multiword_tokens` and `empty_nodes` name words by the ids that they come with, and follow
        them to their new places. An arc from a word that is gone is left blank. A new word has the id 0; if
        all do, they are named by their places. `comments` and `empty_nodes` are lines of CoNLL-U.
        """
        if isinstance(words, str) or isinstance(comments, str):
            raise TypeError("`words` and `comments` are lists, not strings")
        records = [Word(form=word) if isinstance(word, str) else word for word in words]
        rows = rows_of(records, list(multiword_tokens), list(empty_nodes))
        sentence = cls("\n".join([*map(_checked_comment, comments), *rows, "\n"]))
        return sentence.with_metadata(text=sentence._spelt_text)

    def __str__(self) -> str:
        return self.conllu

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.conllu,)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Word, ...]: ...
    def __getitem__(self, index: int | slice) -> Word | tuple[Word, ...]:
        """Counted from 0, as in any list. `word` counts from 1, as CoNLL-U does."""
        return self.words[index]

    def word(self, id: int) -> Word:
        if not 1 <= id <= len(self):
            raise UsageError(f"no word has the id {id}; the ids run from 1 to {len(self)}")
        return self.words[id - 1]

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """The syntactic words, without multiword ranges and empty nodes."""
        words: list[Word] = []
        for number, line in enumerate(self.conllu.split("\n"), 1):
            cells: list[Any] = line.split("\t")
            if not cells[0].isdecimal():
                continue
            try:
                id, _, _, _, _, _, head, _, _, _ = cells
                cells[0], cells[6] = int(id), None if head.strip() == BLANK else int(head)
            except ValueError:
                raise InputError(_NAME, number, "expected 10 columns, with a number or _ as HEAD") from None
            # Faster than calling `Word`, which matters over a corpus.
            word = tuple.__new__(Word, cells)
            word._sentence = self
            words.append(word)
        return tuple(words)

    @property
    def root(self) -> Word | None:
        """The word whose head is 0, if there is one yet."""
        return next(iter(self._children.get(0, ())), None)

    @cached_property
    def multiword_tokens(self) -> tuple[MultiwordToken, ...]:
        tokens = []
        for first, last, rest in _RANGE.findall(self.conllu):
            form, _, _, _, feats, _, _, _, misc = rest.split("\t")
            tokens.append(MultiwordToken(int(first), int(last), form, misc, feats))
        return tuple(tokens)

    @property
    def empty_nodes(self) -> tuple[str, ...]:
        """The lines of the enhanced graph's empty nodes, such as 5.1."""
        return tuple(_EMPTY_NODE.findall(self.conllu))

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        """The pieces of the text: multiword tokens, and the words that are in none."""
        text, at, tokens = self.text, 0, []
        for token in tokens_of(self.words, self.multiword_tokens):
            start = text.find(token.form, at)
            # A match further on, past other text, would be some other token's.
            if start >= 0 and _SPACE.fullmatch(text, at, start):
                token, at = token._replace(start_char=start), start + len(token.form)
            else:
                at = len(text)
            tokens.append(token)
        return tuple(tokens)

    @property
    def text(self) -> str:
        """The comment `# text`, or else the tokens with a space wherever MISC lacks `SpaceAfter=No`."""
        return self.metadata.get("text") or self._spelt_text

    @property
    def sent_id(self) -> str | None:
        return self.metadata.get("sent_id")

    @property
    def comments(self) -> tuple[str, ...]:
        """The comment lines, each with its `#`."""
        return tuple(_COMMENT.findall(self.conllu))

    @cached_property
    def metadata(self) -> dict[str, str]:
        """The comments of the form `# key = value`."""
        comments = (line[1:].partition("=") for line in self.comments)
        return {key.strip(): value.strip() for key, equals, value in comments if equals}

    def with_word(self, id: int, **columns: object) -> "Sentence":
        """A copy with some columns of one word changed, as in `with_word(2, head=3, deprel="obj")`."""
        return self.with_words({id: columns})

    def with_words(self, changes: Mapping[int, Mapping[str, object]]) -> "Sentence":
        """
        A copy with columns changed, by each word's id. `None` is blank; FEATS and MISC may be mappings.

        `# text` follows a change of form or spacing. Heads need not form a tree, so they can change in turn.
        """
        rows = {}
        for id, columns in changes.items():
            self.word(id)
            if unknown := columns.keys() - Word._fields[1:]:
                raise UsageError(f"{min(unknown)!r} is not one of {', '.join(Word._fields[1:])}")
            cells = rows[str(id)] = checked_cells(f"word {id}", columns)
            if cells.get("head", BLANK) != BLANK and int(cells["head"]) > len(self):
                raise InputError(f"word {id}", None, f"the head is {cells['head']}, past the last word")
        lines = [line.split("\t") for line in self.conllu.split("\n")]
        for line in lines:
            for column, cell in rows.get(line[0], {}).items():
                line[Field[column.upper()]] = cell
        changed = type(self)("\n".join(map("\t".join, lines)))
        if "text" in self.metadata and changed._spelt_text != self._spelt_text:
            return changed.with_metadata(text=changed._spelt_text)
        return changed

    def with_metadata(self, values: Mapping[str, object] | None = None, /, **more: object) -> "Sentence":
        """A copy with comments `# key = value` set in place, added after the others, or removed by `None`."""
        lines = self.conllu.split("\n")
        for key, value in {**(values or {}), **more}.items():
            new = [] if value is None else [_checked_comment(f"# {key} = {value}")]
            end = next((at for at, line in enumerate(lines) if not line.startswith("#")), len(lines))
            old = [at for at in range(end) if lines[at][1:].partition("=")[0].strip() == key]
            lines = [line for at, line in enumerate(lines) if at not in old]
            place = old[0] if old else end
            lines[place:place] = new
        return type(self)("\n".join(lines))

    def draw(self) -> str:
        """The tree as `xling draw` prints it. Heads may be blank; impossible ones raise `InputError`."""
        from xling_parser.pictures.terminal import to_text

        return to_text(self.to_tree()).removesuffix("\n")

    def _repr_html_(self) -> str:
        """The picture, or else the fault and the CoNLL-U, since looking at a value should not raise."""
        from xling_parser.pictures.figure import to_figure

        try:
            return to_figure(self.to_tree())
        except InputError as error:
            return f"<p>Cannot draw {escape(str(error))}</p><pre>{escape(self.conllu)}</pre>"

    def to_tree(self, number: int | None = None, *, threshold: float = DOUBT_THRESHOLD) -> Tree:
        """What a picture shows of the sentence. `number` names it if it has no `sent_id`."""
        if not self.words:
            raise InputError(_NAME, None, "there are no words")
        nodes = []
        for word in self.words:
            head = word.head
            if head is None:
                head = 0 if universal_deprel(word.deprel) == ROOT_DEPREL else NO_HEAD
            marks = tuple(doubts(word.head_probability, word.deprel_probability, threshold))
            nodes.append(
                Node(word.id, visible(word.form), visible(word.upos), head, visible(word.deprel), marks)
            )
        if fault := find_fault(np.array([node.head for node in nodes]), np.array([0, len(nodes)])):
            lines = [
                at for at, line in enumerate(self.conllu.split("\n"), 1) if line.split("\t")[0].isdecimal()
            ]
            raise InputError(_NAME, lines[fault.word], fault.cause)
        text = self.metadata.get("text") or " ".join(node.form for node in nodes)
        return Tree(visible(self.sent_id or str(number or "")), visible(text), nodes)

    @property
    def _spelt_text(self) -> str:
        tokens = tokens_of(self.words, self.multiword_tokens)
        return "".join(f"{token.form} " if token.space_after else token.form for token in tokens).rstrip(" ")

    @cached_property
    def _children(self) -> dict[int | None, list[Word]]:
        children: dict[int | None, list[Word]] = {}
        for word in self.words:
            children.setdefault(word.head, []).append(word)
        return children

    @cached_property
    def _token_of_word(self) -> list[Token]:
        return [token for token in self.tokens for _ in token.words]


def _checked_comment(line: str) -> str:
    if _NOT_IN_A_COMMENT.search(line):
        raise InputError(_NAME, None, f"the comment {line!r:.40} holds a line break or is not text")
    return line if line.startswith("#") else f"# {line}"
