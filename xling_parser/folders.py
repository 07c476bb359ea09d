"""Parsing a corpus of many files into a folder that mirrors it, in runs that can be stopped and resumed."""

import errno
import hashlib
import os
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.parser import Parser
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import STDIN, StrPath, write_whole
from xling_parser.treebank.ledger import Entry, Ledger, digest_of
from xling_parser.treebank.writing import BlockWriter, is_same_file

# Hidden files, and what Windows, macOS and editors leave in folders.
_CLUTTER = re.compile(r"\..*|~\$.*|.*~|Thumbs\.db|desktop\.ini|__MACOSX", re.IGNORECASE | re.DOTALL)
_NAME = re.compile(
    r"(?P<stem>.*?)(?P<suffix>\.(?:txt|text|tok|tsv|vert|vrt|conll(?:up?)?))?(?P<compression>\.gz|\.xz|\.bz2)?",
    re.IGNORECASE | re.DOTALL,
)
# A small file takes its context from its neighbours. So that a resumed run gives it the same, finished
# files within about this many bytes of it are parsed again, though not written.
_CONTEXT_BYTES = 250_000


class Document(NamedTuple):
    """A file of the corpus, with its name within the corpus."""

    path: str
    name: Path

    @property
    def id(self) -> str:
        """For `# newdoc id`, which allows no spaces."""
        return re.sub(r"[\s\ud800-\udfff]", "_", unicodedata.normalize("NFC", self.name.as_posix()))


@dataclass
class Outcome:
    """What became of a corpus's files. Each of `failures` names a file that has no new output."""

    written: int = 0
    skipped: int = 0
    failures: list[InputError] = field(default_factory=list)


@dataclass(eq=False)
class _Job:
    path: str
    output: Path
    size: int = 0
    digest: str = ""
    is_due: bool = False
    is_empty: bool = True
    has_failed: bool = False


def find_documents(paths: Sequence[StrPath], *, leave_out: StrPath | None = None) -> list[Document]:
    """The given files, and those in the given folders, named from the folder that holds them all."""
    roots = [Path(os.path.abspath(path)) for path in paths]
    top = Path(os.path.commonpath([root if root.is_dir() else root.parent for root in roots]))
    seen = set() if leave_out is None else {os.path.realpath(leave_out)}
    files = [file for path in paths for file in _walk(os.fspath(path), seen)]
    return [Document(file, Path(os.path.abspath(file)).relative_to(top)) for file in files]


def _walk(path: str, seen: set[str]) -> Iterator[str]:
    """In order of name. Links are followed, but no folder is entered twice."""
    if path == STDIN or not os.path.isdir(path) or not os.access(path, os.R_OK):
        yield path
    elif os.path.realpath(path) not in seen:
        seen.add(os.path.realpath(path))
        for name in sorted(os.listdir(path)):
            if not _CLUTTER.fullmatch(name):
                yield from _walk(os.path.join(path, name), seen)


def parse_into_folder(
    parser: Parser,
    paths: Sequence[StrPath],
    folder: StrPath,
    *,
    settings: str,
    format: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    on_failure: Callable[[InputError], None] = lambda error: None,
) -> Outcome:
    """
    Write a CoNLL-U file under `folder` for each file of `paths`. A bad file does not stop the rest.

    An output is not made again while its input and `settings`, which stand for the parser's, are the same.
    One that we did not write, or that has been edited, is never replaced. `force` lifts both rules.
    """
    for path in paths:
        if os.path.realpath(path, strict=True) == os.path.realpath(folder):
            raise UsageError(f"{folder} is the input too; name another folder for the output")
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise UsageError(f"{folder} is a file, but the output is a folder")
    run = _Run(parser, Ledger(Path(folder)), settings, format, on_failure)
    documents = find_documents(paths, leave_out=folder)
    names = _output_names([document.name for document in documents])
    jobs = [_Job(document.path, Path(folder, name)) for document, name in zip(documents, names, strict=True)]
    run.plan(jobs, force)
    run.parse(_with_neighbours([job for job in jobs if not job.has_failed]), progress)
    return run.outcome


def _output_names(names: Sequence[Path]) -> list[Path]:
    """`a.conllu` for `a.txt`, or `a.txt.conllu` if there is an `a.conllu` too. Compression is kept."""

    def output_name(name: Path, keeps_suffix: bool) -> Path:
        parts = _NAME.fullmatch(name.name)
        assert parts, "every name fits"
        stem, suffix, compression = parts.groups("")
        if suffix.lower().startswith(".conll"):
            return name
        return name.with_name(f"{stem}{suffix if keeps_suffix else ''}.conllu{compression}")

    # Some disks do not tell upper case from lower.
    counts = Counter(str(output_name(name, False)).lower() for name in names)
    return [output_name(name, counts[str(output_name(name, False)).lower()] > 1) for name in names]


def _with_neighbours(jobs: Sequence[_Job]) -> list[_Job]:
    """The jobs that are due, and the finished ones that give the small among them their context."""
    wanted = {job for job in jobs if job.is_due}
    for direction in (jobs, reversed(jobs)):
        room = 0
        for job in direction:
            room = (_CONTEXT_BYTES if job.is_due else room) - job.size
            if room > 0:
                wanted.add(job)
    return [job for job in jobs if job in wanted]


@dataclass
class _Run:
    _parser: Parser
    _ledger: Ledger
    _settings: str
    _format: str | None
    _on_failure: Callable[[InputError], None]
    outcome: Outcome = field(default_factory=Outcome)

    def plan(self, jobs: Iterable[_Job], force: bool) -> None:
        sources: dict[Path, str] = {}
        for job in jobs:
            try:
                if job.output in sources:
                    raise InputError(job.path, None, f"its output would be that of {sources[job.output]}")
                sources[job.output] = job.path
                if os.path.exists(job.path) and not (os.path.isfile(job.path) or os.path.isdir(job.path)):
                    raise InputError(job.path, None, "this is a pipe or a device, not a file")
                if is_same_file(job.path, job.output):
                    raise InputError(job.path, None, "its output would replace it; name another folder")
                job.size, job.digest = os.path.getsize(job.path), digest_of(job.path)
                job.is_due = force or self._is_due(job)
                self.outcome.skipped += not job.is_due
            except (InputError, OSError) as error:
                self._fail(job, error)

    def _is_due(self, job: _Job) -> bool:
        if not job.output.exists():
            return True
        entry, is_untouched = self._ledger.look_up(job.output)
        if entry and (entry.source, entry.settings) == (job.digest, self._settings):
            return False
        if not is_untouched:
            origin = "has been edited since it was written" if entry else "was not written by this command"
            raise InputError(job.path, None, f"{job.output} {origin}; move it, or replace it with --force")
        return True

    def parse(self, jobs: Sequence[_Job], progress: Progress) -> None:
        """All files go through one stream, in which the parser pools the context of small ones."""
        owners: deque[_Job] = deque()
        with closing(self._parser.parse_blocks(self._read(jobs, owners), progress)) as parsed:
            for job, blocks in groupby(parsed, lambda _: owners.popleft()):
                if job.is_due:
                    self._write(job, blocks)
        for job in jobs:
            if job.is_due and job.is_empty and not job.has_failed:
                self._write(job, [])

    def _read(self, jobs: Iterable[_Job], owners: deque[_Job]) -> Iterator[Block]:
        """Each block's job is put in `owners`."""
        for job in jobs:
            try:
                for block in self._parser.read(job.path, format=self._format):
                    self._parser.check(block)
                    job.is_empty = False
                    owners.append(job)
                    yield block
            except InputError as error:
                # A fault of the model would be every file's.
                if error.path != job.path:
                    raise
                self._fail(job, error)

    def _write(self, job: _Job, blocks: Iterable[Block]) -> None:
        try:
            job.output.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(job.output) as file:
                writer, digest = BlockWriter(file), hashlib.sha256()
                for block in blocks:
                    digest.update(writer.write(block))
                # The file has been read to its end by now, or to its fault.
                if job.has_failed:
                    raise _Unfinished
                # Noted first: after a crash, a note with no output does no harm.
                self._ledger.add(job.output, Entry(job.digest, self._settings, digest.hexdigest()))
            self.outcome.written += 1
        except _Unfinished:
            pass
        except OSError as error:
            is_about_output = Path(error.filename or "") in (job.output, job.output.parent)
            if error.errno in (errno.ENOSPC, errno.EDQUOT) or not is_about_output:
                raise
            self._fail(job, error)

    def _fail(self, job: _Job, error: InputError | OSError) -> None:
        if isinstance(error, OSError):
            error = InputError(error.filename or job.path, None, error.strerror or str(error))
        job.has_failed = True
        self.outcome.failures.append(error)
        self._on_failure(error)


class _Unfinished(Exception):
    """Drops the draft of a file that turned out to be bad."""
