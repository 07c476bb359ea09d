"""Learning the profiles by which `recognition` tells languages apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xling_parser.text.characters import Characters
from xling_parser.text.recognition import (
    FAMILIARITIES,
    GRAM_WEIGHTS,
    SIZES,
    STEPS_A_NAT,
    TRIGRAM,
    WORD,
    Profiles,
    Words,
    find_words,
    judge_words,
)
from xling_parser.text.sources import KNOWN_TO_XLMR

# A short text is seldom in a language that is too little written for XLM-R to have learnt it,
# and a small treebank is easily mistaken for its neighbours.
_RARE_PRIOR, _SMALL_PRIOR, _COMMON_PRIOR = -3.0, -1.0, 1.0
_SMALL_WORDS = 5000
# No single word rules a language out.
_WORST_EVIDENCE = -1.8
_MOST_WORDS = 4000
_FOLDS = 4
# The share of a close neighbour's words that look just like the language's own.
_SHARED = 0.55
_NEIGHBOURS = 3
_NEIGHBOUR_WORDS = 1500


class _Grams(NamedTuple):
    keys: np.ndarray
    counts: np.ndarray
    unseen: float  # the share of new text's grams that are not among these


def learn_profiles(sentences: Mapping[str, Sequence[str]]) -> Profiles:
    """From each language's sentences, in their order."""
    profiles = _profiles(sentences)
    shape = (len(sentences), SIZES, FAMILIARITIES)
    # How familiar a language's own new text is, measured on long stretches that were held back.
    own = np.zeros(shape)
    for fold in range(_FOLDS):
        cut = {
            code: (len(texts) * fold // _FOLDS, len(texts) * (fold + 1) // _FOLDS)
            for code, texts in sentences.items()
        }
        rest = _profiles(
            {code: [*texts[: cut[code][0]], *texts[cut[code][1] :]] for code, texts in sentences.items()}
        )
        for language, (code, texts) in enumerate(sentences.items()):
            words = _words(texts[slice(*cut[code])])
            np.add.at(own[language], (words.sizes, judge_words(words, rest)[1][words.ids, language]), 1)
    # How familiar each other language's text is. Shape: (text's language, language, size, familiarity)
    others, nearness = np.zeros((len(sentences), *shape)), np.zeros((len(sentences), len(sentences)))
    for language, texts in enumerate(sentences.values()):
        words = _words(texts[:: len(texts) // 30 + 1])
        scores, familiarities = judge_words(words, profiles)
        ids, sizes = words.ids[:_NEIGHBOUR_WORDS], words.sizes[:_NEIGHBOUR_WORDS]
        np.add.at(others[language], (np.arange(len(sentences)), sizes[:, None], familiarities[ids]), 1)
        nearness[language] = (familiarities[ids] <= 1).mean(axis=0)
    np.fill_diagonal(nearness, -np.inf)
    nearest = np.argsort(-nearness, axis=0, kind="stable")[:_NEIGHBOURS]
    foreign = _shares(others[nearest, np.arange(len(sentences))].sum(axis=0))
    own = _shares(own)
    evidence = np.log(own / (_SHARED * own + (1 - _SHARED) * foreign))
    # An unknown word never speaks for a language, however little of that language has been seen.
    evidence[:, :, 1:] = np.minimum(evidence[:, :, 1:], 0)
    # Names are foreign more often than any treebank shows.
    evidence[:, SIZES - 1] *= 0.5
    return profiles._replace(evidence=np.maximum(evidence, _WORST_EVIDENCE).astype(np.float32))


def _shares(counts: np.ndarray) -> np.ndarray:
    """Over the last axis. A size with few words leans on the others."""
    overall = counts.sum(axis=1, keepdims=True) + 0.5
    smoothed = counts + 5 * overall / overall.sum(axis=2, keepdims=True)
    return smoothed / smoothed.sum(axis=2, keepdims=True)


def _words(texts: Sequence[str]) -> Words:
    return find_words(Characters("\n".join([*texts, ""])))


def _grams(words: Words) -> list[_Grams]:
    """The words, then the trigrams."""
    word_counts = np.bincount(words.ids, minlength=len(words.offsets) - 1)
    is_word = np.zeros(len(words.keys), bool)
    is_word[words.offsets[:-1]] = True
    # A trigram counts for less in a word that is repeated, which has its own say.
    repeats = np.repeat(word_counts, np.diff(words.offsets))
    found = []
    for is_used, weights in ((is_word, repeats), (~is_word, np.sqrt(repeats))):
        keys, ids = np.unique(words.keys[is_used], return_inverse=True)
        counts = np.bincount(ids, weights[is_used])
        if is_used is is_word:
            # Short words first among those that are equally rare.
            order = np.argsort(-counts + np.bincount(ids, np.diff(words.offsets)) / 100, kind="stable")
            kept = np.sort(order[:_MOST_WORDS])
        else:
            kept = np.flatnonzero(counts > (1 if counts.sum() > 40_000 else 0))
        # Good and Turing: what occurred once, or was dropped, stands for what has not occurred.
        seen = counts[kept][counts[kept] > 1].sum()
        found.append(
            _Grams(keys[kept], counts[kept], float(np.clip(1 - seen / (counts.sum() + 1), 0.02, 0.9)))
        )
    return found


def _profiles(sentences: Mapping[str, Sequence[str]]) -> Profiles:
    """Each language's grams are mixed with those of all languages, and scored against the latter alone."""
    words = [_words(texts) for texts in sentences.values()]
    grams = [_grams(own) for own in words]
    keys, languages, gains, floors = [], [], [], []
    for sort in (WORD, TRIGRAM):
        own = [both[sort] for both in grams]
        sizes = [len(part.keys) for part in own]
        keys.append(np.concatenate([part.keys for part in own]))
        languages.append(np.repeat(np.arange(len(own)), sizes))
        shares = np.concatenate([part.counts / part.counts.sum() for part in own])
        ids = np.unique(keys[-1], return_inverse=True)[1]
        background = np.bincount(ids, shares)[ids] / len(own) + 2e-6
        unseen = np.array([part.unseen for part in own])
        gains.append(np.log1p(np.repeat((1 - unseen) / unseen, sizes) * shares / background))
        floors.append(GRAM_WEIGHTS[sort] * np.log(unseen))
    order = np.argsort(np.concatenate(keys), kind="stable")
    distinct_keys, counts = np.unique(np.concatenate(keys), return_counts=True)
    priors = [_SMALL_PRIOR if len(own.ids) < _SMALL_WORDS else _COMMON_PRIOR for own in words]
    return Profiles(
        codes=np.frombuffer(" ".join(sentences).encode(), np.uint8),
        keys=distinct_keys,
        sizes=counts.astype(np.uint8),
        languages=np.concatenate(languages)[order].astype(np.uint8),
        gains=np.clip(np.rint(np.concatenate(gains)[order] * STEPS_A_NAT), 1, 255).astype(np.uint8),
        floors=np.array(floors, np.float32),
        priors=np.where(np.isin(list(sentences), KNOWN_TO_XLMR), priors, _RARE_PRIOR).astype(np.float32),
        evidence=np.zeros(0, np.float32),
    )
