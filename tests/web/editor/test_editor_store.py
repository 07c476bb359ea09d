import errno
import os
from contextlib import closing

import pytest

from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.sentence import Sentence
from xling_parser.web.editor.errors import Conflict
from xling_parser.web.editor.store import Entry, Store

NEW = Sentence("# sent_id = new\n1\tYes\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
LAYOUTS = ["clean", "windows", "no_final_newline", "extra_blank_lines", "no_blank_between", "spreadsheet"]


def append(store):
    change = store.replacement([], [Entry(NEW)])
    store.apply(change)
    return change


@pytest.mark.parametrize("name", [*LAYOUTS, "odd_words", "empty_node", "empty"])
def test_untouched_sentences_keep_their_bytes(inputs, treebank, name):
    original = (inputs / f"{name}.conllu").read_bytes()
    treebank.write_bytes(original)
    with closing(Store(treebank)) as store:
        sentences = [entry.sentence for entry in store.entries]
        change = append(store)
        assert treebank.read_bytes().startswith(original)
        with_new = treebank.read_bytes()
        store.apply(change.inverse())
        assert treebank.read_bytes() == original
    treebank.write_bytes(with_new)
    with closing(Store(treebank)) as store:
        assert [entry.sentence for entry in store.entries] == [*sentences, NEW]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_changed_sentence_leaves_the_next_alone(inputs, treebank, name):
    original = (inputs / f"{name}.conllu").read_bytes()
    treebank.write_bytes(original)
    with closing(Store(treebank)) as store:
        store.apply(store.replacement(store.entries[:1], [Entry(NEW)]))
        assert store.entries[1].sentence.words[0].form.encode() in store.entries[1].stored
        opening = treebank.read_bytes().removesuffix(store.entries[1].stored)
    assert original.endswith(store.entries[1].stored)
    assert opening.decode("utf-8-sig") == NEW.conllu.replace("\n", "\r\n" if b"\r" in original else "\n")


def test_a_second_editor_is_refused_until_the_first_stops(treebank, tmp_path):
    (tmp_path / "link.conllu").symlink_to(treebank)
    with closing(Store(treebank)), pytest.raises(InputError, match="has it open"):
        Store(tmp_path / "link.conllu")
    Store(treebank).close()


def test_an_edit_by_another_program_is_never_overwritten(inputs, treebank):
    treebank.write_bytes((inputs / "gold.conllu").read_bytes())
    with closing(Store(treebank)) as store:
        first, second = store.entries
        status = treebank.stat()
        theirs = treebank.read_bytes().replace(b"NOUN", b"VERB", 1)
        treebank.write_bytes(theirs)
        # Neither the size nor the time gives the edit away.
        os.utime(treebank, ns=(status.st_atime_ns, status.st_mtime_ns))
        with pytest.raises(Conflict):
            append(store)
        assert treebank.read_bytes() == theirs
        assert store.refresh()
        assert store.find(first.key) is None and store.find(second.key)
        append(store)
        assert treebank.read_bytes().startswith(theirs)


def test_work_that_another_program_saves_over_is_kept_aside(inputs, treebank):
    old = (inputs / "gold.conllu").read_bytes()
    treebank.write_bytes(old)
    with closing(Store(treebank)) as store:
        append(store)
        treebank.write_bytes(old)
        assert store.refresh()
    assert treebank.read_bytes() == old
    assert treebank.with_suffix(".replaced.conllu").read_text() == NEW.conllu


def test_a_full_disk_changes_nothing(inputs, treebank, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    original = (inputs / "gold.conllu").read_bytes()
    treebank.write_bytes(original)
    with closing(Store(treebank)) as store:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(os, "fsync", full)
            append(store)
        assert (treebank.read_bytes(), len(store.entries)) == (original, 2)
        append(store)
        assert len(store.entries) == 3


@pytest.mark.parametrize("name", ["latin1", "short_row", "spaces_for_tabs", "penn_tags"])
def test_a_broken_file_is_refused_with_its_line(inputs, treebank, name):
    treebank.write_bytes((inputs / f"{name}.conllu").read_bytes())
    with pytest.raises(InputError, match=r"mine.conllu, line \d"):
        Store(treebank)


def test_files_that_cannot_be_kept_safely_are_refused(treebank, tmp_path):
    with pytest.raises(UsageError, match="compressed"):
        Store(tmp_path / "mine.conllu.gz")
    treebank.write_text("# global.columns = ID FORM\n1\tYes\n\n")
    with pytest.raises(InputError, match="Plus"):
        Store(treebank)
    treebank.write_text("# xling_draft = 2\n" + NEW.conllu)
    with pytest.raises(InputError, match="newer"):
        Store(treebank)
