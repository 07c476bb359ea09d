"""How a `Sentence` shows itself."""

from html import escape

from xling_parser.drawing.documents import to_figure
from xling_parser.drawing.terminal import to_text
from xling_parser.drawing.tree import Tree, block_trees
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError


def sentence_text(conllu: str) -> str:
    return "".join(map(to_text, _trees(conllu))).removesuffix("\n")


def sentence_html(conllu: str) -> str:
    """The picture, or else the fault and the CoNLL-U, since merely looking at a value should not raise."""
    try:
        return "".join(map(to_figure, _trees(conllu)))
    except InputError as error:
        return f"<p>Cannot draw {escape(str(error))}</p><pre>{escape(conllu)}</pre>"


def _trees(conllu: str) -> list[Tree]:
    return [tree for block in conllu_from_string(conllu, "the sentence") for tree in block_trees(block)]
