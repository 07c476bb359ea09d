"""The folder of files that are slow to derive and safe to delete."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import write_whole

logger = logging.getLogger(__name__)

Loaded = TypeVar("Loaded")


def cache_path(kind: str, *key: object, suffix: str = ".npy") -> Path:
    """Where the file that `key` determines is kept. `XLING_CACHE` names the folder."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("XLING_CACHE") or user_cache_dir("xling_parser")).expanduser() / kind
    with _writing_in(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + suffix)


def file_identity(path: Path) -> tuple[str, int, int]:
    """A cache key that changes when the file does."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


def cached_file(path: Path, write: Callable[[IO[bytes]], object], load: Callable[[Path], Loaded]) -> Loaded:
    """`load(path)`, after `write` has made the file if it is missing or is so damaged that `load` fails."""
    if path.exists():
        try:
            return load(path)
        except (UsageError, MemoryError):
            raise
        # Each library has errors of its own for a damaged file. Any other cause will show again below.
        except Exception:
            logger.warning("%s is damaged, and is made again", path)
    with _writing_in(path.parent), write_whole(path) as file:
        write(file)
    return load(path)


def cached_array(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """The array at `path`, memory-mapped, computed first if need be."""

    def write(file: IO[bytes]) -> None:
        array = np.ascontiguousarray(compute())
        # `np.save` would hide the cause of a failed write.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.data)

    return cached_file(path, write, lambda path: np.asarray(np.load(path, mmap_mode="r")))


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # The file that is being converted may be at fault instead.
        if folder.is_dir() and Path(error.filename or "").parent != folder:
            raise
        cause = f"the cache cannot be written ({error.strerror}); set XLING_CACHE to a folder with room"
        raise InputError(folder.parent, None, cause) from error
