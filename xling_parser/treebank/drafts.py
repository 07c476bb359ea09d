"""Drafts: the hidden files and folders in which outputs are written before they take their place."""

import errno
import os
import platform
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

if sys.platform != "win32":
    import fcntl

PREFIX = ".xling-"
# Some network disks keep locks apart for each machine, so each machine clears only its own drafts.
_OUR_PREFIX = f"{PREFIX}{zlib.crc32(platform.node().encode()):08x}-"
_SUFFIX = ".part"


@contextmanager
def new_draft(target: Path, *, is_folder: bool = False) -> Iterator[Path]:
    """An empty draft of `target`, removed at the end. A lock tells it from one that a killed run left."""
    place = _place_for_draft(target)
    _clear_abandoned(place, second=int(time.monotonic()))
    draft = place / f"{_OUR_PREFIX}{os.urandom(6).hex()}{_SUFFIX}"
    with ExitStack() as stack:
        stack.callback(_remove, draft)
        # Another run may clear the draft in the moment before it is locked.
        while not draft.exists():
            if is_folder:
                draft.mkdir()
            else:
                draft.touch(exist_ok=False)
            # A disk without locks is written all the same. Its drafts are never cleared.
            with suppress(OSError):
                stack.enter_context(_lock(draft, exclusive=False))
        yield draft


def contents(folder: Path) -> list[Path]:
    """What a folder holds, drafts aside."""
    return [entry for entry in folder.iterdir() if not entry.name.startswith(PREFIX)]


def replace_file(draft: Path, target: Path) -> None:
    if draft.parent == target.parent:
        try:
            os.replace(draft, target)
            return
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EPERM):
                raise
    # A mounted file, or one in a folder that is not ours, can be written but not replaced.
    shutil.copyfile(draft, target)


def replace_folder(draft: Path, target: Path) -> None:
    if not target.exists():
        draft.rename(target)
        return
    # Not named as a draft: if the run is killed between the moves, this is the only copy.
    old = draft.with_name(f"{PREFIX}{os.urandom(6).hex()}.old")
    if draft.parent == target:
        old.mkdir()
        moves = [(entry, old / entry.name) for entry in contents(target)]
        moves += [(entry, target / entry.name) for entry in draft.iterdir()]
    else:
        shutil.copymode(target, draft)
        moves = [(target, old), (draft, target)]
    with ExitStack() as undo:
        for source, destination in moves:
            source.rename(destination)
            undo.callback(destination.rename, source)
        undo.pop_all()
    _remove(old)


def _place_for_draft(target: Path) -> Path:
    """Beside the target where that can be, as renaming is then all or nothing."""
    is_fixed = target.exists() and not os.access(target.parent, os.W_OK)
    # Replacing the working folder would leave the user's shell in a deleted one.
    if target.is_dir() and (is_fixed or os.path.ismount(target) or target.samefile(os.curdir)):
        return target
    return Path(tempfile.gettempdir()) if is_fixed else target.parent


@lru_cache(maxsize=64)
def _clear_abandoned(place: Path, second: int) -> None:
    """At most once in each `second`: a corpus of many files must not be listed anew for each."""
    with suppress(OSError):
        for draft in place.glob(f"{_OUR_PREFIX}*{_SUFFIX}"):
            with suppress(OSError), _lock(draft, exclusive=True):
                _remove(draft)


@contextmanager
def _lock(path: Path, *, exclusive: bool) -> Iterator[None]:
    """Wait for a shared lock, or take an exclusive one at once. Raises `OSError` if there is none."""
    if sys.platform == "win32":
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
