"""What a parser works out about each passage of a text: its word order, and whether its words help."""

from itertools import pairwise

import numpy as np

from xling_parser.runtime.engine import Engine
from xling_parser.runtime.words import Words
from xling_parser.treebank.batches import ranges
from xling_parser.treebank.tags import NO_TAG, UPOS_IDS
from xling_parser.word_order.first_guess import first_guess
from xling_parser.word_order.passages import passage_bounds
from xling_parser.word_order.profile import PROFILE_SIZE, shares_before
from xling_parser.word_order.slots import SLOTS, count_sides

# A shorter passage would only confirm the parser's first guess about it.
MIN_PASSAGE_WORDS = 100
# A short passage may hide a change of language. One of this many words gets half of its leanings.
_HALF_TRUSTED_WORDS = 250
_SAMPLE_WORDS = 1000
_LONGEST_SAMPLED = 200
_ROUNDS = 2
_MOST_TRUST = 0.9
# Words imagined to be tagged as well as a known language's are, before any are counted.
_PRIOR_WORDS, _USUAL_AGREEMENT = 5, 0.85

# Sentences in one language, from a start up to a stop.
Passage = tuple[int, int]


def find_passages(words: Words) -> list[Passage]:
    if len(words.upos) < MIN_PASSAGE_WORDS:
        return [(0, len(words.offsets) - 1)]
    return list(pairwise(passage_bounds(words.upos, words.offsets)))


def estimate_doubts(
    engine: Engine, words: Words, passages: list[Passage], is_given: np.ndarray
) -> np.ndarray:
    """
    How much each sentence's parse should rest on its tags alone, from 0 to 1. Shape: (sentence,)

    If the model cannot tell a passage's given tags from its words, the backbone does not know its language.
    """
    lengths = np.diff(words.offsets)
    doubts = np.zeros(len(lengths), np.float32)
    is_test = is_given & (words.upos != UPOS_IDS["PUNCT"])
    untagged = words._replace(upos=np.full_like(words.upos, NO_TAG))
    if words.flags is not None:
        untagged = untagged._replace(flags=np.zeros_like(words.flags))
    for start, stop in passages:
        sample = _sample(lengths, start, stop, 0)
        places = ranges(words.offsets[sample], lengths[sample])
        if len(places := places[is_test[places]]):
            hits = (engine.tag(untagged, sample)[places] == words.upos[places]).sum()
            agreement = (hits + _USUAL_AGREEMENT * _PRIOR_WORDS) / (len(places) + _PRIOR_WORDS)
            doubts[start:stop] = 1 - _MOST_TRUST * agreement
    return doubts


def estimate_leanings(engine: Engine, words: Words, passages: list[Passage]) -> np.ndarray:
    """Parse a sample of each passage, count the directions, and repeat. Shape: (sentence, leaning)"""
    lengths = np.diff(words.offsets)
    leanings = np.zeros((len(lengths), PROFILE_SIZE), np.float32)
    passages = [p for p in passages if words.offsets[p[1]] - words.offsets[p[0]] >= MIN_PASSAGE_WORDS]
    for start, stop in passages:
        passage = words.part(start, stop)
        leanings[start:stop] = first_guess(passage.upos, passage.offsets)
    for round_number in range(_ROUNDS if passages else 0):
        samples = [_sample(lengths, start, stop, round_number) for start, stop in passages]
        prediction = engine.predict(words._replace(leanings=leanings), sentences=np.concatenate(samples))
        for (start, stop), sample in zip(passages, samples, strict=True):
            places = ranges(words.offsets[sample], lengths[sample])
            deprels = prediction.deprels._replace(ids=prediction.deprels.ids[places])
            counts = count_sides(words.upos[places], prediction.heads[places], deprels, lengths[sample])
            leanings[start:stop, : len(SLOTS)] = 2 * shares_before(counts) - 1
    for start, stop in passages:
        count = lengths[start:stop].sum()
        leanings[start:stop] *= count / (count + _HALF_TRUSTED_WORDS)
    return leanings


def _sample(lengths: np.ndarray, start: int, stop: int, round_number: int) -> np.ndarray:
    """Evenly spaced sentences of a passage; other ones in each round, if there are enough."""
    candidates = start + np.flatnonzero(lengths[start:stop] <= _LONGEST_SAMPLED)
    stride = max(1, round(lengths[candidates].sum() / _SAMPLE_WORDS))
    return candidates[round_number % stride :: stride]
