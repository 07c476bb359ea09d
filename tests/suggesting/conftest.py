import pytest

from xling_parser.treebank.tokens import blocks_of_words


@pytest.fixture
def blocks_of():
    """A block for each group of lines, whose words are set apart by spaces."""
    return lambda *groups: [
        block for lines in groups for block in blocks_of_words([line.split() for line in lines])
    ]
