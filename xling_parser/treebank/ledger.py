"""The hidden file in an output folder that says what each output was made from."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, read_pieces

NAME = ".xling-parsed"
_HEADER = "# xling parse, version 1: output, SHA-256 of its input, of the settings, and of the output"


class Entry(NamedTuple):
    """Three digests."""

    source: str
    settings: str
    output: str


def digest_of(path: StrPath) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while piece := file.read(1 << 20):
            digest.update(piece)
    return digest.hexdigest()


class Ledger:
    """Lines are only ever added, so a killed run can spoil no more than its last one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        text = self._path.read_text("ascii", "replace") if self._path.exists() else ""
        header, *lines = text.split("\n")
        if not _HEADER.startswith(header):
            raise InputError(self._path, 1, "a newer release wrote this; upgrade, or name another folder")
        for name, *digests in (line.split("\t") for line in lines):
            if len(digests) == len(Entry._fields):
                self._entries[name].append(Entry(*digests))

    def look_up(self, output: Path) -> tuple[Entry | None, bool]:
        """The entry for an existing output, if it has one, and whether it is still as it was written."""
        entries, digest = self._entries[self._name(output)], hashlib.sha256()
        # What cannot be read as text is not as we wrote it.
        with suppress(InputError):
            for piece in read_pieces(output):
                digest.update(piece)
            for entry in reversed(entries):
                if entry.output == digest.hexdigest():
                    return entry, True
        return (entries[-1] if entries else None), False

    def add(self, output: Path, entry: Entry) -> None:
        with open(self._path, "a", encoding="ascii", newline="\n") as file:
            file.write(("" if file.tell() else _HEADER) + "\n" + "\t".join([self._name(output), *entry]))

    def _name(self, output: Path) -> str:
        return quote(output.relative_to(self._folder).as_posix(), errors="surrogateescape")
