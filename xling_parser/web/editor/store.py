"""The treebank's file: each change is on disk before it counts, and nobody else's change is overwritten."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from xling_parser.treebank.confirmation import DRAFT_MARK, MARKS_VERSION, WORD_LIST_MARK
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import StrPath, write_whole
from xling_parser.treebank.plus import STANDARD_COLUMNS
from xling_parser.treebank.sentence import Sentence
from xling_parser.web.editor.draft import is_finished, sources_of
from xling_parser.web.editor.errors import Conflict

logger = logging.getLogger(__name__)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# What may follow a sentence's last word and still be part of it: empty nodes and blank lines.
_TRAILING_LINE = re.compile(rb'\s*$|\s*"?[1-9]\d*\.\d')
_keys = count(1)


@dataclass(frozen=True, eq=False)
class Entry:
    """One version of one sentence. A change makes a new entry, so a page that holds an old key is stale."""

    sentence: Sentence
    # The bytes that it has in the file. Empty for a sentence that is written from `sentence`.
    stored: bytes = b""
    key: int = field(default_factory=lambda: next(_keys))

    @cached_property
    def is_word_list(self) -> bool:
        return WORD_LIST_MARK in self.sentence.metadata

    @cached_property
    def is_accepted(self) -> bool:
        return not self.is_word_list and is_finished(self.sentence)

    @property
    def is_draft(self) -> bool:
        return not (self.is_accepted or self.is_word_list)

    @cached_property
    def sources(self) -> list[str]:
        return sources_of(self.sentence)

    @cached_property
    def name(self) -> str:
        return self.sentence.sent_id or ""


class Change(NamedTuple):
    """Entries by their places: in the file before the change for `removed`, after it for `added`."""

    removed: dict[int, Entry]
    added: dict[int, Entry]

    def inverse(self) -> "Change":
        return Change(self.added, self.removed)


class Store:
    """Opens a CoNLL-U file, or creates it, and keeps other editors out until it is closed."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() in (".gz", ".xz") or path == "-":
            raise UsageError(f"{path}: the treebank must be a plain CoNLL-U file, not compressed or piped")
        real = self.path.resolve()
        if not real.parent.is_dir():
            raise InputError(path, None, "there is no such folder")
        if real.exists() and not (real.is_file() and os.access(real, os.W_OK)):
            raise InputError(path, None, "this is not a file that you may change")
        self._lock = FileLock(real.with_name(f".{real.name}.lock"), thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                path, None, "another `xling annotate` has it open; use or stop that one"
            ) from None
        self.entries: list[Entry] = []
        # Where each entry stands, by its key.
        self.places: dict[int, int] = {}
        self._content = b""
        self._written_keys: set[int] = set()
        self._stamp: tuple[int, ...] = ()
        try:
            if not real.exists():
                real.touch()
            self.refresh()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._lock.release()

    def find(self, key: int) -> Entry | None:
        return self.entries[self.places[key]] if key in self.places else None

    def refresh(self) -> bool:
        """Read the file again if another program has changed it, and say whether one has."""
        status = self.path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if stamp == self._stamp:
            return False
        content = self.path.read_bytes()
        is_changed = content != self._content
        if is_changed:
            # Sentences that are as they were keep their keys, so that work on them goes on.
            known = {self._bytes(entry).strip(): entry.key for entry in self.entries}
            entries = [
                Entry(sentence, stored, known.pop(stored.strip(), 0) or next(_keys))
                for sentence, stored in _cut(content, str(self.path))
            ]
            self._rescue(self._written_keys - {entry.key for entry in entries})
            self._hold(entries)
        self._content, self._stamp = content, stamp
        return is_changed

    def _rescue(self, keys: set[int]) -> None:
        """Keep a copy of our sentences that another program replaced: it may have saved an old version."""
        if replaced := [entry.sentence.conllu for entry in self.entries if entry.key in keys]:
            copy = self.path.with_name(f"{self.path.stem}.replaced.conllu")
            with copy.open("ab") as file:
                file.write("".join(replaced).encode())
            logger.warning(
                "Another program replaced sentences that you had edited. Yours are kept in %s.", copy
            )

    def replacement(self, old: Sequence[Entry], new: Sequence[Entry]) -> Change:
        """The change that puts `new` where the first of `old` stands, or at the end."""
        removed = {self.places[entry.key]: entry for entry in old if entry.key in self.places}
        return Change(removed, dict(enumerate(new, min(removed, default=len(self.entries)))))

    def apply(self, change: Change) -> None:
        """Write the change. After any error, the file and this store are as they were."""
        if any(entry.key not in self.places for entry in change.removed.values()):
            raise Conflict("That sentence has been changed since, in another tab or program.")
        entries = list(self.entries)
        for place in sorted((self.places[entry.key] for entry in change.removed.values()), reverse=True):
            del entries[place]
        for place, entry in sorted(change.added.items()):
            entries.insert(place, entry)
        content = self._join(entries)
        with write_whole(self.path) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            # Checked last, so that only the renaming lies between the check and the change.
            if self.path.read_bytes() != self._content:
                self._stamp = ()
                raise Conflict("Another program has just changed the file. Nothing was overwritten.")
        self._content = content
        self._hold(entries)
        self._written_keys.update(entry.key for entry in change.added.values())

    def _hold(self, entries: list[Entry]) -> None:
        self.entries, self.places = entries, {entry.key: place for place, entry in enumerate(entries)}

    def _join(self, entries: list[Entry]) -> bytes:
        parts = [entry.stored or self._bytes(entry) for entry in entries]
        for place, following in enumerate(entries[1:]):
            if parts[place][-2:] == b"\n\n":
                continue
            # A file's last sentence may lack its blank line, which a new one after it needs.
            if not parts[place].endswith((b"\n", b"\r")):
                parts[place] += self._newline * 2
            elif not following.stored and not parts[place].endswith(b"\n\r\n"):
                parts[place] += self._newline
        mark = _BYTE_ORDER_MARK if self._content.startswith(_BYTE_ORDER_MARK) else b""
        return b"".join([mark, *parts])

    def _bytes(self, entry: Entry) -> bytes:
        return entry.stored or entry.sentence.conllu.encode().replace(b"\n", self._newline)

    @property
    def _newline(self) -> bytes:
        end = self._content.find(b"\n")
        return b"\r\n" if end > 0 and self._content[end - 1 : end] == b"\r" else b"\n"


def _cut(content: bytes, name: str) -> list[tuple[Sentence, bytes]]:
    """Each sentence as our reader tidies it, and as the file has it."""
    content = content.removeprefix(_BYTE_ORDER_MARK)
    lines = content.splitlines(keepends=True)
    sentences: list[Sentence] = []
    ends = [0]
    for block in conllu_from_string(content.decode(errors="surrogateescape"), name):
        if block.declared_columns != STANDARD_COLUMNS:
            raise InputError(name, 1, "the editor cannot change a CoNLL-U Plus file; give it as --text")
        # Reading these two columns refuses cells that are no heads or tags.
        _ = block.heads, block.upos
        for sentence, end in zip(block, block.lines[block.offsets[1:] - 1].tolist(), strict=True):
            for mark in (DRAFT_MARK, WORD_LIST_MARK):
                if sentence.metadata.get(mark, MARKS_VERSION) != MARKS_VERSION:
                    raise InputError(name, end, f"this {mark} is of a newer xling_parser; upgrade to open it")
            while end < len(lines) and _TRAILING_LINE.match(lines[end]):
                end += 1
            sentences.append(sentence)
            ends.append(end)
    ends[-1] = len(lines)
    stored = (b"".join(lines[start:end]) for start, end in pairwise(ends))
    return list(zip(sentences, stored, strict=True))
