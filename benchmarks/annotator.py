"""
What `xling annotate` saves: `python -m benchmarks.annotator [CODE...] [--baseline MODEL]`

A simulated annotator corrects the first sentences of each pool in unseen/tune/ toward the gold trees, through
the calls that the page makes. It mends wrong tags from left to right, then wrong arcs from the root down, one
at a time, and looks at the new tree after each. A word's tag is one correction and its arc, head and main
relation together, is one. The baseline is every wrong tag and arc in a model's unaided output.
"""

import argparse
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from benchmarks.corpora import treebank_files
from xling_parser.parser import Parser, load
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import universal_deprel
from xling_parser.treebank.words import Word
from xling_parser.web.editor.editor import in_context, text_sample
from xling_parser.web.editor.edits import Edit
from xling_parser.web.editor.guesser import Guesser
from xling_parser.web.editor.session import Session
from xling_parser.web.editor.store import Store
from xling_parser.web.editor.supply import Supply
from xling_parser.web.editor.teacher import Lesson, model_folder, teach

# After how many sentences the parser has a lesson. The page gives one after each, which takes hours here.
LESSONS = "3,8,18,35,60,95,140"


def needed_edits(shown: Sentence, gold: Sentence) -> list[Edit]:
    """Every correction that the tree needs as it stands, in the order in which they are made."""
    tags = [Edit("upos", right.id, right.upos) for right in gold if shown.word(right.id).upos != right.upos]
    top_down = sorted(gold, key=lambda word: len(word.ancestors))
    return tags + [
        Edit("arc", right.id, universal_deprel(right.deprel), right.head)
        for right in top_down
        if _arc(shown.word(right.id)) != _arc(right)
    ]


def _arc(word: Word) -> tuple[int | None, str]:
    return word.head, universal_deprel(word.deprel)


def bare(sentence: Sentence) -> Sentence:
    return Sentence.from_words([word.form for word in sentence])


def unaided(parser: Parser, golds: list[Sentence]) -> list[int]:
    parsed = parser.parse(map(bare, golds))
    return [len(needed_edits(shown, gold)) for shown, gold in zip(parsed, golds, strict=True)]


def annotate(start: Parser, golds: list[Sentence], lessons: Collection[int], treebank: Path) -> list[int]:
    """Each sentence's corrections. The file starts with the bare words, which the editor takes in order."""
    treebank.write_text("".join(bare(gold).conllu for gold in golds), "utf-8")
    with closing(Store(treebank)) as store:
        supply = Supply(start)
        lesson = Lesson("accurate", treebank, model_folder(treebank))
        session = Session(store, supply, Guesser(in_context(start, text_sample(supply, store))))
        counts = []
        for number, gold in enumerate(golds, 1):
            entry, count = session.worklist.next(), 0
            assert entry is not None
            shown = session.draft(entry).as_accepted()
            while edits := needed_edits(shown, gold):
                entry, count = session.edit(entry.key, edits[0]).entry, count + 1
                assert entry is not None
                shown = entry.sentence
            session.accept(entry.key)
            counts.append(count)
            if number in lessons:
                teach(start, lesson)
                session.guesser.use(load(lesson.folder))
        return counts


def _row(name: str, words: int, baseline: int, made: int, last_share: float) -> str:
    rates = f"{100 * baseline / words:.0f} | {100 * made / words:.0f}"
    return f"| {name} | {words:,} | {rates} | {made / baseline:.1%} | {last_share:.1%} |"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("codes", nargs="*", default=["*"], metavar="CODE")
    options.add_argument("--baseline", default="accurate", metavar="MODEL")
    options.add_argument("--sentences", type=int, default=200)
    options.add_argument("--lessons", default=LESSONS, metavar="N,N,...")
    arguments = options.parse_args()
    lessons = {int(number) for number in arguments.lessons.split(",") if number}
    start, baseline = load("accurate"), load(arguments.baseline)
    print("| Language | Words | Unaided, in 100 words | In the editor | Share | Share in the last quarter |")
    print("|---|--:|--:|--:|--:|--:|")
    totals = [0] * 5
    for path in (path for code in arguments.codes for path in treebank_files(f"unseen/tune/{code}.pool")):
        golds = [sentence for block in read_conllu(path) for sentence in block][: arguments.sentences]
        with tempfile.TemporaryDirectory() as folder:
            made = annotate(start, golds, lessons, Path(folder) / "treebank.conllu")
        needed, last = unaided(baseline, golds), slice(-len(golds) // 4, None)
        sums = [sum(map(len, golds)), sum(needed), sum(made), sum(needed[last]), sum(made[last])]
        totals = [total + part for total, part in zip(totals, sums, strict=True)]
        print(_row(path.name.partition(".")[0], sums[0], sums[1], sums[2], sums[4] / sums[3]), flush=True)
    print(_row("All", totals[0], totals[1], totals[2], totals[4] / totals[3]))


if __name__ == "__main__":
    main()
