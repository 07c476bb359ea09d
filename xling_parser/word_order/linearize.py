"""Writing trees out again in the word order of sampled grammars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.tags import ROOT_TAG
from xling_parser.word_order.function_words import function_word_rates
from xling_parser.word_order.grammars import Grammars, sample_grammars
from xling_parser.word_order.habits import HABIT_RATES
from xling_parser.word_order.profile import profile_vector
from xling_parser.word_order.rewrite import MOST_GROWTH, NO_HEAD, WORD, Deprel, Tag, Trees, rewrite
from xling_parser.word_order.slots import NO_SLOT, SLOTS, slot_table

# A dependent's rank is how far from its head it tends to stand, when it comes before and when after.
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
# Scrambling moves the dependents from the first rank up to the second, and keeps them there.
_SCRAMBLED_FROM, _SCRAMBLED_BELOW = 2, 12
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
        habits = grammars.habits.view(HABIT_RATES)[:, 0]
        tables = grammars.before, habits, grammars.scrambling, self._slots, self._ranks
        _linearize(*trees, is_chosen, *tables, seed, output, offsets)
        sources, upos, heads, deprels = output[:, : offsets[-1]]

        lengths = np.diff(offsets)
        cells = np.repeat(groups, lengths) * ROOT_TAG + upos
        tag_counts = np.bincount(cells, np.repeat(is_chosen, lengths), grammar_count * ROOT_TAG)
        rates = function_word_rates(tag_counts.reshape(-1, ROOT_TAG))[groups]
        profiles = np.where(is_chosen[:, None], profile_vector(grammars.before, rates), profiles)
        return Linearized(Trees(upos, heads, deprels, offsets), sources, profiles)


@compiled(nogil=True)
def _sort_keys(
    words: np.ndarray, before: np.ndarray, scrambling: float, slots: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """What orders each word among its siblings: negative before the head, and larger when further out."""
    keys, has_case = np.zeros(len(words)), np.zeros(len(words), np.int64)
    for word in words:
        if word.head != NO_HEAD and word.deprel == Deprel.case:
            has_case[word.head] = 1
    for index, word in enumerate(words):
        if word.head == NO_HEAD:
            continue
        deprel, distance = word.deprel, word.place - words[word.head].place
        # The only conjunction that is added is a converb's marker, which goes with the auxiliaries.
        if word.is_added and word.tag == Tag.SCONJ:
            deprel = Deprel.aux.value
        slot = slots[deprel, word.tag, has_case[index]]
        if slot == NO_SLOT:
            is_before = distance < 0 and deprel != Deprel.flat
        else:
            is_before = np.random.random() < before[slot]
        rank = _BARE_RANK if slot == _BARE and deprel == Deprel.nmod else ranks[deprel, 0 if is_before else 1]
        if _SCRAMBLED_FROM <= rank < _SCRAMBLED_BELOW:
            rank = min(max(rank + scrambling * np.random.randn(), _SCRAMBLED_FROM), _SCRAMBLED_BELOW - 1.0)
        # Less than one rank, so siblings of equal rank keep their order.
        rank += abs(distance) / (abs(distance) + 20)
        keys[index] = -rank if is_before else rank
    _move_punctuation(words, keys)
    return keys


@compiled(nogil=True)
def _move_punctuation(words: np.ndarray, keys: np.ndarray) -> None:
    """Punctuation between a head and a dependent stays between them. The rest stays outermost."""
    for index, word in enumerate(words):
        if word.head == NO_HEAD or word.deprel != Deprel.punct:
            continue
        outwards = 1 if word.place > words[word.head].place else -1
        other = index + outwards
        while 0 <= other < len(words) and not words[other].is_added:
            if words[other].head == word.head and words[other].deprel != Deprel.punct:
                keys[index] = keys[other] * (1 - 1e-6 * abs(other - index))
                break
            other += outwards


@compiled(nogil=True)
def _displace(words: np.ndarray, keys: np.ndarray, chance: float) -> np.ndarray:
    """The head that each word is laid out around: its own or, for a stray modifier, its head's."""
    layout_heads = np.empty(len(words), np.int64)
    for index, word in enumerate(words):
        layout_heads[index] = word.head
        is_modifier = word.head != NO_HEAD and word.deprel in (Deprel.amod, Deprel.nmod, Deprel.acl)
        if is_modifier and words[word.head].head != NO_HEAD and np.random.random() < chance:
            layout_heads[index] = words[word.head].head
            keys[index] = keys[word.head] * np.random.uniform(-1.5, 2)
    return layout_heads


@compiled(nogil=True)
def _new_positions(heads: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each word's position, from 1, once every subtree is laid out whole with its dependents by `keys`."""
    count = len(heads)
    subtree_sizes = np.ones(count, np.int64)
    for word in range(count):
        ancestor = heads[word]
        while ancestor != NO_HEAD:
            subtree_sizes[ancestor] += 1
            ancestor = heads[ancestor]
    # Counts of words: those laid out below a head so far, those before a head in its own subtree, and
    # those before a word's subtree in its head's.
    laid_out, before_head, before_subtree = np.zeros((3, count), np.int64)
    for word in np.argsort(keys, kind="mergesort"):
        head = heads[word]
        if head != NO_HEAD:
            before_subtree[word] = laid_out[head] + (1 if keys[word] > 0 else 0)
            laid_out[head] += subtree_sizes[word]
            if keys[word] < 0:
                before_head[head] += subtree_sizes[word]
    positions = np.empty(count, np.int64)
    for word in range(count):
        positions[word], ancestor = before_head[word] + 1, word
        while ancestor != NO_HEAD:
            positions[word] += before_subtree[ancestor]
            ancestor = heads[ancestor]
    return positions


@compiled(nogil=True)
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
    """Fill the four rows of `output` with the new words' sources, tags, heads and labels."""
    np.random.seed(seed)
    new_sources, new_upos, new_heads, new_deprels = output[0], output[1], output[2], output[3]
    words = np.empty(output.shape[1], WORD)
    # Before a tag's first word has been passed, its last word in the batch stands in.
    latest_with_tag = np.zeros(ROOT_TAG, np.int64)
    for source in range(len(upos)):
        latest_with_tag[upos[source]] = source
    size = 0
    for sentence in range(len(is_chosen)):
        count = offsets[sentence + 1] - offsets[sentence]
        for index in range(count):
            word, source = words[index], offsets[sentence] + index
            word.source, word.tag, word.deprel, word.place = source, upos[source], deprels[source], 2 * index
            word.head, word.is_added, word.is_dropped = heads[source] - 1, False, False
            latest_with_tag[word.tag] = source
        if is_chosen[sentence]:
            count = rewrite(words, count, habits[sentence], latest_with_tag)
            keys = _sort_keys(words[:count], before[sentence], scrambling[sentence], slots, ranks)
            layout_heads = _displace(words[:count], keys, _MOST_DISPLACED * habits[sentence].displace)
            positions = _new_positions(layout_heads, keys)
        else:
            positions = np.arange(1, count + 1)
        for index in range(count):
            word, at = words[index], new_offsets[sentence] + positions[index] - 1
            if not word.is_dropped:
                new_sources[at], new_upos[at], new_deprels[at] = word.source, word.tag, word.deprel
                new_heads[at] = 0 if word.head == NO_HEAD else positions[word.head]
                size += 1
        new_offsets[sentence + 1] = size
