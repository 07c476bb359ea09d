import os
import runpy

import pytest
from numba.core import caching

SOURCE = "from xling_parser.compiling import compiled\n@compiled()\ndef double(x): return 2 * x\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "module.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "module.py"), run_name="os")["double"]


def test_a_damaged_cache_is_made_again(load, tmp_path):
    assert load()(2) == 4
    for suffix in "nbi", "nbc":
        [path] = tmp_path.glob(f"__pycache__/*.{suffix}")
        path.write_bytes(b"")
        assert load()(2) == 4
        cached = load()
        assert cached(2) == 4 and cached.stats.cache_hits


@pytest.mark.parametrize("failing", [(caching._CacheLocator, "ensure_cache_path"), (os, "replace")])
def test_code_runs_with_no_writable_cache(load, monkeypatch, failing):
    def fail(*arguments):
        raise PermissionError

    monkeypatch.setattr(*failing, fail)
    assert load()(2) == 4


def test_no_code_uses_numbas_own_cache(project):
    sources = [path for path in project.glob("xling_parser/**/*.py") if path.name != "compiling.py"]
    assert [path.name for path in sources if "cache=True" in path.read_text("utf-8")] == []
