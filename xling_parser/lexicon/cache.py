"""The folder of files that are slow to derive and safe to delete."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from xling_parser.treebank.files import write_whole


def cache_path(kind: str, *key: object, suffix: str = ".npy") -> Path:
    """Where the file that `key` determines is kept. `XLING_CACHE` names the folder."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("XLING_CACHE") or user_cache_dir("xling_parser")) / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + suffix)


def file_identity(path: Path) -> tuple[str, int, int]:
    """A cache key that changes when the file does."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


def cached_array(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """The array at `path`, memory-mapped, computed first if it is not there."""
    if not path.exists():
        array = compute()
        with write_whole(path) as file:
            np.save(file, array)
    return np.asarray(np.load(path, mmap_mode="r"))
