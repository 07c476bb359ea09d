import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def project():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def inputs(project):
    """The folder of awkward files; its README gives the right result for each."""
    return project / "tests" / "inputs"


@pytest.fixture(scope="session")
def treebanks():
    """The folder that XLING_TREEBANKS names, which holds ud-2.2/ and others in the layout of a UD release."""
    if not os.environ.get("XLING_TREEBANKS"):
        pytest.skip("XLING_TREEBANKS is not set")
    return Path(os.environ["XLING_TREEBANKS"])


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XLING_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def xling(capfdbinary):
    """Run the `xling` command in this process, and return its status, output and messages."""
    from xling_parser.cli.main import main

    def run(*arguments):
        capfdbinary.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        output, messages = capfdbinary.readouterr()
        return status, output.decode(), messages.decode()

    return run
