"""SuPar's biaffine parser at its default size."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import read_sentences, serve, words_per_second

# SuPar pickles its models. It only ever reads the one that `train` wrote.
os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
_SETTINGS = "lr=2e-3 mu=.9 nu=.9 eps=1e-12 weight_decay=0 decay=.75 decay_steps=5000 batch_size=200 epochs=1"


def train(folder: str, data: str, dev: str) -> None:
    Path(folder, "config.ini").write_text("\n".join(["[Optimizer]", *_SETTINGS.split()]))
    command = [sys.executable, "-m", "supar.cmds.biaffine_dep", "train", "-b", "-t", "1", "-c", "config.ini"]
    command += ["-p", "./model", "-f", "tag", "--embed", "", "--train", data, "--dev", dev, "--test", dev]
    subprocess.run(command, cwd=folder, check=True)


def speed(folder: str, path: str) -> float:
    from supar import Parser

    parser = Parser.load(str(Path(folder, "model")))
    sentences = [[(row[1], row[3]) for row in rows] for rows in read_sentences(path)]
    return words_per_second(lambda part: parser.predict(part, tree=True, verbose=False), sentences)


if __name__ == "__main__":
    serve(globals())
