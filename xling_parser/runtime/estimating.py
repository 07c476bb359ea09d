"""The stage that works out each passage's context: its word order, and whether its words help."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.constraints import Constraints, Kept
from xling_parser.runtime.context import Context, profile_of_vector
from xling_parser.runtime.decoding import Prediction, predict
from xling_parser.runtime.model import Model
from xling_parser.runtime.tagging import Tags, tag
from xling_parser.runtime.words import Words
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.tags import NO_TAG, UPOS_IDS
from xling_parser.word_order.first_guess import first_guess
from xling_parser.word_order.pooling import MIN_PASSAGE_WORDS
from xling_parser.word_order.profile import PROFILE_SIZE, shares_before
from xling_parser.word_order.slots import SLOTS, count_sides

# A short passage may hide a change of language. One of this many words gets half of its profile.
_HALF_TRUSTED_WORDS = 250
# A head that the user gave says as much about the order as this many words do.
_WORDS_PER_KEPT_HEAD = 10
_SAMPLE_WORDS = 1000
_LONGEST_SAMPLED = 200
_ROUNDS = 2
_MOST_TRUST = 0.9
# Words imagined to be tagged as well as a known language's are, before any are counted.
_PRIOR_WORDS, _USUAL_AGREEMENT = 5, 0.85


class Passage(NamedTuple):
    """Sentences in one language."""

    sentences: np.ndarray
    context: Context


def with_contexts(model: Model, words: Words, passages: list[Passage], is_predicted: np.ndarray) -> Words:
    """The words with their sentences' contexts. `is_predicted` (word,) marks the tags that were not given."""
    count, calibration = len(words.offsets) - 1, model.description.calibration
    profiles = np.zeros((count, PROFILE_SIZE), np.float32)
    trust, familiarity = np.ones((2, count), np.float32)
    for sentences, context in passages:
        profiles[sentences] = context.profile_vector
        trust[sentences], familiarity[sentences] = context.trust, context.familiarity
    temperatures = None
    if is_predicted.any():
        predicted_share = np.add.reduceat(is_predicted, words.offsets[:-1], dtype=np.float32) / words.lengths
        temperatures = np.exp(calibration.unfamiliar * (1 - familiarity) ** 2 * predicted_share)
    return replace(
        words,
        profiles=profiles if model.description.reads_profile else None,
        trust=trust if model.description.doubts_words else None,
        temperatures=temperatures,
    )


def estimate_familiarity(words: Words, tags: Tags, sentences: np.ndarray) -> float:
    """How sure the tagger was of the blank tags of `words`, punctuation aside."""
    places = words.places(sentences)
    places = places[(words.upos[places] == NO_TAG) & (tags.upos[places] != UPOS_IDS["PUNCT"])]
    if not len(places):
        return 1.0
    return _cautious_share(tags.probabilities[places].max(1).sum(), len(places))


def estimate_trust(model: Model, words: Words, sentences: np.ndarray) -> float:
    """If the model cannot tell the given tags from the words, the backbone does not know the language."""
    sample = _sample(words, sentences, 0)
    places = words.places(sample)
    places = places[(words.upos[places] != NO_TAG) & (words.upos[places] != UPOS_IDS["PUNCT"])]
    if not len(places):
        return 1.0
    no_feats = None if words.feats is None else np.zeros_like(words.feats)
    untagged = replace(words, upos=np.full_like(words.upos, NO_TAG), feats=no_feats)
    hits = (tag(model, untagged, sample).upos[places] == words.upos[places]).sum()
    return _MOST_TRUST * _cautious_share(hits, len(places))


def _cautious_share(hits: float, count: int) -> float:
    return float((hits + _USUAL_AGREEMENT * _PRIOR_WORDS) / (count + _PRIOR_WORDS))


def estimate_orders(model: Model, words: Words, passages: list[Passage], kept: Kept | None) -> list[Passage]:
    """Parse a sample of each passage of tagged `words`, count the directions, and repeat."""
    kept_counts = np.zeros(len(words.offsets) - 1, np.int64)
    if kept:
        kept_counts = np.add.reduceat(kept.heads > 0, words.offsets[:-1], dtype=np.int64)
    evidence = words.lengths + _WORDS_PER_KEPT_HEAD * kept_counts
    chosen = [passage for passage in passages if evidence[passage.sentences].sum() >= MIN_PASSAGE_WORDS]
    if not chosen:
        return passages
    profiles = np.zeros((len(evidence), PROFILE_SIZE), np.float32)
    for sentences, _ in chosen:
        upos, offsets = words.upos[words.places(sentences)], to_offsets(words.lengths[sentences])
        profiles[sentences] = first_guess(upos, offsets)
    for round_number in range(_ROUNDS):
        samples = [
            np.union1d(_sample(words, s, round_number), _sample(words, s[kept_counts[s] > 0], round_number))
            for s, _ in chosen
        ]
        guessed = replace(words, profiles=profiles)
        prediction = predict(model, guessed, np.concatenate(samples), Constraints(kept=kept))
        for (sentences, _), sample in zip(chosen, samples, strict=True):
            profiles[sentences, : len(SLOTS)] = 2 * _shares_before(words, prediction, sample, kept) - 1

    def with_order(passage: Passage) -> Passage:
        amount = evidence[passage.sentences].sum()
        if amount < MIN_PASSAGE_WORDS:
            return passage
        vector = profiles[passage.sentences[0]] * (amount / (amount + _HALF_TRUSTED_WORDS))
        return passage._replace(context=replace(passage.context, order=profile_of_vector(vector)))

    return [with_order(passage) for passage in passages]


def _shares_before(words: Words, prediction: Prediction, sample: np.ndarray, kept: Kept | None) -> np.ndarray:
    places, deprels = words.places(sample), kept.over(prediction.deprels) if kept else prediction.deprels
    deprels = deprels._replace(ids=deprels.ids[places])
    return shares_before(
        count_sides(words.upos[places], prediction.heads[places], deprels, words.lengths[sample])
    )


def _sample(words: Words, sentences: np.ndarray, round_number: int) -> np.ndarray:
    """Evenly spaced sentences; other ones in each round, if there are enough."""
    lengths = words.lengths
    candidates = sentences[lengths[sentences] <= _LONGEST_SAMPLED]
    stride = max(1, round(lengths[candidates].sum() / _SAMPLE_WORDS))
    return np.asarray(candidates[round_number % stride :: stride])
