"""Reading UTF-8 files, compressed or not, and writing files whole or not at all."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from xling_parser.treebank import drafts
from xling_parser.treebank.errors import InputError, UsageError

StrPath = str | os.PathLike[str]
STDIN = "-"
CONLLU_NAME = re.compile(r"\.conll(up?)?(\.gz|\.xz|\.bz2)?$", re.IGNORECASE)
NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"
# Far above any sentence that is within the limit on words.
MAX_LINE_BYTES = 2_000_000
_CHUNK_CHARACTERS = 1 << 20
_SHORT_PIECE_BYTES = 4096
_COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
# What users take for text, by how such files begin.
_OTHER_KINDS = {
    rb"%PDF-\d": "this is a PDF document; save its text as plain text, in UTF-8",
    rb"PK\x03\x04.{26}(\[Content_Types\]|mimetype|_rels/|docProps/|word/|xl/)|\xd0\xcf\x11\xe0": (
        "this is a word processor's or spreadsheet's own format; save it as plain text, in UTF-8"
    ),
    rb"PK\x03\x04|PK\x05\x06": "this is a zip archive; unpack it, or save the document as plain text",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ][\0 0]": "this is an archive; unpack it first",
    rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY&SY": "this is compressed; unpack it, or name it .gz, .xz or .bz2 to match",
}
_MOST_LINKS = 40
_WRITE_BITS = 0o222


def display_name(path: StrPath) -> str:
    """The name by which messages call `path`."""
    return "standard input" if path == STDIN else str(path)


def read_chunks(path: StrPath, *, keep_undecodable: bool = False) -> Iterator[bytes]:
    """Yield a file as runs of whole lines: valid UTF-8, each line ended by LF. `-` is standard input."""
    return whole_lines(read_pieces(path, keep_undecodable=keep_undecodable), display_name(path))


def read_pieces(path: StrPath, *, keep_undecodable: bool = False) -> Iterator[bytes]:
    """As `read_chunks`, but cut anywhere: a whole corpus of raw text may be one line."""
    name, line, is_first = display_name(path), 1, True
    if path == STDIN and sys.stdin is None:
        raise InputError(name, None, "it is closed; name a file")
    opener = _COMPRESSORS.get(Path(path).suffix.lower(), open)
    with sys.stdin.buffer if path == STDIN else opener(path, "rb") as binary:
        # Escaping undecodable bytes defers the error to `to_utf8`, which knows the line.
        stream = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="surrogateescape")
        try:
            while text := stream.read(_CHUNK_CHARACTERS):
                if is_first:
                    _refuse_other_kinds(text[:300].encode(errors="surrogateescape"), name)
                if keep_undecodable and "\0" not in text:
                    piece = text.encode(errors="surrogateescape")
                else:
                    piece = to_utf8(text, name, line)
                yield piece
                line, is_first = line + count_lines(piece), False
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            # The errors of gzip and bz2 are `OSError`s with no number.
            cause = getattr(error, "strerror", None) or f"the compressed file is damaged: {error}"
            raise InputError(name, None, cause) from None


def _refuse_other_kinds(opening: bytes, name: str) -> None:
    for signature, cause in _OTHER_KINDS.items():
        if re.match(signature, opening, re.DOTALL):
            raise InputError(name, None, cause)


def whole_lines(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Re-cut pieces at line ends, ending the last line if need be. An endless line is refused early."""
    held, line = b"", 1
    for piece in pieces:
        lines, end, rest = piece.rpartition(b"\n")
        if len(held) + (piece.index(end) if end else len(piece)) > MAX_LINE_BYTES:
            raise InputError(name, line, f"the line passes the limit of {MAX_LINE_BYTES:,} bytes; split it")
        if end:
            yield b"".join([held, lines, end])
            held, line = b"", line + count_lines(piece)
        held += rest
    if held:
        yield held + b"\n"


def count_lines(piece: bytes) -> int:
    if len(piece) < _SHORT_PIECE_BYTES:
        return piece.count(b"\n")
    # Several times faster, once its start is paid for.
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))


def to_utf8(text: str, name: str, first_line: int = 1) -> bytes:
    """Encode `text`, or say on which line it holds something that is not text."""
    position = text.find("\0")
    if position < 0:
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            position = error.start
    line = first_line + text.count("\n", 0, position)
    raise InputError(name, line, NOT_UTF8)


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line end."""
    return enumerate((line for chunk in read_chunks(path) for line in chunk.decode().split("\n")[:-1]), 1)


@contextmanager
def write_whole(path: StrPath) -> Iterator[IO[bytes]]:
    """
    Open `path` for writing, compressed if its suffix says so.

    The old file stays as it was until the block ends without an error, so `path` may also be the input.
    """
    descriptor = _descriptor_named(path)
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        # A stream, a device or a pipe has no old content to protect, and must not be replaced.
        with _blaming(path), open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    if os.fspath(path).endswith(os.sep):
        raise UsageError(f"{path} names a folder, but the output is one file")
    target = _writable_target(path)
    with _blaming(path), drafts.new_draft(target) as draft:
        with open(draft, "wb") as raw:
            if target.exists():
                shutil.copymode(target, draft)
            with _compressing(raw, Path(path).suffix.lower()) as stream:
                yield stream
            raw.flush()
            os.fsync(raw.fileno())
        drafts.replace_file(draft, target)


@contextmanager
def write_folder(path: StrPath, is_ours: Callable[[Path], bool]) -> Iterator[Path]:
    """
    Yield an empty folder, which takes the place of `path` if the block ends without an error.

    All that `path` held is then deleted. So it must be new, empty, or a folder that `is_ours` accepts.
    """
    target = _writable_target(path)

    def refuse_others_files() -> None:
        if target.exists() and not target.is_dir():
            raise UsageError(f"{path} is a file, but the output is a folder")
        if target.exists() and drafts.contents(target) and not is_ours(target):
            raise UsageError(f"{path} holds other files, which would be lost; name a new or empty folder")

    refuse_others_files()
    target.parent.mkdir(parents=True, exist_ok=True)
    with _blaming(path), drafts.new_draft(target, is_folder=True) as draft:
        yield draft
        # The user may have put something there since.
        refuse_others_files()
        drafts.replace_folder(draft, target)


def _descriptor_named(path: StrPath) -> int | None:
    """1 for /dev/stdout, and so on. Opening such a name anew would empty a file that the shell appends to."""
    link = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(link)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(link):
            break
        link = os.path.join(folder, os.readlink(link))
    return None


def _writable_target(path: StrPath) -> Path:
    """`path` past any links. Renaming would replace even a read-only file, so that is refused here."""
    with suppress(FileNotFoundError):
        if not (os.stat(path).st_mode & _WRITE_BITS and os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, "this is read-only, so it is not replaced", str(path))
    return Path(os.path.realpath(path))


def _compressing(raw: IO[bytes], suffix: str) -> AbstractContextManager[Any]:
    if suffix == ".gz":
        # With no name and no time in the header, the same content gives the same bytes.
        return gzip.GzipFile("", "wb", fileobj=raw, mtime=0)
    return _COMPRESSORS[suffix](raw, "wb") if suffix in _COMPRESSORS else nullcontext(raw)


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    """Make a failure to write name the user's file, not its draft."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or drafts.PREFIX in str(error.filename)):
            error.filename = str(path)
        raise
