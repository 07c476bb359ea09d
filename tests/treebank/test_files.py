import bz2
import errno
import gzip
import io
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from xling_parser.treebank import drafts
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import read_lines, write_folder, write_whole


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(type(failure)), write_whole(path) as file:
        file.write(b"new")
        raise failure
    assert path.read_bytes() == b"old"
    assert os.listdir(tmp_path) == ["out"]


def test_links_and_permissions_survive(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.write_bytes(b"old")
    path.chmod(0o600)
    link.symlink_to(path)
    with write_whole(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o600)


def write(path, content=b"new"):
    with write_whole(path) as file:
        file.write(content)


def test_a_stream_that_the_shell_appends_to_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"old ")
    with open(log, "ab") as stream:
        (tmp_path / "link").symlink_to(f"/dev/fd/{stream.fileno()}")
        write(f"/dev/fd/{stream.fileno()}", b"a ")
        write(tmp_path / "link", b"b")
    assert log.read_bytes() == b"old a b" and sorted(os.listdir(tmp_path)) == ["link", "log"]


def test_a_read_only_file_and_a_loop_of_links_are_refused(tmp_path):
    path, loop = tmp_path / "out", tmp_path / "loop"
    path.write_bytes(b"old")
    path.chmod(0o444)
    loop.symlink_to(loop)
    with pytest.raises(PermissionError, match="read-only"):
        write(path)
    with pytest.raises(OSError, match="symbolic links"):
        write(loop)
    assert path.read_bytes() == b"old" and loop.is_symlink()


def test_a_mounted_file_is_written_in_place(tmp_path, monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(os, "replace", refuse)
    (tmp_path / "out").write_bytes(b"longer and older")
    write(tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b"new" and os.listdir(tmp_path) == ["out"]


def test_gzip_output_has_no_name_and_no_time(tmp_path):
    write(tmp_path / "a.gz")
    content = (tmp_path / "a.gz").read_bytes()
    assert gzip.decompress(content) == b"new" and content[3:8] == bytes(5)


def test_a_killed_runs_drafts_are_cleared_but_not_a_living_ones(tmp_path):
    program = (
        "from xling_parser.treebank.files import write_folder, write_whole\n"
        "with write_whole('a'), write_folder('b', bool) as draft:\n"
        "    (draft / 'c').touch(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        write(tmp_path / "out")
        assert len(os.listdir(tmp_path)) == 3
        process.kill()
    drafts._clear_abandoned.cache_clear()
    write(tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize("is_working_folder", [False, True])
def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch, is_working_folder):
    folder = tmp_path / "new" / "model"
    with write_folder(folder, lambda _: False) as draft:
        (draft / "first").touch()
    monkeypatch.chdir(folder if is_working_folder else tmp_path)
    with pytest.raises(KeyboardInterrupt), write_folder(folder, lambda _: True) as draft:
        (draft / "lost").touch()
        raise KeyboardInterrupt
    assert os.listdir(folder) == ["first"]
    with write_folder(folder, lambda _: True) as draft:
        (draft / "second").touch()
    assert os.listdir(os.curdir if is_working_folder else folder) == ["second"]
    assert os.listdir(folder.parent) == ["model"]


def test_a_strangers_folder_is_refused_before_the_work_and_after(tmp_path):
    with pytest.raises(UsageError, match="other files"), write_folder(tmp_path / "a", lambda _: False):
        (tmp_path / "a").mkdir()
        (tmp_path / "a" / "thesis").touch()
    for path in tmp_path / "a", tmp_path / "a" / "thesis":
        with pytest.raises(UsageError), write_folder(path, lambda _: False):
            pytest.fail("the work began")
    assert os.listdir(tmp_path) == ["a"] and os.listdir(tmp_path / "a") == ["thesis"]


def zipped(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "Dogs bark.")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4\n1 0 obj\n", "a PDF"),
        ("a.docx", zipped("[Content_Types].xml"), "word processor"),
        ("a.odt", zipped("mimetype"), "word processor"),
        ("a.zip", zipped("a.txt"), "zip archive"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("a.txt").tobuf()), "an archive"),
        ("a.txt", gzip.compress(b"Dogs bark."), "compressed"),
        ("a.bz2", b"Dogs bark.", "damaged"),
        ("a.bz2", bz2.compress(b"Dogs bark.")[:-5], "damaged"),
    ],
    ids=range(8),
)
def test_a_file_that_is_not_text_is_called_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_lines(tmp_path / name))


def test_bzip2_is_read_and_written(tmp_path):
    write(tmp_path / "a.bz2")
    assert bz2.decompress((tmp_path / "a.bz2").read_bytes()) == b"new"
    assert list(read_lines(tmp_path / "a.bz2")) == [(1, "new")]
