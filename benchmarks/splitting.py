"""How well and how fast raw text is split, by the official measures: `python -m benchmarks.splitting`."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import mean

from benchmarks.corpora import treebank_files
from xling_parser.scoring.official import official_scores
from xling_parser.text.recognition import recognize
from xling_parser.text.splitter import Splitter, shipped_splitter
from xling_parser.text.splitting import blocks_of_text
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.conllu import conllu_from_string, read_conllu
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import Field

SENTENCES_A_PARAGRAPH = 10
_WORDS = 3000
_SOURCES = (
    "English-EWT", "French-GSD", "German-GSD", "Spanish-GSD", "Russian-GSD", "Japanese-GSD", "Chinese-GSD",
    "Finnish-TDT", "Turkish-BOUN", "Hebrew-IAHLTwiki",
)  # fmt: skip
_ADAPTED = ("hu", "got", "naq", "oc", "ta", "te")


def rebuild_text(sentences: Iterable[Sentence]) -> str:
    """The text that the tokens and their `SpaceAfter` spell, with a blank line after each ten sentences."""
    texts, paragraphs = map(_spelled, sentences), []
    while paragraph := "".join(islice(texts, SENTENCES_A_PARAGRAPH)):
        paragraphs.append(paragraph.rstrip(" "))
    return "\n\n".join(paragraphs) + "\n"


def first_words(count: int, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
    """Whole sentences, until they hold `count` words."""
    for sentence in sentences:
        yield sentence
        if (count := count - len(sentence.words)) <= 0:
            return


def _spelled(sentence: Sentence) -> str:
    text, covered = "", 0
    for row in sentence.conllu.split("\n"):
        cells = row.split("\t")
        first, _, last = cells[0].partition("-")
        if first.isdecimal() and int(first) > covered:
            covered = int(last or first)
            text += cells[1] + ("" if "SpaceAfter=No" in cells[9].split("|") else " ")
    return text


def _sentences(path: Path) -> Iterator[Sentence]:
    return chain.from_iterable(read_conllu(path))


def _with_flat_trees(blocks: Iterable[Block]) -> Iterator[Block]:
    """The scorer needs trees."""
    for block in blocks:
        ids = (block.positions > 1).astype(int)
        yield block.with_columns(
            {Field.HEAD: Column(ids, ["0", "1"]), Field.DEPREL: Column(ids, ["root", "dep"])}
        )


def _measure(gold: list[Sentence], splitter: Splitter | None) -> list[float]:
    """F1 of sentences and of words."""
    blocks = _with_flat_trees(blocks_of_text(rebuild_text(gold), splitter=splitter))
    scores = official_scores(conllu_from_string("".join(map(str, gold))), blocks)
    return [scores["Sentences"].f1, scores["Words"].f1]


def _print_table(heading: str, rows: dict[str, list[float]]) -> None:
    rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    print(f"\n{heading}")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


def _accuracy(paths: Iterable[Path]) -> None:
    rows = {}
    for path in paths:
        gold = list(first_words(_WORDS, _sentences(path)))
        blocks = blocks_of_text(rebuild_text(gold), splitter=shipped_splitter())
        languages = {code or "none" for block in blocks for code in recognize(block).to_list()}
        name = f"{path.name.partition('.')[0]} as {', '.join(sorted(languages))}"
        rows[name] = _measure(gold, shipped_splitter()) + _measure(gold, None)
    _print_table("Sentences and words: learnt, then by ICU's rules", rows)


def _learning() -> None:
    rows = {}
    for code in _ADAPTED:
        test, pool, train = (
            treebank_files(f"unseen/tune/{code}.{part}")[0] for part in ("test", "pool", "train")
        )
        gold, few = list(_sentences(test)), "".join(map(str, islice(_sentences(pool), 50)))
        splitters = [
            shipped_splitter(),
            Splitter.learn(conllu_from_string(few)),
            Splitter.learn(read_conllu(train)),
        ]
        rows[code] = [figure for splitter in splitters for figure in _measure(gold, splitter)]
    _print_table("Sentences and words: shipped, after 50 sentences, after the whole train file", rows)
    [train] = treebank_files("ud-2.16/UD_English-EWT/*-train")
    for sentences in (islice(_sentences(train), 50), first_words(100_000, _sentences(train))):
        blocks, start = list(conllu_from_string("".join(map(str, sentences)))), time.process_time()
        Splitter.learn(blocks)
        words = sum(block.word_count for block in blocks)
        print(f"learning from {words:,} words: {time.process_time() - start:.1f} s")


def _speed(paths: Iterable[Path]) -> None:
    rows: dict[str, list[float]] = {}
    for path in paths:
        text, code = rebuild_text(_sentences(path)), path.name.partition("_")[0]
        text *= 1_000_000 // len(text.encode()) + 1
        rows[code] = []
        for splitter in (shipped_splitter(code), shipped_splitter()):
            start = time.process_time()
            words = sum(block.word_count for block in blocks_of_text(text, splitter=splitter))
            rows[code].append(words / 1000 / (time.process_time() - start))
    _print_table("Thousand words a second of CPU time: language given, then recognised", rows)


def main() -> None:
    sources = [treebank_files(f"sources/UD_{name}/*-test")[0] for name in _SOURCES]
    _accuracy(sources)
    _accuracy(treebank_files("unseen/tune/*.test"))
    _learning()
    _speed(sources)


if __name__ == "__main__":
    main()
