import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [str(p.relative_to(PROJECT)) for p in PAGES if "```pycon" in p.read_text("utf-8")]
)
def test_the_examples_run_as_shown(project, page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(project / "examples")
    monkeypatch.chdir(tmp_path)
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", (project / page).read_text("utf-8"), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert results.attempted and not results.failed


def test_links_lead_to_files(project):
    for page in [*project.glob("*.md"), *project.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_dask_example_gives_the_trees_of_one_process(project, examples, xling, tmp_path):
    paths = [examples / "fr.conllu", examples / "ja.conllu"]
    subprocess.run([sys.executable, examples / "parse_with_dask.py", *paths, "-o", tmp_path], check=True)
    for path in paths:
        assert (tmp_path / path.name).read_text("utf-8") == xling("parse", path)[1]
