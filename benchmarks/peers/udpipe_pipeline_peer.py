"""UDPipe 1's tokeniser, tagger and parser at their default sizes, trained on a given file."""

import time
from pathlib import Path
from typing import Any

from ufal import udpipe

from benchmarks.timing import seconds, serve

# One huge string is much slower.
_CHUNK_PARAGRAPHS = 20


def train(folder: str, data: str, tokenizer: str = "", tagger: str = "", parser: str = "") -> float:
    """The last three are each part's options, or `none`. Returns the CPU seconds taken."""
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(data).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)

    start, error = time.process_time(), udpipe.ProcessingError()
    options = udpipe.Sentences(), tokenizer, tagger, parser, error
    model = udpipe.Trainer.train("morphodita_parsito", sentences, *options)
    if error.occurred():
        raise SystemExit(error.message)
    Path(folder, "model").write_bytes(model)
    return time.process_time() - start


def parse(folder: str, source: str, target: str, parser: str = "") -> float:
    """The seconds from raw text, or from the words of a .conllu file, to full CoNLL-U, once loaded."""
    model: Any = udpipe.Model.load(str(Path(folder, "model")))
    kind = "conllu" if source.endswith(".conllu") else "tokenize"
    pipeline = udpipe.Pipeline(model, kind, udpipe.Pipeline.DEFAULT, parser, "conllu")

    def work() -> None:
        parts = Path(source).read_text("utf-8").split("\n\n")
        with open(target, "w", encoding="utf-8") as output:
            for start in range(0, len(parts), _CHUNK_PARAGRAPHS):
                output.write(pipeline.process("\n\n".join(parts[start : start + _CHUNK_PARAGRAPHS]) + "\n\n"))

    return seconds(work, 1)


if __name__ == "__main__":
    serve(globals())
