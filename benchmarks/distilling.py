"""
A distilled model beside its teacher, as Markdown: `python -m benchmarks.distilling SET`

The figure is the official LAS from raw text, on the first 3,000 words of each test file. The student learns
from the train file as raw text. The sets are `accurate` (hu, bg, et) and `english`, with that teacher; and
`adapted` (hu, got, naq, oc), where the teacher and UDPipe 1 first learn the pool's first 200 trees.
"""

import sys
import tempfile
import time
from pathlib import Path

import xling_parser
from benchmarks.corpora import SAMPLE_WORDS, WORK, companion, language_of, treebank_files
from benchmarks.processes import udpipe_pipeline
from benchmarks.raw_text import from_raw_text, scores_of
from benchmarks.splitting import first_words, rebuild_text
from xling_parser import Sentence

_SETS = {
    "accurate": [f"unseen/tune/{code}.test" for code in ("hu", "bg", "et")],
    "english": ["ud-2.16/UD_English-EWT/*-test"],
    "adapted": [f"unseen/tune/{code}.test" for code in ("hu", "got", "naq", "oc")],
}
_GOLD_TREES = 200


def student_folder(name: str, code: str) -> Path:
    return WORK / f"distilled-{name}-{code}"


def _udpipe(folder: Path, trees: list[Sentence], gold: list[Sentence]) -> float:
    (folder / "train.conllu").write_text("".join(map(str, trees)), "utf-8")
    (folder / "test.txt").write_text(rebuild_text(gold), "utf-8")
    # The default hundred epochs take half an hour, however small the file.
    udpipe_pipeline("train", folder, folder / "train.conllu", "epochs=10;batch_size=20")
    udpipe_pipeline("parse", folder, folder / "test.txt", folder / "parsed.conllu")
    return scores_of(gold, xling_parser.read(folder / "parsed.conllu"))["LAS"]


def main(name: str) -> None:
    base = xling_parser.load("accurate", threads=1)
    print("| | teacher | student | share | CPU seconds | MB | UDPipe 1 |")
    for path in (path for pattern in _SETS[name] for path in treebank_files(pattern)):
        gold, teacher, peer = list(first_words(SAMPLE_WORDS, xling_parser.read(path))), base, ""
        with tempfile.TemporaryDirectory() as folder:
            text = Path(folder, "corpus.txt")
            train = xling_parser.read(companion(path, "train"))
            text.write_text(rebuild_text(train), "utf-8")
            if name == "adapted":
                trees = xling_parser.read(companion(path, "pool"))[:_GOLD_TREES]
                teacher, peer = base.adapt(trees, measure=False), f"{_udpipe(Path(folder), trees, gold):.1f}"
            start = time.process_time()
            student = teacher.distill(text)
            seconds = time.process_time() - start
        student.save(saved := student_folder(name, language_of(path)))
        megabytes = sum(file.stat().st_size for file in saved.iterdir()) / 1e6
        taught, learnt = (from_raw_text(parser, gold)["LAS"] for parser in (teacher, student))
        cells = (
            f"{taught:.1f} | {learnt:.1f} | {learnt / taught:.1%} | {seconds:.0f} | {megabytes:.1f} | {peer}"
        )
        print(f"| {language_of(path)} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
