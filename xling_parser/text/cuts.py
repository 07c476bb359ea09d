"""Where the stretches between spaces are cut into tokens. Each distinct stretch is judged once."""

from typing import NamedTuple

import numpy as np

from xling_parser.text import linear
from xling_parser.text.characters import Characters, Kind
from xling_parser.text.conventions import Conventions, elision_level
from xling_parser.text.hashing import Spans, Table, distinct, runs
from xling_parser.text.vocabulary import Vocabulary, magnitude

# Cues are named by their side of the cut: `l1` is the character on its left, `r2` the second on its right.
# A `k` is a character's kind, and an `m` is the kind of a letter or digit but any other character itself.
GENERAL = linear.templates("""
    kl1 kr1, ml1 mr1, kl2 kl1 kr1, kl1 kr1 kr2, ml2 ml1 mr1, ml1 mr1 mr2, ml2 ml1 mr1 mr2
    kl3 kl2 kl1 kr1 kr2, kl2 kl1 kr1 kr2 kr3, is_repeat kl1, ml1 mr1 left_size, ml1 mr1 right_size
    ml1 mr1 left_size right_size, ml1 mr1 left_size vowels, ml1 mr1 left_alone right_alone
    elision? kl1 kr1, elision? kl1 kr1 left_size vowels, elision? kl1 kr1 right_alone, letterlike? kl1 kr1
    is_doubled? ml1 mr1, is_doubled? mark, kl1 kr1 left_known right_known both_known, both_known? ml1 mr1
    icu? kl1 kr1, icu? kl1 kr1 ending starting crossing, ml1 mr1 is_opening is_closing, are_marks? is_repeat
    mark? left_kind right_kind, mark? left_size right_size
""")
SPELLING = linear.templates("""
    l1, r1, l2, r2, l1 r1, l2 l1, r1 r2, l2 l1 r1, l1 r1 r2, l3 l2 l1, r1 r2 r3, l3 l2, r2 r3
    left ml1 mr1, right ml1 mr1, left r1, l1 right, left right
    mark? left, mark? right, mark? left right, mark? left_end, mark? right_end
    icu? l1 kr1, icu? kl1 r1, icu? icu_left icu_right, icu? icu_word_left icu_right
    icu? icu_left icu_word_right, icu? icu_word_left icu_word_right, icu? ending icu_left
    icu? starting icu_right, icu? crossing icu_left icu_right, icu? l1 icu_left icu_right
    icu? r1 icu_left icu_right, starting? l1, ending? r1, ending? l1, starting? r1, crossing? kl1 kr1
""")
# The cues that a very short text lacks.
FROM_TEXT = ("elision", "letterlike", "left_alone", "right_alone")
_LONGEST_LOOKED_UP = 8
# Before any learning, text is cut where ICU cuts it, and between different marks.
_ICU_PRIOR, _MARKS_PRIOR = 2.0, 2.0


class Places(NamedTuple):
    """The places in the distinct chunks where a token might start. `at` is their position in the text."""

    at: np.ndarray
    cues: linear.Cues
    priors: np.ndarray
    chunks: np.ndarray  # (chunk,) for each chunk of the text, the first that is spelt the same


def cut_tokens(text: Characters, weights: Table, vocabulary: Vocabulary, conventions: Conventions) -> Spans:
    """The tokens, but for those that `boundaries` will join: a final full stop is always cut off here."""
    places = find_places(text, vocabulary, conventions)
    scores = linear.scores(weights, linear.features(places.cues, GENERAL + SPELLING)) + places.priors
    is_cut = np.zeros(len(text.codes), bool)
    is_cut[places.at[scores > 0]] = True
    chunks = text.chunks
    cuts = np.flatnonzero(is_cut)
    # Each chunk gets the cuts of the first that is spelt the same.
    counts = np.bincount(np.searchsorted(chunks.stops, cuts, "right"), minlength=len(chunks.starts))
    stops = np.cumsum(counts)
    copied = Spans(stops - counts, stops).at(places.chunks)
    shifts = np.repeat(chunks.starts - chunks.starts[places.chunks], copied.lengths)
    return tokens_between(text, cuts[copied.positions()] + shifts)


def tokens_between(text: Characters, cuts: np.ndarray) -> Spans:
    """The chunks, cut at `cuts` and before each full stop that ends a word."""
    is_start = np.zeros(len(text.codes), bool)
    is_start[text.chunks.starts] = is_start[cuts] = is_start[_final_stops(text)] = True
    is_start[text.footnotes.starts] = True
    starts = np.flatnonzero(is_start)
    is_start[text.chunks.stops] = True
    edges = np.flatnonzero(is_start)
    return Spans(starts, edges[1:][text.kinds[edges[:-1]] != Kind.SPACE])


def _final_stops(text: Characters) -> np.ndarray:
    stops = text.where(Kind.STOP)
    after = text.kinds[stops + 1]
    is_final = (text.kinds[stops - 1] <= Kind.DIGIT) & (
        (after > Kind.STOP) | np.isin(stops + 1, text.footnotes.starts)
    )
    return stops[is_final & ~text.is_bound[stops]]


def find_places(text: Characters, vocabulary: Vocabulary, conventions: Conventions) -> Places:
    spellings = distinct(text.chunks.hashes(text.folded << 8 | text.kinds))
    chunks = text.chunks.at(spellings.firsts)
    # The distinct chunks, each with the spacing that follows it, are a short text of their own.
    source = Spans(chunks.starts, chunks.stops + 1).positions()
    kinds = text.kinds[source]
    is_space = kinds == Kind.SPACE
    folded = np.where(is_space, np.uint32(ord(" ")), text.folded[source])
    is_open = ~text.is_bound
    is_open[_final_stops(text)] = False
    is_place = is_open[source] & ~is_space & ~np.roll(is_space, 1)
    is_place[_inside_listed_words(folded, kinds, vocabulary)] = False
    before = np.roll(kinds, 1)
    is_place &= (kinds != Kind.DIGIT) | (before != Kind.DIGIT)
    if not conventions.cuts_letters:
        is_place &= (kinds > Kind.CASELESS) | (before > Kind.CASELESS)
    at = np.flatnonzero(is_place)
    is_unspaced = (kinds >= Kind.UNSPACED) & (kinds <= Kind.KATAKANA)
    cues = {
        **_character_cues(folded, kinds, text.is_vowel[source], at),
        **_word_cues(folded, kinds, at, vocabulary),
        **_dictionary_cues(folded, is_unspaced, at),
        **_known_word_cues(
            folded, is_unspaced | (conventions.cuts_letters & (kinds <= Kind.CASELESS)), at, vocabulary
        ),
    }
    is_at_apostrophe = (kinds[at - 1] == Kind.APOSTROPHE) | (kinds[at] == Kind.APOSTROPHE)
    cues["elision"] = is_at_apostrophe * (conventions.elision or elision_level(kinds))
    priors = np.array([0, -_ICU_PRIOR, _ICU_PRIOR], np.float32)[cues["icu"]]
    priors += _MARKS_PRIOR * (cues["are_marks"] & ~cues["is_repeat"])
    return Places(source[at], cues, priors, spellings.firsts[spellings.ids])


def _inside_listed_words(folded: np.ndarray, kinds: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    words = runs((kinds != Kind.SPACE) & ((kinds < Kind.STOP) | (kinds > Kind.CLOSE)))
    chunks = runs(kinds != Kind.SPACE)
    # A chunk without the punctuation at its edges. A colon or stop inside it may be part of the word.
    owners = np.searchsorted(chunks.stops, words.starts, "right")
    cores = Spans(words.starts[np.diff(owners, prepend=-1) > 0], words.stops[np.diff(owners, append=-1) != 0])
    listed = cores.at(vocabulary.listed[cores.hashes(folded)] > 0)
    return Spans(listed.starts + 1, listed.stops).positions()


def _character_cues(
    folded: np.ndarray, kinds: np.ndarray, is_vowel: np.ndarray, at: np.ndarray
) -> linear.Cues:
    cues = {}
    for side, offsets in (("l", (-1, -2, -3)), ("r", (0, 1, 2))):
        is_outside = np.zeros(len(at), bool)
        for number, offset in enumerate(offsets, 1):
            kind = kinds.take(at + offset, mode="wrap")
            is_outside |= kind == Kind.SPACE
            kind[is_outside] = Kind.SPACE
            code = np.where(is_outside | (kind == Kind.DIGIT), kind, folded.take(at + offset, mode="wrap"))
            cues[f"k{side}{number}"], cues[f"{side}{number}"] = kind, code
            cues[f"m{side}{number}"] = np.where(kind <= Kind.DIGIT, kind, code)
    cues["is_repeat"] = cues["l1"] == cues["r1"]
    # The letters on either side of a mark, as in l'eau.
    left, right = at - 1 - (cues["kl1"] > Kind.DIGIT), at + (cues["kr1"] > Kind.DIGIT)
    cues["vowels"] = 2 * is_vowel[left] + is_vowel[right]
    # Whether the mark, in this text's words, is mostly followed by a letter.
    marks = np.flatnonzero((kinds > Kind.DIGIT) & (kinds != Kind.SPACE))
    kinds_of_mark = distinct(folded[marks].astype(np.uint64))
    totals = kinds_of_mark.tally()
    shares = kinds_of_mark.tally(kinds[marks + 1] <= Kind.CASELESS) / totals
    letterlike = np.zeros(len(kinds), np.int8)
    letterlike[marks] = np.where(totals < 8, 0, 1 + (shares > 0.3) + (shares > 0.7))[kinds_of_mark.ids]
    cues["letterlike"] = np.maximum(letterlike[at - 1], letterlike[at])
    return cues


def _word_cues(folded: np.ndarray, kinds: np.ndarray, at: np.ndarray, vocabulary: Vocabulary) -> linear.Cues:
    """Cues from the runs of letters and digits on both sides of the place, or of the mark beside it."""
    is_letter = kinds <= Kind.DIGIT
    places = np.arange(len(kinds))
    run_starts = np.maximum.accumulate(np.where(is_letter, 0, places + 1))
    run_stops = np.minimum.accumulate(np.where(is_letter, len(kinds), places)[::-1])[::-1]
    left_stops, right_starts = at - ~is_letter[at - 1], at + ~is_letter[at]
    left = Spans(np.minimum(run_starts[left_stops - 1], left_stops), left_stops).last(16)
    right = Spans(right_starts, run_stops[right_starts]).first(16)
    cues = {"left": left.hashes(folded), "right": right.hashes(folded)}
    words = runs(is_letter)
    is_free = (kinds[words.starts - 1] == Kind.SPACE) & (kinds[words.stops] < Kind.APOSTROPHE)
    is_free |= (kinds[words.starts - 1] == Kind.SPACE) & (kinds[words.stops] == Kind.SPACE)
    alone = Table(words.at(is_free).hashes(folded).astype(np.uint32), np.ones(is_free.sum()))
    for side, spans in (("left", left), ("right", right)):
        cues[f"{side}_size"] = np.minimum(spans.lengths, 5)
        cues[f"{side}_alone"] = alone[cues[side]] > 0
        cues[f"{side}_known"] = magnitude(vocabulary.counts[cues[side]], 2)
    cues["both_known"] = magnitude(vocabulary.counts[Spans(left.starts, right.stops).hashes(folded)], 2)
    # Both sides of a mark between two words share these cues, so that they tend to be cut alike.
    marks = at - ~is_letter[at - 1]
    is_between = ~is_letter[marks] & is_letter[marks - 1] & is_letter[marks + 1]
    cues["mark"] = folded[marks] * is_between
    cues["left_kind"], cues["right_kind"] = kinds[left.starts], kinds[marks + 1]
    cues["left_end"], cues["right_end"] = left.last(2).hashes(folded), right.last(2).hashes(folded)
    cues["are_marks"] = ~is_letter[at - 1] & ~is_letter[at]
    cues["is_doubled"] = cues["left"] == cues["right"]
    cues["is_opening"] = kinds[left.starts - 1] == Kind.SPACE
    cues["is_closing"] = kinds[right.stops] == Kind.SPACE
    return cues


def _dictionary_cues(folded: np.ndarray, is_unspaced: np.ndarray, at: np.ndarray) -> linear.Cues:
    """How ICU's dictionaries cut scripts without spaces. `icu` is 2 at a cut, 1 inside a word, else 0."""
    names = ("icu", "icu_left", "icu_right", "icu_word_left", "icu_word_right")
    if not is_unspaced.any():
        return dict.fromkeys(names, np.zeros(len(at), np.uint8))
    from icu4py.breakers import WordBreaker

    # ICU would part a Tibetan syllable from the dot that closes it.
    is_dot = (folded == ord("་")) | (folded == ord("༌"))
    shown = np.where(is_unspaced & ~is_dot, folded, np.uint32(ord(" "))).tobytes().decode("utf-32-le")
    is_edge = np.zeros(len(folded) + 1, bool)
    is_edge[np.cumsum(np.fromiter(map(len, WordBreaker(shown, "")), np.int64))] = is_edge[0] = True
    is_edge[:-1] &= ~is_dot
    edges = np.flatnonzero(is_edge)
    passed = np.cumsum(is_edge)
    left, right = Spans(edges[passed[at - 1] - 1], at), Spans(at, edges[passed[at]])
    is_inside = is_unspaced[at - 1] & is_unspaced[at]
    sizes = [np.minimum(side.lengths, 4) * is_inside for side in (left, right)]
    words = [side.first(8).hashes(folded) * is_inside for side in (left, right)]
    return dict(zip(names, [is_inside * (1 + is_edge[at]), *sizes, *words], strict=True))


def _known_word_cues(
    folded: np.ndarray, is_letter: np.ndarray, at: np.ndarray, vocabulary: Vocabulary
) -> linear.Cues:
    """The lengths of the longest known words that end at the place, start at it, and cross it."""
    ending, starting, crossing = np.zeros((3, len(folded) + 1), np.uint8)
    starts = np.flatnonzero(is_letter) if len(vocabulary.counts) else at[:0]
    for length in range(1, _LONGEST_LOOKED_UP + 1):
        starts = starts[is_letter[starts + length - 1]]
        found = starts[vocabulary.counts[Spans(starts, starts + length).hashes(folded)] > 0]
        starting[found] = ending[found + length] = min(length, 4)
        for step in range(1, length):
            crossing[found + step] = min(length, 4)
    return {"ending": ending[at], "starting": starting[at], "crossing": crossing[at]}
