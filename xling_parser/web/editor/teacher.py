"""Teaching the parser in a process of its own, at low priority, so that the page never waits for it."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal, NamedTuple

from xling_parser.compute import available_threads
from xling_parser.parser import Parser, load
from xling_parser.treebank.confirmation import LOCKABLE, confirmed
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK
from xling_parser.web.editor.draft import is_parser_output

logger = logging.getLogger(__name__)
_NO_TORCH = 'Learning needs PyTorch: pip install "xling_parser[adapt]"'


class Lesson(NamedTuple):
    """All that the other process needs. It reads the annotation from the file, the only store."""

    model: StrPath
    treebank: Path
    folder: Path


class Learnt(NamedTuple):
    sentences: int = 0
    words: int = 0


class Status(NamedTuple):
    state: Literal["idle", "learning", "failed", "off"] = "idle"
    learnt: Learnt = Learnt()
    message: str = ""


def model_folder(treebank: Path) -> Path:
    """Not a name that users would give `xling adapt`, since every lesson replaces what is in it."""
    return treebank.with_name(f"{treebank.stem}.annotate-model")


def teach(start: Parser, lesson: Lesson) -> Learnt:
    """Adapt the starting parser to all that is confirmed, if anything is, and save it."""
    # It is given no raw text, from which `adapt` would learn its own guesses.
    sentences = (sentence for block in read_conllu(lesson.treebank) for sentence in block)
    known = confirmed(sentence for sentence in sentences if _is_annotated(sentence))
    if known.sentences or known.words:
        treebanks = [known.sentences] if known.sentences else []
        adapted = start.adapt(*treebanks, words=known.words or None, measure=False)
        adapted.save(lesson.folder)
    return Learnt(len(known.sentences), len(known.words))


def _is_annotated(sentence: Sentence) -> bool:
    has_cells = any(word[field] not in (BLANK, None) for word in sentence for field in LOCKABLE)
    return has_cells and not is_parser_output(sentence)


class Teacher:
    """Gives one lesson at a time. Whatever is confirmed during a lesson goes into the next."""

    def __init__(self, lesson: Lesson, on_learnt: Callable[[Learnt], None]) -> None:
        self.status = Status() if find_spec("torch") else Status("off", message=_NO_TORCH)
        self._lesson, self._on_learnt = lesson, on_learnt
        self._is_due = self._is_closed = False
        self._changed = threading.Condition()
        self._process: multiprocessing.process.BaseProcess | None = None
        threading.Thread(target=self._run, name="teacher", daemon=True).start()

    def notify(self) -> None:
        """There is something new to learn."""
        with self._changed:
            if self.status.state != "off":
                self._is_due, self.status = True, Status("learning", self.status.learnt)
                self._changed.notify_all()

    def wait(self) -> None:
        """Return when nothing is left to learn."""
        with self._changed:
            self._changed.wait_for(lambda: self.status.state != "learning")

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            if self._process is not None:
                self._process.terminate()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_due or self._is_closed)
                if self._is_closed:
                    return
                self._is_due = False
                if self._process is None or not self._process.is_alive():
                    self._start_process()
            status = self._give_lesson()
            with self._changed:
                self.status = Status("learning", status.learnt) if self._is_due else status
                self._changed.notify_all()

    def _start_process(self) -> None:
        # Forking would copy threads' locks in mid-use.
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_give_lessons, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def _give_lesson(self) -> Status:
        try:
            self._connection.send(self._lesson)
            result = self._connection.recv()
            if isinstance(result, Learnt):
                self._on_learnt(result)
                return Status("idle", result)
        except (EOFError, ConnectionError):
            result = "the process was stopped, perhaps for lack of memory"
        except Exception as error:
            result = str(error)
        if not self._is_closed:
            logger.warning("The parser could not learn: %s", result)
        return Status("failed", self.status.learnt, result)


def _give_lessons(connection: Connection) -> None:
    # Ctrl-C reaches every process of the terminal, but the last lesson should still be given.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Unwinding, unlike dying, leaves the saved model whole.
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        # Not the lowest priority, at which a busy computer would never finish a lesson.
        os.nice(5)
    start = None
    while True:
        try:
            lesson = connection.recv()
        except EOFError:
            return
        try:
            start = start or load(lesson.model, threads=max(1, available_threads() - 1))
            connection.send(teach(start, lesson))
        except Exception as error:
            connection.send(str(error) or type(error).__name__)


def _stop(*_: object) -> None:
    raise SystemExit


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
