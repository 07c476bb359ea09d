import gzip
import os

import pytest

from xling_parser.folders import find_documents

TAGGED = "The/DET dog/NOUN sleeps/VERB ./PUNCT\n"


@pytest.fixture
def corpus(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = tmp_path / "corpus"
    (corpus / "inner" / ".git").mkdir(parents=True)
    (corpus / "ja.conllu").write_bytes((examples / "ja.conllu").read_bytes())
    (corpus / "inner" / "a story.txt").write_text(TAGGED)
    (corpus / "inner" / "b.txt.gz").write_bytes(gzip.compress(TAGGED.encode()))
    (corpus / "inner" / ".git" / "HEAD").write_bytes(b"\0")
    (corpus / "empty.txt").touch()
    return corpus


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != ".xling-parsed"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_folder_is_mirrored(xling, corpus, tmp_path, assert_trees):
    assert xling("parse", corpus, "-o", "out") == (0, "", "out: files written: 4; finished before: 0\n")
    found = contents(tmp_path / "out")
    assert sorted(found) == ["empty.conllu", "inner/a story.conllu", "inner/b.conllu.gz", "ja.conllu"]
    assert assert_trees(found["ja.conllu"].decode()) == 15 and found["empty.conllu"] == b""
    assert assert_trees(gzip.decompress(found["inner/b.conllu.gz"]).decode()) == 1


def test_a_run_resumes_and_ends_as_an_unbroken_one(xling, examples, tmp_path):
    corpus, out = tmp_path / "corpus", tmp_path / "corpus" / "parsed"
    corpus.mkdir()
    for number, sentence in enumerate((examples / "ja.conllu").read_text("utf-8").split("\n\n")[:-1]):
        (corpus / f"{number:02}.conllu").write_text(sentence, "utf-8")
    xling("parse", corpus, "-o", out, "--confidence")
    whole, kept = contents(out), (out / "00.conllu").stat().st_ino
    (out / "07.conllu").unlink()
    assert "written: 1; finished before: 14" in xling("parse", corpus, "-o", out, "--confidence")[2]
    assert contents(out) == whole and (out / "00.conllu").stat().st_ino == kept


def test_a_changed_input_or_option_is_parsed_again(xling, corpus, tmp_path):
    xling("parse", corpus, "-o", "out")
    (corpus / "empty.txt").write_text(TAGGED)
    assert "written: 1;" in xling("parse", corpus, "-o", "out")[2]
    assert "written: 4;" in xling("parse", corpus, "-o", "out", "--confidence")[2]
    assert b"HeadProb" in (tmp_path / "out" / "empty.conllu").read_bytes()


def test_corrected_outputs_and_strangers_files_are_kept(xling, corpus, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "empty.conllu").write_text("mine")
    assert "empty.conllu was not written by this command" in xling("parse", corpus, "-o", out)[2]
    (out / "ja.conllu").write_text("corrected")
    assert "finished before: 3" in xling("parse", corpus, "-o", out)[2]
    status, _, message = xling("parse", corpus, "-o", out, "--projective")
    assert status == 1 and "ja.conllu has been edited" in message
    assert (out / "ja.conllu").read_text() == "corrected" and (out / "empty.conllu").read_text() == "mine"
    assert xling("parse", corpus, "-o", out, "--force")[0] == 0
    assert (out / "empty.conllu").read_text() == ""


def test_bad_files_are_named_and_the_others_written(xling, corpus, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("xling_parser.treebank.conllu.BLOCK_WORDS", 1)
    names = ["latin1.conllu", "penn_tags.conllu", "short_row.conllu", "cycle.conllu", "untagged.conllu"]
    for name in names:
        (corpus / name).write_bytes((inputs / name).read_bytes())
    (corpus / "broken").symlink_to("nowhere")
    (corpus / "inner" / "up").symlink_to(corpus)
    os.mkfifo(corpus / "pipe")
    status, _, message = xling("parse", corpus, "-o", "out", "--keep-heads", "--model", "fast")
    assert status == 1 and all(message.count(name) == 1 for name in [*names, "broken", "pipe:"])
    assert len(contents(tmp_path / "out")) == 4


def test_files_of_one_stem_get_an_output_each(xling, corpus, tmp_path):
    (corpus / "ja.txt").write_text(TAGGED)
    assert xling("parse", corpus / "ja.txt", corpus / "ja.conllu", "-o", "out/")[0] == 0
    assert sorted(contents(tmp_path / "out")) == ["ja.conllu", "ja.txt.conllu"]


def test_a_folder_is_not_its_own_output(xling, corpus):
    before = contents(corpus)
    assert xling("parse", corpus, "-o", corpus, "--force")[0] == 2
    assert xling("parse", corpus / "ja.conllu", "-o", corpus, "--force")[0] == 1
    assert contents(corpus) == before


def test_joined_text_files_are_documents(xling, corpus, tmp_path):
    assert xling("parse", corpus, "-o", "all.conllu")[0] == 0
    joined = (tmp_path / "all.conllu").read_text("utf-8")
    assert joined.startswith("# newdoc id = inner/a_story.txt\n# sent_id = 1\n")
    assert "\n\n# newdoc id = inner/b.txt.gz\n# sent_id = 2\n" in joined and joined.count("newdoc") == 2
    assert "newdoc" not in xling("parse", corpus / "inner" / "b.txt.gz")[1]
    assert [document.id for document in find_documents(["x/a/1.txt", "x/b/1.txt"])] == ["a/1.txt", "b/1.txt"]
