"""spaCy's small pipeline from raw text: tagger, morphologizer, lemmatizer and parser, at `efficiency`."""

from pathlib import Path

import spacy

from benchmarks.peers import spacy_peer
from benchmarks.timing import seconds, serve


def train(folder: str, data: str, dev: str) -> None:
    spacy_peer.train(folder, data, dev, "tagger,morphologizer,trainable_lemmatizer,parser")


def parse(folder: str, source: str, target: str) -> float:
    """The seconds from a file of raw text to a file of analyses, once loaded."""
    nlp = spacy.load(Path(folder, "model-last"))

    def work() -> None:
        with open(target, "w", encoding="utf-8") as output:
            for doc in nlp.pipe(Path(source).read_text("utf-8").split("\n\n"), batch_size=16):
                rows = (f"{t}\t{t.lemma_}\t{t.pos_}\t{t.morph}\t{t.head.i}\t{t.dep_}\n" for t in doc)
                output.writelines(rows)

    return seconds(work, 1)


if __name__ == "__main__":
    serve(globals())
