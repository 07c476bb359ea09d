"""One sentence as a Python object, for the API and for drawing."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xling_parser.treebank.tags import BLANK


class Word(NamedTuple):
    """A word line of CoNLL-U. Blank cells are `_`, except that a blank head is `None`."""

    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int | None
    deprel: str
    deps: str
    misc: str

    @property
    def head_probability(self) -> float | None:
        """`HeadProb` in MISC, where the parser was asked for its confidence."""
        return self._probability("HeadProb")

    @property
    def deprel_probability(self) -> float | None:
        """`DeprelProb` in MISC, where the parser was asked for its confidence."""
        return self._probability("DeprelProb")

    def _probability(self, key: str) -> float | None:
        if key not in self.misc:
            return None
        from conllu.parser import parse_dict_value

        value = (parse_dict_value(self.misc) or {}).get(key)
        return float(value) if value and value.replace(".", "", 1).isdecimal() else None


@dataclass(frozen=True)
class Sentence:
    """A sentence. `conllu` holds all of it, with comments, ranges, empty nodes and the closing blank line."""

    conllu: str

    def __str__(self) -> str:
        return self.conllu

    def draw(self) -> str:
        """The tree as `xling draw` prints it. Heads may be blank; impossible ones raise `InputError`."""
        from xling_parser.drawing.notebook import sentence_text

        return sentence_text(self.conllu)

    def _repr_html_(self) -> str:
        from xling_parser.drawing.notebook import sentence_html

        return sentence_html(self.conllu)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """The syntactic words, without multiword ranges and empty nodes."""
        rows = (line.split("\t") for line in self.conllu.split("\n"))
        return tuple(_word(cells) for cells in rows if cells[0].isdecimal())

    @cached_property
    def metadata(self) -> dict[str, str]:
        """The comments of the form `# key = value`."""
        comments = (line[1:].partition("=") for line in self.conllu.split("\n") if line.startswith("#"))
        return {key.strip(): value.strip() for key, equals, value in comments if equals}


def _word(cells: list[str]) -> Word:
    number, form, lemma, upos, xpos, feats, head, deprel, deps, misc = cells
    head_id = None if head.strip() == BLANK else int(head)
    return Word(int(number), form, lemma, upos, xpos, feats, head_id, deprel, deps, misc)
