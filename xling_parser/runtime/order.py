"""Reading word order off unparsed text: parse a sample, count the directions, and parse again."""

import numpy as np

from xling_parser.runtime.engine import Engine
from xling_parser.runtime.words import Words
from xling_parser.treebank.batches import ranges
from xling_parser.word_order.first_guess import first_guess
from xling_parser.word_order.passages import passage_bounds
from xling_parser.word_order.profile import LEANING_COUNT, shares_before
from xling_parser.word_order.slots import SLOTS, count_sides

# A shorter passage would only confirm the parser's first guess about it.
MIN_PASSAGE_WORDS = 100
_SAMPLE_WORDS = 1000
_LONGEST_SAMPLED = 200
_ROUNDS = 2


def estimate_leanings(engine: Engine, words: Words) -> np.ndarray:
    """For each sentence, the profile of its passage in one language. Shape: (sentence, leaning)"""
    lengths = np.diff(words.offsets)
    leanings = np.zeros((len(lengths), LEANING_COUNT), np.float32)
    if len(words.upos) < MIN_PASSAGE_WORDS:
        return leanings
    bounds = passage_bounds(words.upos, words.offsets)
    passages = [
        (start, stop)
        for start, stop in zip(bounds, bounds[1:], strict=False)
        if words.offsets[stop] - words.offsets[start] >= MIN_PASSAGE_WORDS
    ]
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
    return leanings


def _sample(lengths: np.ndarray, start: int, stop: int, round_number: int) -> np.ndarray:
    """Evenly spaced sentences of a passage; other ones in each round, if there are enough."""
    candidates = start + np.flatnonzero(lengths[start:stop] <= _LONGEST_SAMPLED)
    stride = max(1, round(lengths[candidates].sum() / _SAMPLE_WORDS))
    return candidates[round_number % stride :: stride]
