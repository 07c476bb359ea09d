"""Reading UTF-8 files, compressed or not, and writing files whole or not at all."""

import gzip
import io
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from xling_parser.treebank.errors import InputError

StrPath = str | os.PathLike[str]
STDIN = "-"
_CHUNK_CHARACTERS = 1 << 20
_COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}


def display_name(path: StrPath) -> str:
    """The name by which messages call `path`."""
    return "standard input" if path == STDIN else str(path)


def read_chunks(path: StrPath) -> Iterator[bytes]:
    """Yield a file as runs of whole lines: valid UTF-8, each line ended by LF. `-` is standard input."""
    return whole_lines(read_pieces(path))


def read_pieces(path: StrPath) -> Iterator[bytes]:
    """As `read_chunks`, but cut anywhere: a whole corpus of raw text may be one line."""
    opener = _COMPRESSORS.get(Path(path).suffix.lower(), open)
    line = 1
    with sys.stdin.buffer if path == STDIN else opener(path, "rb") as binary:
        # Escaping undecodable bytes defers the error to `to_utf8`, which knows the line.
        stream = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="surrogateescape")
        try:
            while text := stream.read(_CHUNK_CHARACTERS):
                yield to_utf8(text, display_name(path), line)
                line += text.count("\n")
        except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(path, None, f"the compressed file is damaged: {error}") from None


def whole_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Re-cut pieces at line ends, ending the last line if need be."""
    held: list[bytes] = []
    for piece in pieces:
        lines, end, rest = piece.rpartition(b"\n")
        if end:
            yield b"".join([*held, lines, end])
            held = []
        held.append(rest)
    if any(held):
        yield b"".join([*held, b"\n"])


def to_utf8(text: str, name: str, first_line: int = 1) -> bytes:
    """Encode `text`, or say on which line it holds something that is not text."""
    position = text.find("\0")
    if position < 0:
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            position = error.start
    line = first_line + text.count("\n", 0, position)
    raise InputError(name, line, "this is not UTF-8 text; save the file as UTF-8")


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line end."""
    return enumerate((line for chunk in read_chunks(path) for line in chunk.decode().split("\n")[:-1]), 1)


@contextmanager
def write_whole(path: StrPath) -> Iterator[IO[bytes]]:
    """
    Open `path` for writing, compressed if its suffix says so.

    The old file stays as it was until the block ends without an error, so `path` may also be the input.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        # A device or a pipe has no old content to protect, and must not be replaced.
        with open(path, "wb") as device:
            yield device
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    compressor = _COMPRESSORS.get(target.suffix.lower())
    try:
        with open(draft, "xb") as raw:
            if target.exists():
                shutil.copymode(target, draft)
            with compressor(raw, "wb") if compressor else nullcontext(raw) as stream:
                yield stream
            raw.flush()
            os.fsync(raw.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
