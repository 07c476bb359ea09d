"""
Which source language each passage is in, or that it is in none of them.

Naive Bayes over words and their runs of letters finds the nearest language. A language's neighbour is
nearest to it too, but has words that it lacks, above all short ones. So each word also counts for or
against the language itself, by how familiar it is there. Passages borrow evidence from those around them.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from xling_parser.compiling import compiled
from xling_parser.text.characters import Characters, Kind
from xling_parser.text.hashing import Spans, distinct, runs, short_keys
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import Field

DATA = Path(__file__).with_name("data")
PROFILES = "recognition.safetensors"
# A word is its own gram, and its others are its runs of three characters, with the spaces around it.
WORD, TRIGRAM = range(2)
GRAM_WEIGHTS = np.array([0.6, 0.25], np.float32)
STEPS_A_NAT = 16
# A word is known, or has none, one or several unknown trigrams.
FAMILIARITIES = 4
# Words of up to 2, 3, 4 and 6 letters, longer ones, and names, which are at home anywhere.
SIZES = 6
_LONGEST_WORD = 20
# In nats: the cost of a change of language, and of a change in what an unknown one is nearest to.
_SWITCH, _DRIFT = 12.0, 10.0
_UNKNOWN_PRIOR = -1.0
# Words that score above the usual count a little against a mere neighbour, and those below it for one.
_NEARNESS, _USUAL_SCORE = 0.12, 2.0


class Profiles(NamedTuple):
    """For each gram, the languages that have it, and by how much it favours them."""

    codes: np.ndarray  # (byte,) the languages' codes, between spaces
    keys: np.ndarray  # (gram,) in order
    sizes: np.ndarray  # (gram,) how many entries each has
    languages: np.ndarray  # (entry,)
    gains: np.ndarray  # (entry,) in steps of 1 / STEPS_A_NAT
    floors: np.ndarray  # (sort of gram, language) the score of a gram that the language lacks
    priors: np.ndarray  # (language,)
    evidence: np.ndarray  # (language, size, familiarity) log odds of the language against a neighbour


class Words(NamedTuple):
    """A text's runs of letters. In a script without spaces, each character is one."""

    starts: np.ndarray  # (word,)
    ids: np.ndarray  # (word,) numbers of the distinct words
    sizes: np.ndarray  # (word,) up to SIZES
    keys: np.ndarray  # (gram,) for each distinct word in turn, itself and then its trigrams
    offsets: np.ndarray  # (distinct word + 1,) each one's first gram


@lru_cache(1)
def _profiles() -> Profiles:
    return Profiles(**safetensors.numpy.load_file(DATA / PROFILES))


@lru_cache(1)
def source_languages() -> tuple[str, ...]:
    """The codes of the languages that the shipped knowledge was learnt from."""
    with safetensors.safe_open(DATA / PROFILES, "numpy") as file:
        return tuple(file.get_tensor("codes").tobytes().decode().split())


def recognize(block: Block) -> Column:
    """Each sentence's language: its code, or "" if it is none of the source languages."""
    forms = block.column(Field.FORM)
    # Words are read as they were written, so a multiword token stands for its words.
    ids, values = _tokens(block, forms)
    text = Characters("\n".join([*values, ""]))
    words = find_words(text)
    value_starts = np.cumsum([0, *(len(value) + 1 for value in values)])
    firsts = np.searchsorted(words.starts, value_starts)
    spans = Spans(firsts[:-1], firsts[1:]).at(ids)
    used = spans.positions()
    offsets = np.append(0, np.cumsum(spans.lengths))[block.offsets]
    return _languages(words._replace(ids=words.ids[used], sizes=words.sizes[used]), offsets)


def _tokens(block: Block, forms: Column) -> Column:
    """The forms, with a multiword token's for its first word and "" for the others."""
    ids, numbers = forms.ids.copy(), {value: number for number, value in enumerate([*forms.values, ""])}
    gaps = Spans(np.append(0, block.cells[:-1, 10]), block.cells[:, 0])
    for word in np.flatnonzero(gaps.lengths).tolist():
        row = block.text[gaps.starts[word] : gaps.stops[word]].tobytes().rsplit(b"\n", 2)[-2].split(b"\t")
        first, _, last = row[0].strip().partition(b"-")
        if first.isdigit() and last.isdigit():
            ids[word : word + int(last) - int(first) + 1] = numbers[""]
            ids[word] = numbers.setdefault(row[1].decode(), len(numbers))
    return Column(ids, list(numbers))


def recognize_lines(text: Characters) -> tuple[Spans, Column]:
    """The lines that hold a token, each with its line break, and their languages."""
    stops = text.line_breaks + 1
    lines = Spans(np.append(0, stops[:-1]), stops)
    lines = lines.at(np.diff(np.searchsorted(text.chunks.starts, np.append(0, stops))) > 0)
    words = find_words(text)
    return lines, _languages(words, np.append(0, np.searchsorted(words.starts, lines.stops)))


def find_words(text: Characters) -> Words:
    kinds = text.kinds
    spaced = runs((kinds <= Kind.CASELESS) & ~text.is_address)
    # Initials are at home in any language.
    spaced = spaced.at((spaced.lengths > 1) | (kinds[spaced.stops] != Kind.STOP))
    unspaced = np.flatnonzero((kinds >= Kind.UNSPACED) & (kinds <= Kind.KATAKANA))
    spans = Spans(np.append(spaced.starts, unspaced), np.append(spaced.stops, unspaced + 1)).first(
        _LONGEST_WORD
    )
    spans = spans.at(np.argsort(spans.starts, kind="stable"))
    hashes = spans.hashes(text.folded)
    ids, firsts = distinct(hashes)
    sizes = np.array([0, 0, 0, 1, 2, 3, 3, 4])[np.minimum(spans.lengths, 7)]
    sizes[kinds[spans.starts] == Kind.UPPER] = SIZES - 1
    spellings = spans.at(firsts)
    # Each distinct word after a space, so that its place there is also the place of its gram.
    offsets = np.append(0, np.cumsum(spellings.lengths + 1))
    codes = np.append(text.folded[Spans(spellings.starts - 1, spellings.stops).positions()], np.uint32(0))
    codes[offsets] = ord(" ")
    places = np.arange(offsets[-1])
    keys = Spans(places - 1, places + 2).hashes(codes) if len(places) else hashes
    keys[offsets[:-1]] = hashes[firsts]
    return Words(spans.starts, ids, sizes, short_keys(keys), offsets)


def judge_words(words: Words, profiles: Profiles) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct word's score and familiarity, both of the shape (distinct word, language)."""
    keys, ids = np.unique(words.keys, return_inverse=True)
    places = np.minimum(np.searchsorted(profiles.keys, keys), len(profiles.keys) - 1)
    stops = np.cumsum(profiles.sizes, dtype=np.int64)[places]
    starts = stops - profiles.sizes[places] * (profiles.keys[places] == keys)
    shape = (len(words.offsets) - 1, len(profiles.priors))
    scores, familiarities = np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
    _judge(
        words.offsets, starts[ids], stops[ids], profiles.languages, profiles.gains, profiles.floors,
        scores, familiarities,
    )  # fmt: skip
    return scores, familiarities


def _languages(words: Words, offsets: np.ndarray) -> Column:
    """`offsets` has the shape (passage + 1,), and gives each passage's first word."""
    profiles, codes = _profiles(), source_languages()
    scores, familiarities = judge_words(words, profiles)
    states = _best_path(
        offsets, words.ids, words.sizes, scores, familiarities, profiles.evidence, profiles.priors
    )
    if not len(words.ids):
        states[:] = len(codes)
    return Column(np.minimum(states, len(codes)), [*codes, ""])


@compiled(nogil=True)
def _judge(
    offsets: np.ndarray,
    starts: np.ndarray,  # (gram,) this and the next: its entries
    stops: np.ndarray,
    languages: np.ndarray,
    gains: np.ndarray,
    floors: np.ndarray,
    scores: np.ndarray,
    familiarities: np.ndarray,
) -> None:
    known = np.empty(scores.shape[1], np.int32)
    for word in range(len(scores)):
        first, trigrams = offsets[word], offsets[word + 1] - offsets[word] - 1
        for language in range(len(known)):
            known[language] = 0
            scores[word, language] = floors[WORD, language] + trigrams * floors[TRIGRAM, language]
        for gram in range(first, offsets[word + 1]):
            weight = GRAM_WEIGHTS[WORD if gram == first else TRIGRAM] / STEPS_A_NAT
            step = 2 * _LONGEST_WORD if gram == first else 1
            for entry in range(np.uint64(starts[gram]), np.uint64(stops[gram])):
                scores[word, languages[entry]] += weight * gains[entry]
                known[languages[entry]] += step
        for language in range(len(known)):
            familiarities[word, language] = max(min(1 + trigrams - known[language], FAMILIARITIES - 1), 0)


@compiled(nogil=True)
def _best_path(
    offsets: np.ndarray,
    ids: np.ndarray,
    sizes: np.ndarray,
    scores: np.ndarray,
    familiarities: np.ndarray,
    evidence: np.ndarray,
    priors: np.ndarray,
) -> np.ndarray:
    """
    Viterbi over passages.

    The states are the languages, an unknown neighbour of each, and a language like none, which scores 0.
    """
    count, passages = len(priors), len(offsets) - 1
    best, sources = np.zeros(2 * count + 1), np.empty((passages, 2 * count + 1), np.uint8)
    for passage in range(passages):
        top, top_unknown = best.argmax(), count + best[count:].argmax()
        switched, drifted = best[top] - _SWITCH, best[top_unknown] - _DRIFT
        for state in range(len(best)):
            sources[passage, state] = state
            prior = priors[state] if state < count else _UNKNOWN_PRIOR
            if passage == 0:
                best[state] = prior
                continue
            if switched + prior > best[state]:
                best[state], sources[passage, state] = switched + prior, top
            if state >= count and drifted > best[state]:
                best[state], sources[passage, state] = drifted, top_unknown
        for word in range(offsets[passage], offsets[passage + 1]):
            kind, size = ids[word], sizes[word]
            for language in range(count):
                score = scores[kind, language] * (0.5 if size == SIZES - 1 else 1.0)
                best[language] += score + evidence[language, size, familiarities[kind, language]]
                best[count + language] += score - _NEARNESS * (score - _USUAL_SCORE)
    states, state = np.empty(passages, np.int64), int(best.argmax())
    for passage in range(passages - 1, -1, -1):
        states[passage] = state
        state = int(sources[passage, state])
    return states
