"""What a picture shows of a sentence: its words, its arcs and the marks on them."""

from typing import NamedTuple

from xling_parser.pictures.scripts import is_right_to_left

NO_HEAD = -1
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


def doubts(head_probability: float | None, label_probability: float | None, threshold: float) -> list[Mark]:
    return [
        Mark(DOUBTFUL, f"{subject} {probability:g}")
        for subject, probability in (("head", head_probability), ("label", label_probability))
        if probability is not None and probability < threshold
    ]
