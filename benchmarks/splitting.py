"""How well and how fast raw text is split, by the official scorer: `python -m benchmarks.splitting`."""

from collections.abc import Iterable
from itertools import islice

from xling_parser.treebank.sentence import Sentence

SENTENCES_A_PARAGRAPH = 10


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
