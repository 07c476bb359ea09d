"""Putting the editor together: the file, the corpus, the parser and its teacher."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from xling_parser.parser import Parser, load
from xling_parser.runtime.storage import read_model
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import STDIN, StrPath
from xling_parser.treebank.sentence import Sentence
from xling_parser.validity.checking import breaches
from xling_parser.web.editor.draft import Draft
from xling_parser.web.editor.guesser import Guesser
from xling_parser.web.editor.session import Session
from xling_parser.web.editor.store import Store
from xling_parser.web.editor.supply import Supply, sample_of
from xling_parser.web.editor.teacher import Learnt, Lesson, Teacher, model_folder

logger = logging.getLogger(__name__)
# Enough text to estimate its word order from, and little enough for the backbone to read in seconds.
SAMPLE_WORDS = 1000


class Editor(NamedTuple):
    session: Session
    teacher: Teacher
    model_folder: Path

    def finish_learning(self) -> None:
        """Return when the saved model has learnt all that is confirmed."""
        if self.session.has_untaught_locks:
            self.teacher.notify()
        if self.teacher.status.state == "learning":
            logger.info("Your work is saved. Teaching the parser the last of it; Ctrl-C skips that.")
            self.teacher.wait()


@contextmanager
def open_editor(
    treebank: StrPath, texts: Sequence[StrPath] = (), model: StrPath = "accurate"
) -> Iterator[Editor]:
    folder = model_folder(Path(treebank))
    _check_paths(treebank, texts, model, folder)
    if not read_model(model).description.tags_words:
        raise UsageError(f"the model {model} cannot tag words, which the editor needs; `accurate` can")
    start = load(model)
    supply = Supply(start, texts)
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(treebank)))
        sample = text_sample(supply, store)
        has_confirmed = not all(entry.is_draft for entry in store.entries)
        saved = _saved_parser(folder) if has_confirmed else None
        guesser = Guesser(saved or in_context(start, sample))

        def use_lesson(learnt: Learnt) -> None:
            parser = load(folder) if any(learnt) else start
            # Only sentences teach a parser the word order.
            guesser.use(parser if learnt.sentences else in_context(parser, sample))
            session.worklist.look_ahead()

        teacher = stack.enter_context(closing(Teacher(Lesson(model, store.path, folder), use_lesson)))
        session = Session(store, supply, guesser, teacher.notify)
        stack.callback(session.worklist.close)
        # Compiled code loads on first use, which should not be the annotator's first correction.
        trial = Draft.read(Sentence.from_words(["Ready", "."]))
        guesser.complete(trial)
        guesser.alternatives(trial)
        breaches(trial.as_accepted())
        if store.entries:
            teacher.notify()
        yield Editor(session, teacher, folder)


def text_sample(supply: Supply, store: Store) -> list[Sentence]:
    """Bare words from the corpus or, without one, from the file."""
    sentences = [entry.sentence for entry in store.entries if not entry.is_word_list]
    sample = supply.sample(SAMPLE_WORDS) or sample_of(len(sentences), sentences.__getitem__, SAMPLE_WORDS)
    return [Sentence.from_words([word.form for word in sentence]) for sentence in sample]


def in_context(parser: Parser, sample: list[Sentence]) -> Parser:
    """One sentence alone says too little about its language's word order."""
    return parser.with_options(context=parser.context(sample)) if sample else parser


def _saved_parser(folder: Path) -> Parser | None:
    try:
        return load(folder) if folder.is_dir() else None
    except (InputError, UsageError, OSError) as error:
        logger.warning("Starting without what the parser had learnt: %s", error)
        return None


def _check_paths(treebank: StrPath, texts: Sequence[StrPath], model: StrPath, folder: Path) -> None:
    if Path(model).resolve() == folder.resolve():
        raise UsageError(
            f"{model} is where the editor saves what it learns, and it resumes from there; omit --model"
        )
    for text in texts:
        if text == STDIN or not Path(text).is_file() and Path(text).exists():
            raise UsageError(f"--text needs files, and {text} is not one")
        if Path(text).resolve() == Path(treebank).resolve():
            raise UsageError(f"{text} is the treebank; omit --text to work through its own sentences")
