"""The calls that the page makes, each with its request. Nothing here knows HTTP."""

import shlex
from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from xling_parser.web.editor import views
from xling_parser.web.editor.editor import Editor
from xling_parser.web.editor.edits import Edit
from xling_parser.web.editor.errors import Conflict
from xling_parser.web.editor.session import Outcome
from xling_parser.web.editor.store import Entry
from xling_parser.web.editor.views import View

# Typed text is parsed while the page waits. The page's text box has the same limit.
MAX_TYPED_CHARACTERS = 5000
CALLS: dict[str, type["Call"]] = {}


class Call(Struct, forbid_unknown_fields=True, rename="camel"):
    """A request's fields, and how it is answered."""

    def answer(self, editor: Editor) -> View:
        raise NotImplementedError


def call(name: str) -> Callable[[Any], Any]:
    return lambda request: CALLS.setdefault(name, request)


def _showing(editor: Editor, entry: Entry | None) -> View:
    return {"sentence": views.sentence_view(editor.session, entry)}


def _next(editor: Editor) -> View:
    view = _showing(editor, editor.session.worklist.next())
    editor.session.worklist.look_ahead()
    return view


def _changed(editor: Editor, outcome: Outcome) -> View:
    return (_showing(editor, outcome.entry) if outcome.entry else _next(editor)) | {"step": outcome.step}


@call("status")
class Status(Call):
    key: int | None = None

    def answer(self, editor: Editor) -> View:
        session, status = editor.session, editor.teacher.status
        return views.progress_view(session) | {
            "file": session.store.path.name,
            "model": shlex.quote(str(editor.model_folder)),
            "hasText": len(session.supply) > 0,
            "labels": session.labels(),
            "teacher": {"state": status.state, "message": status.message, **status.learnt._asdict()},
            "isStale": self._is_stale(editor),
        }

    def _is_stale(self, editor: Editor) -> bool:
        try:
            return self.key is not None and not editor.session.entry(self.key)
        except Conflict:
            return True


@call("next")
class Next(Call):
    unskip: bool = False

    def answer(self, editor: Editor) -> View:
        if self.unskip:
            editor.session.worklist.unskip()
        return _next(editor)


@call("skip")
class Skip(Call):
    key: int

    def answer(self, editor: Editor) -> View:
        editor.session.worklist.skip(editor.session.entry(self.key))
        return _next(editor)


@call("open")
class Open(Call):
    key: int

    def answer(self, editor: Editor) -> View:
        return _showing(editor, editor.session.entry(self.key))


@call("reopen")
class Reopen(Call):
    """A sentence by its `sent_id`, after someone else changed it."""

    name: str

    def answer(self, editor: Editor) -> View:
        entries = (entry for entry in editor.session.store.entries if self.name and entry.name == self.name)
        return _showing(editor, entry) if (entry := next(entries, None)) else _next(editor)


@call("edit")
class EditSentence(Call):
    key: int
    edit: Edit

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.edit(self.key, self.edit))


@call("split-sentence")
class SplitSentence(Call):
    key: int
    word: int

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.split_sentence(self.key, self.word))


@call("join-sentences")
class JoinSentences(Call):
    key: int
    side: Literal[-1, 1]

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.join_sentences(self.key, self.side))


@call("accept")
class Accept(Call):
    key: int

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.accept(self.key)._replace(entry=None))


@call("remove")
class Remove(Call):
    key: int

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.remove(self.key))


@call("add-text")
class AddText(Call):
    text: Annotated[str, Meta(max_length=MAX_TYPED_CHARACTERS)]

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.add_text(self.text))


@call("undo")
class Undo(Call):
    step: int

    def answer(self, editor: Editor) -> View:
        return _changed(editor, editor.session.undo(self.step))


@call("sentences")
class Sentences(Call):
    query: str = ""
    state: Literal["all", "accepted", "draft"] = "all"
    page: Annotated[int, Meta(ge=0)] = 0

    def answer(self, editor: Editor) -> View:
        return views.list_view(editor.session, self.query, self.state, self.page)


@call("export")
class Export(Call):
    def answer(self, editor: Editor) -> View:
        name = f"{editor.session.store.path.stem}-accepted.conllu"
        return {"name": name, "conllu": views.accepted_conllu(editor.session)}


@call("words")
class Words(Call):
    count: Annotated[int, Meta(ge=1)]

    def answer(self, editor: Editor) -> View:
        return {"words": views.words_view(editor.session, self.count)}


@call("tag-word")
class TagWord(Call):
    form: str
    tag: str
    is_wanted: bool = True

    def answer(self, editor: Editor) -> View:
        editor.session.tag_word(self.form, self.tag, is_wanted=self.is_wanted)
        return {"tags": editor.session.listed_tags().get(self.form, [])}
