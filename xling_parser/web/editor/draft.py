"""A sentence while it is edited. Words point at their heads, so splitting and joining renumber nothing."""

import hashlib
from dataclasses import dataclass, field

from xling_parser.treebank.confirmation import (
    DRAFT_MARK,
    LOCKABLE,
    LOCKED,
    MARKS_VERSION,
    lock_item,
    locked_fields,
)
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.treebank.words import MultiwordToken, Word

# How many tags and arcs the annotator changed, for the chart.
CORRECTIONS = "xling_corrections"
# Fingerprints of the corpus's sentences that this one was cut or joined from, so that none is offered again.
SOURCES = "xling_source"
NO_SPACE = "SpaceAfter=No"
TEXT_FIELDS: tuple[Field, ...] = tuple(field for field in LOCKABLE if field != Field.HEAD)
_CONFIDENCE = ("HeadProb=", "DeprelProb=")


@dataclass(eq=False)
class Node:
    """A syntactic word. `head` is another node, `ROOT`, or None where it is blank."""

    form: str
    cells: dict[Field, str] = field(default_factory=lambda: dict.fromkeys(TEXT_FIELDS, BLANK))
    head: "Node | None" = None
    locked: set[Field] = field(default_factory=set)
    deps: str = BLANK
    misc: list[str] = field(default_factory=list)

    def release_arc(self) -> None:
        """Leave the head and the label to the parser."""
        self.head, self.cells[Field.DEPREL] = None, BLANK
        self.locked -= {Field.HEAD, Field.DEPREL}


ROOT = Node("")
NO_RANGE = MultiwordToken(0, 0, "")


@dataclass(eq=False)
class Token:
    """What is written between spaces or punctuation: one word, or a multiword token of several."""

    words: list[Node]
    has_space_after: bool = True
    # The range line of a multiword token. Its IDs are set when it is written.
    range: MultiwordToken = NO_RANGE

    @property
    def is_multiword(self) -> bool:
        return len(self.words) > 1

    @property
    def form(self) -> str:
        return self.range.form if self.is_multiword else self.words[0].form


@dataclass
class Draft:
    comments: list[str]
    tokens: list[Token]
    empty_nodes: tuple[str, ...] = ()

    @classmethod
    def read(cls, sentence: Sentence) -> "Draft":
        nodes = {0: ROOT} | {word.id: _node(word) for word in sentence}
        is_accepted = is_finished(sentence)
        for word in sentence:
            node = nodes[word.id]
            node.head = None if word.head is None else nodes.get(word.head)
            if is_accepted:
                node.locked = set(LOCKABLE)
            elif DRAFT_MARK in sentence.metadata:
                node.locked = locked_fields(word.misc)
            elif not is_parser_output(sentence):
                node.locked = {field for field in LOCKABLE if word[field] not in (BLANK, None)}
        ranges = {token.first: token for token in sentence.multiword_tokens}
        tokens = [
            Token(
                [nodes[word.id] for word in token.words],
                token.space_after,
                ranges.get(token.words[0].id, NO_RANGE),
            )
            for token in sentence.tokens
        ]
        return cls(list(sentence.comments), tokens, sentence.empty_nodes)

    @property
    def words(self) -> list[Node]:
        return [word for token in self.tokens for word in token.words]

    @property
    def text(self) -> str:
        return "".join(token.form + " " * token.has_space_after for token in self.tokens).rstrip(" ")

    @property
    def sources(self) -> list[str]:
        return self.comment(SOURCES).split() or [fingerprint(self.comment("text") or self.text)]

    @property
    def corrections(self) -> int:
        count = self.comment(CORRECTIONS)
        return int(count) if count.isdecimal() else 0

    def token_of(self, word: Node) -> Token:
        return next(token for token in self.tokens if word in token.words)

    def comment(self, key: str) -> str:
        return next(
            (line.partition("=")[2].strip() for line in self.comments if comment_key(line) == key), ""
        )

    def set_comment(self, key: str, value: object) -> None:
        line = f"# {key} = {value}"
        if key in map(comment_key, self.comments):
            self.comments = [line if comment_key(old) == key else old for old in self.comments]
        else:
            self.comments.append(line)

    def as_draft(self) -> Sentence:
        """The sentence as the file keeps it until it is accepted."""
        return self._write([f"# {DRAFT_MARK} = {MARKS_VERSION}"], shows_locks=True)

    def as_accepted(self) -> Sentence:
        return self._write([], shows_locks=False)

    def forget_guesses(self) -> None:
        for word in self.words:
            word.cells |= {field: BLANK for field in TEXT_FIELDS if field not in word.locked}
            if Field.HEAD not in word.locked:
                word.head = None

    def _write(self, marks: list[str], *, shows_locks: bool) -> Sentence:
        ids = {node: number for number, node in enumerate([ROOT, *self.words])}
        words, ranges = [], []
        for token in self.tokens:
            spacing = [] if token.has_space_after else [NO_SPACE]
            if token.is_multiword:
                first, last = ids[token.words[0]], ids[token.words[-1]]
                misc = "|".join(own_misc(token.range.misc) + spacing) or BLANK
                ranges.append(token.range._replace(first=first, last=last, misc=misc))
            for node in token.words:
                locks = [lock_item(node.locked)] if shows_locks and node.locked else []
                misc = "|".join(node.misc + ([] if token.is_multiword else spacing) + locks) or BLANK
                head = None if node.head is None else ids[node.head]
                cells = {field.name.lower(): cell for field, cell in node.cells.items()}
                words.append(
                    Word(id=ids[node], form=node.form, head=head, deps=node.deps, misc=misc, **cells)
                )
        comments = [line for line in self.comments if comment_key(line) != DRAFT_MARK] + marks
        sentence = Sentence.from_words(
            words, comments=comments, multiword_tokens=ranges, empty_nodes=self.empty_nodes
        )
        # A file that does not note spacing has a better text than its words spell.
        return sentence.with_metadata(text=self.comment("text") or self.text)


def is_finished(sentence: Sentence) -> bool:
    """Whether a sentence counts as accepted: it has no draft's mark, and each word has a tag and an arc."""
    if DRAFT_MARK in sentence.metadata or is_parser_output(sentence):
        return False
    return all(word.head is not None and BLANK not in (word.upos, word.deprel) for word in sentence.words)


def is_parser_output(sentence: Sentence) -> bool:
    return _CONFIDENCE[0] in sentence.conllu


def fingerprint(text: str) -> str:
    """The same for a text however it is cut into words."""
    return hashlib.blake2s("".join(text.split()).encode(), digest_size=6).hexdigest()


def sources_of(sentence: Sentence) -> list[str]:
    """The fingerprints of the corpus's sentences that this one is, or was made from."""
    return sentence.metadata.get(SOURCES, "").split() or [fingerprint(sentence.text)]


def comment_key(line: str) -> str:
    return line[1:].partition("=")[0].strip()


def _node(word: Word) -> Node:
    cells = {field: str(word[field]) for field in TEXT_FIELDS}
    return Node(word.form, cells, deps=word.deps, misc=own_misc(word.misc))


def own_misc(cell: str) -> list[str]:
    """The items that the editor only passes on."""
    items = cell.split("|")
    return [
        item
        for item in items
        if item not in (BLANK, NO_SPACE) and not item.startswith((LOCKED, *_CONFIDENCE))
    ]
