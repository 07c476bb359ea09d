"""Writing trees out again in the word order of sampled grammars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from xling_parser.treebank.tags import ROOT_TAG, UPOS_IDS
from xling_parser.word_order.function_words import function_word_rates
from xling_parser.word_order.grammars import Grammars, sample_grammars
from xling_parser.word_order.profile import profile_vector
from xling_parser.word_order.rewrite import (
    DEPREL,
    DEPRELS,
    DISPLACE,
    HEAD,
    MOST_GROWTH,
    PLACE,
    SOURCE,
    TAG,
    Trees,
    rewrite,
)
from xling_parser.word_order.slots import SLOTS, slot_table

# How far from its head a dependent tends to stand, when it comes before and when after.
_USUAL_RANK = (6, 6)
_RANKS = {
    "flat": (0, 0), "fixed": (0, 0), "goeswith": (0, 0), "compound": (1, 1), "aux": (5, 1), "cop": (7, 1),
    "amod": (3, 3), "nummod": (5, 4), "det": (8, 4), "nmod": (7, 6), "acl": (9, 9), "appos": (9, 10),
    "obj": (5, 5), "iobj": (6, 4), "xcomp": (4, 6), "advmod": (5, 4), "obl": (7, 7), "expl": (6, 3),
    "nsubj": (8, 4), "csubj": (9, 9), "ccomp": (7, 9), "advcl": (11, 11), "case": (20, 12), "mark": (20, 12),
    "cc": (30, 30), "discourse": (25, 25), "vocative": (25, 25), "conj": (35, 35), "list": (35, 35),
    "parataxis": (40, 40), "punct": (50, 50),
}  # fmt: skip
_BARE, _BARE_RANK = SLOTS.index("nmod/bare"), 3.5
_FIXED_BELOW, _FIXED_FROM = 2, 12
_PUNCT, _FLAT, _CASE, _NMOD, _AMOD, _ACL, _AUX = map(
    DEPRELS.index, ("punct", "flat", "case", "nmod", "amod", "acl", "aux")
)
_SCONJ = UPOS_IDS["SCONJ"]
_MOST_DISPLACED = 0.25
_POOL_SIZE = 4096
# Sentences share a grammar, so that there is enough text to count its function words in.
_WORDS_PER_GRAMMAR = 200


class Linearized(NamedTuple):
    trees: Trees
    sources: np.ndarray  # (word,) the given word whose vector each word takes
    profiles: np.ndarray  # (sentence, PROFILE_SIZE)


class Linearizer:
    """
    Re-linearises `share` of the sentences, under grammars drawn afresh for each batch.

    `deprels` names the numbers in `Trees.deprels`, and starts with `DEPRELS`.
    """

    def __init__(self, deprels: Sequence[str], share: float, seed: int) -> None:
        self._share, self._random = share, np.random.default_rng(seed)
        self._slots = slot_table(deprels)
        self._ranks = np.array([_RANKS.get(deprel, _USUAL_RANK) for deprel in deprels], np.float64)
        self._drawn = _POOL_SIZE

    def __call__(self, trees: Trees, profiles: np.ndarray) -> Linearized:
        """`profiles` are those of the sentences as they stand."""
        count = len(profiles)
        grammar_count = 1 + int(len(trees.upos) * self._share / _WORDS_PER_GRAMMAR)
        # Grammars are sampled many at a time, as NumPy is slow on few.
        if self._drawn + grammar_count > _POOL_SIZE:
            self._pool, self._drawn = sample_grammars(max(grammar_count, _POOL_SIZE), self._random), 0
        groups = np.arange(count) % grammar_count
        grammars = Grammars(*(part[self._drawn + groups] for part in self._pool))
        self._drawn += grammar_count
        is_chosen = self._random.random(count) < self._share
        output = np.empty((4, MOST_GROWTH * len(trees.upos)), np.int64)
        offsets, seed = np.zeros(count + 1, np.int64), self._random.integers(2**31)
        _linearize(*trees, is_chosen, *grammars, self._slots, self._ranks, seed, output, offsets)
        sources, upos, heads, deprels = output[:, : offsets[-1]]

        lengths = np.diff(offsets)
        cells = np.repeat(groups, lengths) * ROOT_TAG + upos
        tag_counts = np.bincount(cells, np.repeat(is_chosen, lengths), grammar_count * ROOT_TAG)
        rates = function_word_rates(tag_counts.reshape(-1, ROOT_TAG))[groups]
        profiles = np.where(is_chosen[:, None], profile_vector(grammars.before, rates), profiles)
        return Linearized(Trees(upos, heads, deprels, offsets), sources, profiles)


@njit(cache=True, nogil=True)
def _stations(
    words: np.ndarray, count: int, before: np.ndarray, scrambling: float, slots: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """Where each word stands among its siblings: negative before the head, and further out when larger."""
    stations, has_case = np.zeros(count), np.zeros(count, np.int64)
    for word in range(count):
        if words[word, HEAD] >= 0 and words[word, DEPREL] == _CASE:
            has_case[words[word, HEAD]] = 1
    for word in range(count):
        head, deprel = words[word, HEAD], words[word, DEPREL]
        if head < 0:
            continue
        step = words[word, PLACE] - words[head, PLACE]
        # The only conjunction that is added is a converb's marker, which goes with the auxiliaries.
        if words[word, TAG] == _SCONJ and words[word, PLACE] % 2:
            deprel = _AUX
        slot = slots[deprel, words[word, TAG], has_case[word]]
        is_before = np.random.random() < before[slot] if slot >= 0 else step < 0 and deprel != _FLAT
        rank = _BARE_RANK if slot == _BARE and deprel == _NMOD else ranks[deprel, 0 if is_before else 1]
        if _FIXED_BELOW <= rank < _FIXED_FROM:
            rank = min(max(rank + scrambling * np.random.randn(), _FIXED_BELOW), _FIXED_FROM - 1.0)
        rank += abs(step) / (abs(step) + 20)
        stations[word] = -rank if is_before else rank
    # Punctuation between a head and a dependent stays between them. The rest stays outermost.
    for word in range(count):
        head = words[word, HEAD]
        if head >= 0 and words[word, DEPREL] == _PUNCT:
            step = 1 if words[word, PLACE] > words[head, PLACE] else -1
            other = word + step
            while 0 <= other < count and (words[other, HEAD] != head or words[other, DEPREL] == _PUNCT):
                other += step
            if 0 <= other < count and words[other, PLACE] % 2 == 0:
                stations[word] = stations[other] * (1 - 1e-6 * abs(other - word))
    return stations


@njit(cache=True, nogil=True)
def _displace(words: np.ndarray, stations: np.ndarray, chance: float) -> np.ndarray:
    """The word that each is laid out around: its head or, for a stray modifier, its head's head."""
    anchors = words[: len(stations), HEAD].copy()
    for word, head in enumerate(words[: len(stations), HEAD]):
        deprel = words[word, DEPREL]
        is_modifier = deprel in (_AMOD, _NMOD, _ACL)
        if is_modifier and head >= 0 and words[head, HEAD] >= 0 and np.random.random() < chance:
            anchors[word] = words[head, HEAD]
            stations[word] = stations[head] * np.random.uniform(-1.5, 2)
    return anchors


@njit(cache=True, nogil=True)
def _new_positions(anchors: np.ndarray, stations: np.ndarray) -> np.ndarray:
    """Each word's position, from 1, once every subtree is laid out whole at its station."""
    count = len(anchors)
    sizes, positions = np.ones(count, np.int64), np.zeros(count, np.int64)
    for word in range(count):
        head = anchors[word]
        while head >= 0:
            sizes[head] += 1
            head = anchors[head]
    # The words that a subtree's own head, and its siblings with theirs, put before it.
    own, preceding = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for word in np.argsort(stations, kind="mergesort"):
        head = anchors[word]
        if head >= 0:
            preceding[word] = positions[head] + (stations[word] > 0)
            positions[head] += sizes[word]
            own[head] += sizes[word] * (stations[word] < 0)
    for word in range(count):
        positions[word], ancestor = own[word] + 1, word
        while ancestor >= 0:
            positions[word] += preceding[ancestor]
            ancestor = anchors[ancestor]
    return positions


@njit(cache=True, nogil=True)
def _linearize(
    upos: np.ndarray,
    heads: np.ndarray,
    deprels: np.ndarray,
    offsets: np.ndarray,
    is_chosen: np.ndarray,
    before: np.ndarray,
    habits: np.ndarray,
    scrambling: np.ndarray,
    slots: np.ndarray,
    ranks: np.ndarray,
    seed: int,
    output: np.ndarray,
    new_offsets: np.ndarray,
) -> None:
    np.random.seed(seed)
    words = np.empty((output.shape[1], 5), np.int64)
    # The latest word with each tag lends its vector to added words.
    lenders = np.zeros(ROOT_TAG, np.int64)
    for word in range(len(upos)):
        lenders[upos[word]] = word
    for sentence in range(len(is_chosen)):
        start, count = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for word in range(count):
            source = start + word
            lenders[upos[source]] = source
            # Given words have even places, added ones odd.
            words[word, SOURCE], words[word, TAG], words[word, PLACE] = source, upos[source], 2 * word
            words[word, HEAD], words[word, DEPREL] = heads[source] - 1, deprels[source]
        if is_chosen[sentence]:
            count = rewrite(words, count, habits[sentence], lenders)
            stations = _stations(words, count, before[sentence], scrambling[sentence], slots, ranks)
            anchors = _displace(words, stations, _MOST_DISPLACED * habits[sentence, DISPLACE])
            positions = _new_positions(anchors, stations)
        else:
            positions = np.arange(1, count + 1)
        start = new_offsets[sentence + 1] = new_offsets[sentence]
        for word in range(count):
            head, at = words[word, HEAD], start + positions[word] - 1
            if head >= -1:
                output[SOURCE, at], output[TAG, at] = words[word, SOURCE], words[word, TAG]
                output[HEAD, at], output[DEPREL, at] = (
                    positions[head] if head >= 0 else 0,
                    words[word, DEPREL],
                )
                new_offsets[sentence + 1] += 1
