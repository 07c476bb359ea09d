"""UDPipe 1's parser at its default size, with its fastest search."""

from pathlib import Path
from typing import Any

from ufal import udpipe

from benchmarks.timing import seconds, serve

EPOCHS = 1
# One huge string is much slower.
_CHUNK_SENTENCES = 200


def train(folder: str, data: str) -> None:
    reader, sentences, error = (
        udpipe.InputFormat.newConlluInputFormat(),
        udpipe.Sentences(),
        udpipe.ProcessingError(),
    )
    reader.setText(Path(data).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = "none", "none", f"iterations={EPOCHS}"
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options, error)
    Path(folder, "model").write_bytes(model)


def _load(folder: str) -> Any:
    model = udpipe.Model.load(str(Path(folder, "model")))
    pipeline = udpipe.Pipeline(model, "conllu", udpipe.Pipeline.NONE, "beam_search=1", "conllu")
    # The pipeline does not keep its model alive.
    return lambda text, model=model: pipeline.process(text)


def parse(folder: str, *paths: str) -> float:
    """The seconds that it takes to parse files to files, given as source, target, source, target..."""
    process = _load(folder)

    def work() -> None:
        for source, target in zip(paths[::2], paths[1::2], strict=True):
            parts = Path(source).read_text("utf-8").split("\n\n")
            with open(target, "w", encoding="utf-8") as output:
                for start in range(0, len(parts), _CHUNK_SENTENCES):
                    output.write(process("\n\n".join(parts[start : start + _CHUNK_SENTENCES]) + "\n\n"))

    return seconds(work, 1)


def latency(folder: str, path: str) -> float:
    process, text = _load(folder), Path(path).read_text("utf-8")
    return seconds(lambda: process(text), 500)


if __name__ == "__main__":
    serve(globals())
