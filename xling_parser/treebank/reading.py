"""A CoNLL-U file as it stands, for those who will not parse it."""

from collections.abc import Iterator

from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import scan_conllu
from xling_parser.treebank.files import StrPath, display_name, read_chunks
from xling_parser.treebank.sentence import Sentence


def read(path: StrPath) -> list[Sentence]:
    """The sentences of a CoNLL-U file as it stands, parsed or not. No model is loaded."""
    sentences: list[Sentence] = []
    for block in read_as_written(path):
        # Reading the heads refuses any that is not a number, while the file and line are still known.
        _ = block.heads
        sentences += block
    return sentences


def read_as_written(path: StrPath) -> Iterator[Block]:
    """As `read_conllu`, but tags that are all X stay so."""
    return scan_conllu(read_chunks(path), display_name(path))
