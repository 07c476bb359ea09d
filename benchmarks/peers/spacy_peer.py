"""spaCy's parser in its `efficiency` configuration, on gold tokens."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc

from benchmarks.timing import Rows, read_sentences, seconds, serve

EPOCHS = 2


def train(folder: str, data: str, dev: str, components: str = "parser") -> None:
    corpora = [f"{Path(path).stem}.spacy" for path in (data, dev)]
    for command in (
        ["init", "config", "config.cfg", "-F", "-l", "en", "-p", components, "-o", "efficiency"],
        *(["convert", path, ".", "-n", "1"] for path in (data, dev)),
        ["train", "config.cfg", "-o", ".", "--paths.train", corpora[0], "--paths.dev", corpora[1]]
        + ["--training.max_epochs", str(EPOCHS)],
    ):
        subprocess.run([sys.executable, "-m", "spacy", *command], cwd=folder, check=True)


def _doc(nlp: Any, rows: Rows) -> Doc:
    return Doc(nlp.vocab, words=[row[1] for row in rows], sent_starts=[row[0] == "1" for row in rows])


def parse(folder: str, *paths: str) -> float:
    """The seconds that it takes to parse files to files, given as source, target, source, target..."""
    nlp = spacy.load(Path(folder, "model-last"))

    def work() -> None:
        for source, target in zip(paths[::2], paths[1::2], strict=True):
            sentences = read_sentences(source)
            with open(target, "w", encoding="utf-8") as output:
                for rows, doc in zip(
                    sentences, nlp.pipe((_doc(nlp, r) for r in sentences), batch_size=64), strict=True
                ):
                    for row, token in zip(rows, doc, strict=True):
                        row[6:8] = "0" if token.head == token else str(token.head.i + 1), token.dep_.lower()
                    output.write("".join("\t".join(row) + "\n" for row in rows) + "\n")

    return seconds(work, 1)


def latency(folder: str, path: str) -> float:
    nlp, [rows] = spacy.load(Path(folder, "model-last")), read_sentences(path)
    return seconds(lambda: nlp(_doc(nlp, rows)), 200)


if __name__ == "__main__":
    serve(globals())
