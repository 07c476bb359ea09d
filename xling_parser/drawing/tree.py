"""What a picture shows of a sentence: its words, its arcs and the marks on them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xling_parser.drawing.scripts import is_right_to_left, visible
from xling_parser.scoring.attachment import word_outcomes
from xling_parser.treebank.annotation import gold_heads, has_deprel, kept_heads
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.sentence import Word
from xling_parser.treebank.tags import BLANK

DOUBT_THRESHOLD = 0.7
DOUBTFUL, WRONG_HEAD, WRONG_LABEL = "?", "×", "!"


class Mark(NamedTuple):
    """A sign on an arc, with a note that explains it, so that a picture needs no legend."""

    sign: str
    note: str

    def __str__(self) -> str:
        return f"{self.sign} {self.note}"


class Node(NamedTuple):
    """A word and the arc into it. Its text holds no control characters, and errors precede doubts."""

    id: int
    form: str
    upos: str
    head: int  # 0 for the root, NO_HEAD where blank
    deprel: str
    marks: tuple[Mark, ...]

    @property
    def label(self) -> str:
        """The relation, followed by each kind of sign that the arc has."""
        return " ".join([self.deprel, *dict.fromkeys(mark.sign for mark in self.marks)])


class Tree(NamedTuple):
    """A tree, or as much of one as is annotated. `name` is its `sent_id`, or else any number in a file."""

    name: str
    text: str
    nodes: list[Node]

    @property
    def is_right_to_left(self) -> bool:
        return is_right_to_left("".join(node.form for node in self.nodes))

    @property
    def is_marked(self) -> bool:
        return any(node.marks for node in self.nodes)


def block_trees(
    block: Block,
    gold: Block | None = None,
    *,
    threshold: float = DOUBT_THRESHOLD,
    first_number: int | None = None,
) -> Iterator[Tree]:
    """The trees of a block. Heads may be blank, but an `InputError` says where they fit no tree."""
    is_complete = not (block.heads == NO_HEAD).any() and not has_deprel(block, BLANK).any()
    heads = gold_heads(block) if is_complete else kept_heads(block)
    outcomes = np.ones((len(heads), 3), bool) if gold is None else word_outcomes(gold, heads, block.deprels)
    for index, sentence in enumerate(block):
        words = slice(*block.offsets[index : index + 2])
        gold_words = sentence.words if gold is None else gold.sentence(index).words
        nodes = []
        for word, gold_word, head, (_, head_is_right, arc_is_right) in zip(
            sentence.words, gold_words, heads[words].tolist(), outcomes[words].tolist(), strict=True
        ):
            marks = _doubts(word, threshold)
            if not head_is_right and head != NO_HEAD:
                marks.insert(0, Mark(WRONG_HEAD, f"gold head {gold_word.head} ({visible(gold_word.deprel)})"))
            elif head_is_right and not arc_is_right and word.deprel != BLANK:
                marks.insert(0, Mark(WRONG_LABEL, f"gold label {visible(gold_word.deprel)}"))
            form, upos, deprel = map(visible, (word.form, word.upos, word.deprel))
            nodes.append(Node(word.id, form, upos, head, deprel, tuple(marks)))
        name = sentence.metadata.get("sent_id") or (str(first_number + index) if first_number else "")
        text = sentence.metadata.get("text") or " ".join(node.form for node in nodes)
        yield Tree(visible(name), visible(text), nodes)


def _doubts(word: Word, threshold: float) -> list[Mark]:
    probabilities = {"head": word.head_probability, "label": word.deprel_probability}
    return [
        Mark(DOUBTFUL, f"{subject} {probability:g}")
        for subject, probability in probabilities.items()
        if probability is not None and probability < threshold
    ]
