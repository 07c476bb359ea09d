"""What the annotator can do. Each change is parsed around, saved, and can be undone."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from xling_parser.treebank.confirmation import confirmed
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL, Field
from xling_parser.trees.constraints import find_fault
from xling_parser.web.editor import corrections, segmentation, word_list
from xling_parser.web.editor.draft import CORRECTIONS, ROOT, Draft
from xling_parser.web.editor.edits import Edit, apply_edit, word_at
from xling_parser.web.editor.errors import Conflict, Refusal
from xling_parser.web.editor.guesser import Guesser
from xling_parser.web.editor.store import Change, Entry, Store
from xling_parser.web.editor.supply import Supply
from xling_parser.web.editor.worklist import Worklist

_UNDO_DEPTH = 1000


class Step(NamedTuple):
    """A change, with the sentence that the page showed before it and after it."""

    change: Change
    before: Entry | None
    after: Entry | None


class Outcome(NamedTuple):
    """`step` is the number to give `Session.undo`."""

    entry: Entry | None
    step: int


class Session:
    """Serves one call at a time. `on_confirmed` is told when there is enough for a new lesson."""

    def __init__(
        self, store: Store, supply: Supply, guesser: Guesser, on_confirmed: Callable[[], None] = lambda: None
    ) -> None:
        self.store, self.supply, self.guesser = store, supply, guesser
        self.worklist = Worklist(store, supply, guesser)
        self.has_untaught_locks = False
        self._on_confirmed = on_confirmed
        # What the page was shown of sentences with blanks, by key. That, and no newer guess, is accepted.
        self._guessed: dict[int, Sentence] = {}
        self._steps: dict[int, Step] = {}
        self._step_numbers = count(1)
        self._counted: dict[int, Entry] = {}
        self._catch_up()

    def refresh(self) -> None:
        """Take in what another program has done to the file."""
        if self.store.refresh():
            self._catch_up()
            self._teach()

    def entry(self, key: int) -> Entry:
        if (entry := self.store.find(key) or self.worklist.offer(key)) is None:
            raise Conflict("This sentence was changed in another tab or program. Nothing was overwritten.")
        return entry

    def draft(self, entry: Entry) -> Draft:
        """A copy to show or to change, with a whole tree."""
        draft = Draft.read(self._guessed.get(entry.key) or entry.sentence)
        corrections.release_conflicts(draft)
        if not _is_tree(draft):
            self.guesser.complete(draft)
            self._guessed[entry.key] = draft.as_draft()
        return draft

    def edit(self, key: int, edit: Edit) -> Outcome:
        entry = self.entry(key)
        draft = self.draft(entry)
        apply_edit(draft, edit, self.labels())
        return self._save([entry], [draft])

    def accept(self, key: int) -> Outcome:
        entry = self.entry(key)
        draft = self.draft(entry)
        if entry.is_accepted and key not in self._guessed:
            return self._commit(Step(Change({}, {}), entry, entry))
        draft.set_comment(CORRECTIONS, draft.corrections)
        self._name([draft], replacing=[entry])
        accepted = Entry(draft.as_accepted())
        return self._commit(Step(self.store.replacement([entry], [accepted]), entry, accepted))

    def remove(self, key: int) -> Outcome:
        entry = self.entry(key)
        self.worklist.skip(entry)
        return self._commit(Step(self.store.replacement([entry], []), entry, None))

    def split_sentence(self, key: int, word: int) -> Outcome:
        entry = self.entry(key)
        draft = self.draft(entry)
        rest = segmentation.split_sentence(draft, word_at(draft, word))
        rest.set_comment("sent_id", draft.comment("sent_id"))
        return self._save([entry], [draft, rest])

    def join_sentences(self, key: int, side: int) -> Outcome:
        """Join with the sentence before (`side` -1) or after (1) in the text."""
        entry = self.entry(key)
        if (other := self.worklist.neighbour(entry, side)) is None:
            raise Refusal(f"No sentence comes {'after' if side > 0 else 'before'} this one.")
        first, second = (Draft.read(each.sentence) for each in [entry, other][::side])
        segmentation.join_sentences(first, second)
        return self._save([entry, other], [first])

    def add_text(self, text: str) -> Outcome:
        """Put typed sentences into the file, as drafts."""
        if not (drafts := [Draft.read(sentence) for sentence in self.guesser.parser.split(text)]):
            raise Refusal("Type or paste some text first.")
        for number, draft in enumerate(drafts, len(self.store.entries) + 1):
            draft.comments = [f"# sent_id = {number}"]
        return self._save([], drafts)

    def tag_word(self, form: str, tag: str, *, is_wanted: bool = True) -> Outcome:
        """Give a word a tag in the word list, or take one away."""
        old = [entry for entry in self.store.entries if entry.is_word_list]
        new = word_list.changed([entry.sentence for entry in old], form, tag, is_wanted=is_wanted)
        return self._commit(Step(self.store.replacement(old, [Entry(block) for block in new]), None, None))

    def undo(self, number: int) -> Outcome:
        """Undoing the outcome's step redoes the change."""
        if (step := self._steps.get(number)) is None:
            raise Refusal("That change is too old to undo.")
        # A sentence of the corpus that has come into the file again since must not be there twice.
        if not step.change.added and self._names() & {entry.name for entry in step.change.removed.values()}:
            raise Conflict("That sentence has been added again since.")
        outcome = self._commit(Step(step.change.inverse(), step.after, step.before))
        del self._steps[number]
        return outcome

    def listed_tags(self) -> dict[str, list[str]]:
        tags: dict[str, list[str]] = {}
        for word in confirmed(entry.sentence for entry in self.store.entries if entry.is_word_list).words:
            tags.setdefault(word.form, []).append(word.upos)
        return tags

    def labels(self) -> list[str]:
        """UD's relations, and whatever else the parser or the treebank uses."""
        used = +self.guesser.memory.labels
        return sorted({*corrections.UD_RELATIONS, *self.guesser.parser.deprels, *used} - {BLANK})

    def _save(self, old: list[Entry], drafts: list[Draft]) -> Outcome:
        self._name(drafts, replacing=old)
        new = []
        for draft in drafts:
            if corrections.is_wholly_locked(draft) and all(entry.is_accepted for entry in old):
                new.append(Entry(draft.as_accepted()))
            else:
                self.guesser.complete(draft)
                new.append(Entry(draft.as_draft()))
        return self._commit(Step(self.store.replacement(old, new), old[0] if old else None, new[0]))

    def _commit(self, step: Step) -> Outcome:
        touched = [*step.change.removed.values(), *step.change.added.values()]
        if touched:
            self.store.apply(step.change)
            self._catch_up()
            self.has_untaught_locks = True
        if not all(entry.is_draft for entry in touched):
            self._teach()
        number = next(self._step_numbers)
        self._steps[number] = step
        self._steps.pop(number - _UNDO_DEPTH, None)
        return Outcome(step.after, number)

    def _teach(self) -> None:
        self.has_untaught_locks = False
        self._on_confirmed()

    def _catch_up(self) -> None:
        """Bring the memory and the corpus in step with the file."""
        current = {entry.key: entry for entry in self.store.entries}
        new = [current[key] for key in current.keys() - self._counted.keys()]
        gone = [self._counted[key] for key in self._counted.keys() - current.keys()]
        self.guesser.memory.count([entry.sentence for entry in new if not entry.is_draft], 1)
        self.guesser.memory.count([entry.sentence for entry in gone if not entry.is_draft], -1)
        self.worklist.note(new, gone)
        self._counted = current

    def _names(self, leaving_out: Sequence[Entry] = ()) -> set[str]:
        return {entry.name for entry in self.store.entries if entry not in leaving_out} - {""}

    def _name(self, drafts: list[Draft], replacing: list[Entry]) -> None:
        """Give each draft a `sent_id` that no other sentence has."""
        names = [entry.name for entry in replacing if entry.name and entry.key in self.store.places]
        if names == [draft.comment("sent_id") for draft in drafts]:
            return
        taken = self._names(replacing)
        place = min(self.store.replacement(replacing, []).removed, default=len(self.store.entries))
        for draft in drafts:
            name = stem = draft.comment("sent_id") or str(place + 1)
            for suffix in count(2):
                if name not in taken:
                    break
                name = f"{stem}-{suffix}"
            taken.add(name)
            draft.set_comment("sent_id", name)


def _is_tree(draft: Draft) -> bool:
    """Whether the cells, guesses and all, make a whole tree."""
    words = draft.words
    ids = {node: number for number, node in enumerate([ROOT, *words])}
    heads = []
    for word in words:
        tag, label = word.cells[Field.UPOS], word.cells[Field.DEPREL]
        if word.head is None or BLANK in (tag, label) or (label == ROOT_DEPREL) != (word.head is ROOT):
            return False
        heads.append(ids[word.head])
    return find_fault(np.array(heads), np.array([0, len(heads)])) is None
