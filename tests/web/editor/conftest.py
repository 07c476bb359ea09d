import io
from contextlib import ExitStack, closing

import pytest

from xling_parser.parser import load
from xling_parser.treebank.errors import InputError
from xling_parser.web.editor.guesser import Guesser
from xling_parser.web.editor.session import Session
from xling_parser.web.editor.store import Store
from xling_parser.web.editor.supply import Supply


@pytest.fixture(scope="session")
def parser():
    accurate = load("accurate", threads=1)
    try:
        accurate.parse([["a"]])
    except InputError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the backbone cannot be downloaded")
    return accurate


@pytest.fixture
def treebank(tmp_path):
    return tmp_path / "mine.conllu"


@pytest.fixture
def open_session(parser, treebank, tmp_path):
    """Opens `treebank` with this text as the corpus, having closed the session before. Nothing is learnt."""
    with ExitStack() as stack:

        def start(text=""):
            stack.close()
            (tmp_path / "text.txt").write_text(text, "utf-8")
            store = stack.enter_context(closing(Store(treebank)))
            session = Session(store, Supply(parser, [tmp_path / "text.txt"]), Guesser(parser))
            stack.callback(session.worklist.close)
            return session

        yield start


@pytest.fixture(scope="session")
def format_errors():
    """What the official validator finds at level 2: the format, the trees and the metadata."""
    from udtools import Validator
    from udtools.incident import Error

    def check(conllu):
        state = Validator(lang="ud", level=2, output=None).validate_file_handle(io.StringIO(conllu))
        return [str(incident) for incident in state.error_tracker if isinstance(incident, Error)]

    return check
