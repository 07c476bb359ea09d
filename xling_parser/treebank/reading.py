"""A CoNLL-U file as `Sentence`s."""

from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.sentence import Sentence


def read(path: StrPath) -> list[Sentence]:
    """The sentences of a CoNLL-U file as it stands, parsed or not. No model is loaded."""
    sentences: list[Sentence] = []
    for block in read_conllu(path):
        # Reading the heads refuses any that is not a number, while the file and line are still known.
        _ = block.heads
        sentences += block
    return sentences
