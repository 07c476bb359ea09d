"""What a user has to teach with, read and checked before any training starts."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xling_parser.runtime.cells import is_blank
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.treebank.annotation import kept_heads
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.confirmation import confirmed
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, display_name
from xling_parser.treebank.joining import first_words, join_blocks, take_sentences
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import NO_TAG, UPOS, UPOS_IDS, Field
from xling_parser.treebank.tokens import GivenSentence, blocks_of_words
from xling_parser.treebank.word_list import ListedWord, read_word_list

# A file, or sentences in memory.
Source = StrPath | Iterable[GivenSentence]
ReadFile = Callable[[StrPath], Iterator[Block]]
# More text than this adds little, and the statistics of words are counted over as much in training.
_MOST_TEXT_WORDS = 32_000


@dataclass(frozen=True)
class Material:
    """Any of these may be missing."""

    # Sentences with some annotation.
    annotated: Block | None
    words: list[ListedWord]
    text: Block | None
    dev: Block | None


def gather(
    treebanks: Sequence[Source],
    words: StrPath | Iterable[ListedWord] | None,
    texts: Sequence[Source],
    dev: Source | None,
    *,
    earlier: Knowledge,
    read_file: ReadFile,
) -> Material:
    """What a model learnt `earlier` is learnt again, unless the same sentence or word is given anew."""
    given = [_read_treebank(source, read_file) for source in treebanks]
    listed = [word for _, listed_there in given for word in listed_there] + _read_words(words)
    sentences = [sentence for annotated, _ in given for sentence in annotated]
    new_sentences, new_forms = set(map(_forms, sentences)), {word.form.lower() for word in listed}
    sentences += [s for block in earlier.sentences for s in block if _forms(s) not in new_sentences]
    listed += [word for word in earlier.listed_words if word.form.lower() not in new_forms]
    dev_sentences = [] if dev is None else _read_treebank(dev, read_file)[0]
    return Material(_block_of(sentences), listed, _read_text(texts, read_file), _block_of(dev_sentences))


def blocks_of(source: Source, read_file: ReadFile) -> Iterator[Block]:
    return read_file(source) if isinstance(source, str | os.PathLike) else blocks_of_words(source)


def as_sources(given: Any) -> list[Source]:
    """Nothing, a file, several files, or sentences."""
    if given is None or isinstance(given, str | os.PathLike):
        return [] if given is None else [given]
    items = list(given)
    return items if all(isinstance(item, str | os.PathLike) for item in items) else [items]


def _read_treebank(source: Source, read_file: ReadFile) -> tuple[list[Sentence], list[ListedWord]]:
    """The sentences that have any annotation, and the words of any list that `xling annotate` keeps there."""
    sentences: list[Sentence] = []
    for block in blocks_of(source, read_file):
        has_annotation = (block.upos != NO_TAG) | (kept_heads(block) != NO_HEAD) | ~is_blank(block.deprels)
        for field in (Field.LEMMA, Field.XPOS, Field.FEATS):
            has_annotation |= ~is_blank(block.column(field))
        chosen = np.flatnonzero(np.logical_or.reduceat(has_annotation, block.offsets[:-1]))
        sentences += map(block.sentence, chosen.tolist())
    sentences, words = confirmed(sentences)
    if not sentences and not words and isinstance(source, str | os.PathLike):
        cause = "no word has a tag, a head or a label to learn from; give unannotated text as --text"
        raise InputError(display_name(source), None, cause)
    return sentences, words


def _read_words(words: StrPath | Iterable[ListedWord] | None) -> list[ListedWord]:
    if not isinstance(words, str | os.PathLike):
        return [_checked(ListedWord(*word)) for word in words or ()]
    if not (listed := read_word_list(words)):
        raise InputError(display_name(words), None, "no word in the list has a tag")
    return listed


def _checked(word: ListedWord) -> ListedWord:
    if not (tag := UPOS_IDS.get(word.upos.strip().upper())):
        raise InputError("the word list", None, f"the tag of {word.form!r} is {word.upos!r}; expected UPOS")
    return word._replace(upos=UPOS[tag])


def _read_text(sources: Sequence[Source], read_file: ReadFile) -> Block | None:
    blocks: list[Block] = []
    room = _MOST_TEXT_WORDS
    for source in sources:
        for block in blocks_of(source, read_file):
            blocks.append(first_words(block, room))
            # Reading the tags checks them.
            room -= len(blocks[-1].upos)
            if room <= 0:
                return join_blocks(blocks)
    return join_blocks(blocks) if blocks else None


def _forms(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.form for word in sentence.words)


def _block_of(sentences: Sequence[Sentence]) -> Block | None:
    blocks = list(conllu_from_string("".join(map(str, sentences)), "the sentences"))
    return join_blocks(blocks) if blocks else None


def hold_back(annotated: Block, random: np.random.Generator) -> tuple[Block, Block | None]:
    """The sentences to learn from first, and a fifth to measure on, of at most about 2,000 words."""
    # A sentence that is there twice would be tested on what was learnt.
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, sentence in enumerate(annotated):
        groups.setdefault(_forms(sentence), []).append(index)
    if len(groups) < 5:
        return annotated, None
    count = max(1, round(len(groups) * min(0.2, 2000 / annotated.word_count)))
    shuffled = list(groups.values())
    random.shuffle(shuffled)
    held, rest = (
        sorted(index for group in part for index in group) for part in (shuffled[:count], shuffled[count:])
    )
    return take_sentences(annotated, rest), take_sentences(annotated, held)
