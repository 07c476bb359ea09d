"""Time us and the peers side by side: `python -m benchmarks.speed [SECTION...]`. Prints Markdown rows."""

import json
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.corpora import WORK, corpus, treebank_files, word_count
from benchmarks.distilling import student_folder
from benchmarks.processes import XLING, execute, ours, peer, run_peer, udpipe_pipeline
from benchmarks.splitting import first_words, rebuild_text
from xling_parser import read
from xling_parser.treebank.conllu import read_conllu

# The work, our figure, and what it is compared with.
Row = tuple[str, str, str]
OUTPUT = WORK / "output.conllu"
RATES_FILE = WORK / "rates.json"


def _record(name: str, rate: float) -> float:
    """Keep words a second for the plot of accuracy against speed."""
    rates = json.loads(RATES_FILE.read_text()) if RATES_FILE.exists() else {}
    RATES_FILE.write_text(json.dumps(rates | {name: rate}))
    return rate


def _versus(rate: float, **others: float) -> tuple[str, str]:
    return f"{rate:,.0f} words/s", "; ".join(
        f"{rate / other:.2f}x {name} ({other:,.0f})" for name, other in others.items()
    )


def raw_corpus(name: str) -> Path:
    if not (path := WORK / f"{name}.txt").exists():
        path.write_text(rebuild_text(read(corpus(name))), "utf-8")
    return path


def _whole_process(*command: object) -> float:
    return statistics.median(execute(*command).seconds for _ in range(5))


def throughput() -> Iterator[Row]:
    sample = corpus("mixed-sample")
    spacy = _record("spaCy", word_count(sample) / peer("spacy", "parse", sample, OUTPUT))
    for name in ("english", "mixed"):
        path, words = corpus(name), word_count(corpus(name))
        udpipe = _record("UDPipe", words / peer("udpipe", "parse", path, OUTPUT))
        one, two = (words / ours("light", "parse", "fast", threads, path) for threads in (1, 2))
        yield f"`fast`, file to file, {name}", *_versus(_record("fast-en", one), UDPipe=udpipe, spaCy=spacy)
        yield "the same on two threads", *_versus(two, **{"one thread": one})
        finished = execute(XLING, "parse", path, "-o", OUTPUT, "--threads", 1)
        yield (
            "the same as a whole `xling parse` process, one thread",
            *_versus(words / finished.seconds, UDPipe=udpipe),
        )


def latency() -> Iterator[Row]:
    one = corpus("one")
    whole = _whole_process(XLING, "parse", one)
    spacy = statistics.median(run_peer("spacy", "parse", one, OUTPUT).seconds for _ in range(3))
    yield (
        "`xling parse`, one sentence, whole process",
        f"{whole:.2f} s",
        f"{whole / spacy:.2f} of spaCy's {spacy:.2f} s",
    )
    call, others = (
        ours("light", "latency", one),
        {name: peer(name.lower(), "latency", one) for name in ("spaCy", "UDPipe")},
    )
    shares = "; ".join(f"{call / time:.2f} of {name}'s {time * 1e3:.2f} ms" for name, time in others.items())
    yield "one 20-word sentence through the API", f"{call * 1e3:.2f} ms", shares


def memory() -> Iterator[Row]:
    for copies in (2, 20):
        large = WORK / "large.conllu"
        with large.open("wb") as file:
            file.writelines(corpus("mixed").read_bytes() for _ in range(copies))
        peak = execute(XLING, "parse", large, "-o", large, "--threads", 2).peak_megabytes
        yield f"peak memory, `fast`, {copies // 2} million words, two threads", f"{peak:.0f} MB", ""
        large.unlink()
    finished = execute(XLING, "parse", corpus("longest"))
    yield (
        "one sentence of 2,000 words, whole process",
        f"{finished.seconds:.1f} s, {finished.peak_megabytes:.0f} MB",
        "",
    )


def plugin() -> Iterator[Row]:
    train, test = corpus("train-sample"), corpus("test-sample")
    biaffine, supar = peer("biaffine", "speeds", train, test), peer("supar", "speed", test)
    rate = word_count(test) / ours(
        "plugin", "prediction", "selfatt_graph", test, TRAIN_DATA=train, SIZE="paper"
    )
    yield (
        "paper-size SelfAtt-Graph, predictor",
        *_versus(rate, biaffine_parser=biaffine["parsing"], SuPar=supar),
    )
    rate = word_count(train) / ours("plugin", "training", "selfatt_graph", TRAIN_DATA=train)
    yield "training SelfAtt-Graph", *_versus(rate, biaffine_parser=biaffine["training"])
    for encoder in ("selfatt", "rnn"):
        graph, stack = (
            ours("plugin", "prediction", f"{encoder}_{decoder}", corpus("test"), TRAIN_DATA=train)
            for decoder in ("graph", "stack")
        )
        yield (
            f"`{encoder}_stack`, beam 5, English test file",
            f"{stack:.1f} s",
            f"{stack / graph:.1f}x the graph model's {graph:.1f} s",
        )


def relinearizing() -> Iterator[Row]:
    settings = [json.dumps({"model.examples": {"relinearize": share}}) for share in (0, 0.85)]
    for config in ("selfatt_graph", "fast_en"):
        plain, linearized = (
            ours("plugin", "training", config, s, TRAIN_DATA=corpus("test")) for s in settings
        )
        yield (
            f"an epoch of `{config}` with re-linearising",
            f"{linearized / plain - 1:+.0%}",
            "the time without",
        )


def accurate() -> Iterator[Row]:
    path, words = corpus("mixed-sample"), word_count(corpus("mixed-sample"))
    rate = _record("accurate-en", words / ours("light", "parse", "accurate", 1, path, 1))
    yield "`accurate`, mixed sample", *_versus(rate, transformers=words / ours("plugin", "backbone", path))
    yield (
        "its LAS with a floating-point backbone",
        f"{ours('light', 'quantisation_loss', path):+.2f}",
        "8-bit",
    )


def raw_text() -> Iterator[Row]:
    """Needs the student of `python -m benchmarks.distilling english`."""
    student, text, small = student_folder("english", "en"), raw_corpus("english"), raw_corpus("test-sample")
    words, folder = word_count(corpus("english")), WORK / "udpipe-pipeline"
    if not (folder / "model").exists():
        folder.mkdir(exist_ok=True)
        udpipe_pipeline("train", folder, corpus("train-sample"), "epochs=2", "iterations=1", "iterations=1")
    udpipe = words / udpipe_pipeline("parse", folder, text, OUTPUT, "beam_search=1")
    spacy = word_count(corpus("test")) / peer("spacy_pipeline", "parse", raw_corpus("test"), OUTPUT)
    parse = XLING, "parse", "-o", OUTPUT, "--model"
    one, two = (
        min((execute(*parse, student, text, "--threads", n) for _ in range(2)), key=lambda run: run.seconds)
        for n in (1, 2)
    )
    yield (
        "a distilled model, 500,000 words, whole process",
        *_versus(words / one.seconds, UDPipe=udpipe, spaCy=spacy),
    )
    yield "the same on two threads", *_versus(words / two.seconds, **{"one thread": words / one.seconds})
    yield (
        "its peak memory, on one thread and on two",
        f"{one.peak_megabytes:.0f} and {two.peak_megabytes:.0f} MB",
        "",
    )
    yield "one sentence, whole process", f"{_whole_process(*parse, student, raw_corpus('one')):.2f} s", ""
    rate = word_count(corpus("test-sample")) / ours("light", "parse", "accurate", 1, small, 2)
    yield "`accurate`, all columns, English, once loaded", *_versus(rate, UDPipe=udpipe)


def teaching() -> Iterator[Row]:
    """Whole processes with every core."""
    pool, fifty, model = treebank_files("unseen/tune/naq.pool")[0], WORK / "fifty.conllu", WORK / "adapted"
    fifty.write_bytes(next(read_conllu(pool)).part(0, 50).text.tobytes())
    train = treebank_files("unseen/tune/naq.train")[0]
    (text := WORK / "naq.txt").write_text(rebuild_text(first_words(10_000, read(train))), "utf-8")
    for name, arguments in {
        "`xling adapt`, 50 sentences": ("adapt", fifty, "-o", model),
        "the same with 10,000 words of raw text": ("adapt", fifty, "--text", text, "-o", model),
        "`xling suggest`, 50 sentences from 500,000 words": (
            "suggest",
            raw_corpus("english"),
            "--sentences",
            50,
        ),
    }.items():
        finished = execute(XLING, *arguments)
        yield name, f"{finished.seconds:.0f} s, {finished.peak_megabytes:.0f} MB", ""
    adapted, base = (ours("light", "parse", name, 1, text, 1) for name in (model, "accurate"))
    yield "parsing raw text with that adapted model", f"{adapted / base - 1:+.0%}", "the time of `accurate`"


def algorithms() -> Iterator[Row]:
    times = ours("plugin", "decoding", corpus("mixed-sample"), corpus("longest"))
    yield (
        "tree decoding, real scores",
        f"{times['ours'] * 1e3:.1f} ms",
        f"{times['allennlp'] / times['ours']:.0f}x `decode_mst`",
    )
    yield (
        "the same for 500, 1,000 and 2,000 words",
        ", ".join(f"{times[n] * 1e3:.1f}" for n in ("500", "1000", "2000")) + " ms",
        "",
    )
    gold = corpus("mixed")
    execute(XLING, "parse", gold, "-o", OUTPUT)
    own, official = (
        _whole_process(XLING, "score", gold, OUTPUT),
        execute(XLING.with_name("udeval"), gold, OUTPUT).seconds,
    )
    yield (
        "`xling score`, 500,000 words, whole process",
        f"{own:.1f} s",
        f"{official / own:.1f}x the official scorer",
    )


def shares() -> Iterator[Row]:
    for name, text in (("fast", "mixed"), ("accurate", "mixed-sample")):
        result = ours("light", "breakdown", name, corpus(text))
        parts = ", ".join(f"{part} {share:.0%}" for part, share in result["shares"].items())
        yield (
            f"where the time of `{name}` goes",
            parts,
            f"the core multiplies at {result['flops'] / 1e9:.0f} GFLOP/s",
        )


def features() -> Iterator[Row]:
    small, large, text = corpus("one"), corpus("mixed"), WORK / "text.txt"
    text.write_text(
        "".join(s.metadata["text"] + "\n" for s in next(read_conllu(corpus("test-sample")))), "utf-8"
    )
    to_file = "-o", OUTPUT
    parse = "parse", *to_file, "--threads", 1
    for name, arguments in {
        "`--confidence`": (*parse, "--confidence"),
        "`--keep-heads`": (*parse, "--keep-heads"),
        "`--projective`": (*parse, "--projective"),
        "`xling order --estimate`": ("order", "--estimate", "--threads", 1),
        "`xling draw`": ("draw", "-o", WORK / "trees.txt"),
    }.items():
        rate = word_count(large) / ours("light", "command", *arguments, large)
        yield (
            name,
            f"{rate:,.0f} words/s",
            f"one sentence, whole process: {execute(XLING, *arguments, small).seconds:.2f} s",
        )
    for name in ("one-word", "long"):
        yield (
            f"`fast`, {name} sentences",
            *_versus(word_count(corpus(name)) / ours("light", "parse", "fast", 1, corpus(name))),
        )
    finished = execute(XLING, "parse", text, "--threads", 1)
    yield (
        f"raw text, {word_count(corpus('test-sample')):,} words, whole process",
        f"{finished.seconds:.1f} s",
        "",
    )


def _write_vectors(path: Path, count: int) -> Path:
    rows = [
        " ".join(f"{value:.4f}" for value in row)
        for row in np.random.default_rng(0).normal(0, 0.1, (1000, 300))
    ]
    with path.open("w") as file:
        file.writelines(f"w{index} {rows[index % len(rows)]}\n" for index in range(count))
    return path


def vectors() -> Iterator[Row]:
    cache, path = WORK / "cache", _write_vectors(WORK / "made-up.vec", 2_000_000)
    cold, cached = ours("light", "vector_file", path, corpus("test"), XLING_CACHE=cache)
    yield "a text in a `.vec` file of 2 million words", f"{cold:.0f} s cold, {cached:.2f} s cached", ""
    finished = execute(
        XLING, "align", _write_vectors(path, 200_000), path, "-o", WORK / "matrix.txt", XLING_CACHE=cache
    )
    yield "`xling align`, 200,000 words, cold", f"{finished.seconds:.0f} s", ""
    path.unlink()
    shutil.rmtree(cache)


SECTIONS: list[Callable[[], Iterator[Row]]] = [
    throughput, latency, raw_text, teaching, memory, plugin, relinearizing, accurate,
    algorithms, shares, features, vectors,
]  # fmt: skip

if __name__ == "__main__":
    by_name = {section.__name__: section for section in SECTIONS}
    if unknown := set(sys.argv[1:]) - set(by_name):
        raise SystemExit(f"unknown sections {sorted(unknown)}; the sections are {', '.join(by_name)}")
    for section_name in sys.argv[1:] or by_name:
        for row in by_name[section_name]():
            print("|", " | ".join(row), "|", flush=True)
