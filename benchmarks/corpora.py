"""The benchmarks' inputs, cut from a folder of treebanks."""

import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.sentence import Sentence

PROJECT = Path(__file__).parent.parent
WORK = Path(os.environ.get("XLING_BENCHMARKS", PROJECT / "runs" / "benchmarks")).resolve()
# Figures on many languages count this many words of each.
SAMPLE_WORDS = 3000


def language_of(path: StrPath) -> str:
    """The code that opens a treebank file's name."""
    return re.split(r"[_.]", Path(path).name)[0]


def treebank_files(pattern: str) -> list[Path]:
    if not os.environ.get("XLING_TREEBANKS"):
        raise SystemExit("XLING_TREEBANKS must name the folder that holds ud-2.2/ and ud-2.16/")
    if not (paths := sorted(Path(os.environ["XLING_TREEBANKS"]).glob(f"{pattern}.conllu*"))):
        raise SystemExit(f"XLING_TREEBANKS holds no {pattern}.conllu")
    return paths


def _sentences(pattern: str) -> Iterable[Sentence]:
    return chain.from_iterable(block for path in treebank_files(pattern) for block in read_conllu(path))


def _up_to(words: int, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
    for sentence in sentences:
        yield sentence
        if (words := words - len(sentence.words)) <= 0:
            return


def _regrouped(length: int, sentences: Iterable[Sentence]) -> Iterable[str]:
    """The words of real text, as sentences of one length."""
    words = [word for sentence in sentences for word in sentence.words]
    for start in range(0, len(words) - length + 1, length):
        part = enumerate(words[start : start + length], 1)
        yield "".join(f"{number}\t{w.form}\t_\t{w.upos}\t_\t_\t_\t_\t_\t_\n" for number, w in part) + "\n"


_ENGLISH = "ud-2.2/UD_English-EWT/*-"
_RECIPES = {
    "english": lambda: _up_to(500_000, _sentences("ud-2.*/UD_English-EWT/*")),
    "mixed": lambda: _up_to(500_000, _sentences("ud-2.2/*/*-test")),
    "train": lambda: _sentences(_ENGLISH + "train"),
    "test": lambda: _sentences(_ENGLISH + "test"),
    "train-sample": lambda: list(_sentences(_ENGLISH + "train"))[::25],
    "test-sample": lambda: list(_sentences(_ENGLISH + "test"))[::4],
    "mixed-sample": lambda: list(_sentences("ud-2.2/*/*-test"))[::150],
    "one": lambda: [next(s for s in _sentences(_ENGLISH + "test") if len(s.words) == 20)],
    "one-word": lambda: _regrouped(1, _up_to(100_000, _sentences("ud-2.2/*/*-test"))),
    "long": lambda: _regrouped(200, _up_to(100_000, _sentences("ud-2.2/*/*-test"))),
    "longest": lambda: _regrouped(2000, _up_to(2000, _sentences("ud-2.2/UD_French-GSD/*-test"))),
}


def companion(test_file: Path, part: str) -> Path:
    """The `train` or `pool` file that goes with a test file."""
    return test_file.with_name(test_file.name.replace("test", part))


def corpus(name: str) -> Path:
    path = WORK / f"{name}.conllu"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(map(str, _RECIPES[name]())), "utf-8")
    return path


def word_count(path: Path) -> int:
    return sum(block.word_count for block in read_conllu(path))
