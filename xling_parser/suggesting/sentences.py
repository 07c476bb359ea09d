"""
The sentences that teach a parser most for each word that is corrected.

In a new language a parser mostly lacks the words' tags, which it learns from whole words and from their
pieces. So each word and piece has a worth that grows with its frequency, and the next sentence is the one
with the most worth not yet covered, for its length.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.suggesting.corpus import Corpus, word_type
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.block import Block
from xling_parser.treebank.sentence import Sentence

# These were chosen on the languages of `unseen/tune`: see docs/suggesting.md.
_PIECE_WORTH = 0.2
# Added to each sentence's length. Without it, fragments win that teach no syntax.
_OVERHEAD_WORDS = 5
# A longer sentence is a fault of splitting or a chore, and comes after all the others.
_LONGEST_SENTENCE = 100
# A longer word is an address or a code, whose pieces teach nothing.
_LONGEST_WORD = 30
_DIGITS = re.compile(r"\d+")
_TAKEN = -1.0


class SentenceChooser:
    """Chooses from unparsed text, which it keeps in memory. It is for one thread at a time."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.corpus = corpus = Corpus(blocks)
        # A feature is a word or a piece of one. Those of each type lie end to end in `_features`.
        self._feature_ids: dict[str, int] = {}
        ids = self._feature_ids
        of_types = [[ids.setdefault(name, len(ids)) for name in _features(form)] for form in corpus.type_ids]
        sizes = np.array([len(features) for features in of_types], np.int64)
        self._features = np.array([feature for features in of_types for feature in features], np.int32)
        self._feature_offsets = to_offsets(sizes)

        counts = np.bincount(self._features, np.repeat(corpus.counts, sizes), len(ids))
        # Shape: (feature,) 0 once it is covered
        self._worths = _PIECE_WORTH * np.sqrt(counts)
        whole_words = self._features[self._feature_offsets[:-1]]
        self._worths[whole_words] = np.sqrt(counts[whole_words])
        self._costs = (corpus.lengths + _OVERHEAD_WORDS).astype(np.float64)
        self._costs[corpus.lengths > _LONGEST_SENTENCE] = np.inf
        # Shape: (sentence,) the worth for each word when it was last worked out. It can only fall.
        self._bounds = np.where(corpus.is_repeat, _TAKEN, np.inf)

    def learn(self, sentence: Sentence | Sequence[str]) -> None:
        """Note a sentence, or its forms, as annotated. It need not be in the text."""
        self._bounds[self.corpus.find(sentence)] = _TAKEN
        self.learn_words([word.form for word in sentence] if isinstance(sentence, Sentence) else sentence)

    def learn_words(self, forms: Iterable[str]) -> None:
        """Note words whose tags are known, as from a word list."""
        names = (name for form in forms for name in _features(word_type(form)))
        self._worths[[self._feature_ids[name] for name in names if name in self._feature_ids]] = 0

    def choose(self, count: int) -> list[Sentence]:
        """The next sentences, best first; fewer if the text runs out. They count as learnt from now on."""
        return [self.corpus.sentence(number) for number in self.choose_numbers(count)]

    def choose_numbers(self, count: int) -> list[int]:
        """As `choose`, but gives the sentences' numbers in `corpus`."""
        corpus, chosen = self.corpus, list[int]()
        while len(chosen) < count and self._bounds.max(initial=_TAKEN) > _TAKEN:
            number = _best_sentence(
                corpus.types,
                corpus.offsets,
                self._features,
                self._feature_offsets,
                self._worths,
                self._costs,
                self._bounds,
            )
            self._bounds[number] = _TAKEN
            self.learn(corpus.sentence(number))
            chosen.append(number)
        return chosen


def _features(form: str) -> list[str]:
    """The word itself, with all numbers alike; then its prefixes, suffixes and runs of three letters."""
    word = _DIGITS.sub("0", form)
    if len(word) > _LONGEST_WORD or not any(map(str.isalpha, word)):
        return ["=" + word]
    marked = f"<{word}>"
    prefixes = ["<" + word[:size] for size in (2, 3, 4)]
    suffixes = [">" + word[-size:] for size in (1, 2, 3, 4)]
    runs = ["~" + marked[start : start + 3] for start in range(len(word))]
    return list(dict.fromkeys(["=" + word, *prefixes, *suffixes, *runs]))


@compiled(nogil=True)
def _best_sentence(
    types: np.ndarray,
    offsets: np.ndarray,
    features: np.ndarray,
    feature_offsets: np.ndarray,
    worths: np.ndarray,
    costs: np.ndarray,
    bounds: np.ndarray,
) -> int:
    """The first sentence with the most worth for its cost. One whose bound cannot win is passed over."""
    counted_in = np.full(len(worths), -1, np.int32)
    best, best_value = -1, _TAKEN
    for sentence in range(len(bounds)):
        if bounds[sentence] <= best_value:
            continue
        total = 0.0
        for word in range(offsets[sentence], offsets[sentence + 1]):
            start, stop = feature_offsets[types[word]], feature_offsets[types[word] + 1]
            # A word that is covered has all of its pieces covered.
            if worths[features[start]] > 0:
                for place in range(start, stop):
                    feature = features[place]
                    total += worths[feature] * (counted_in[feature] != sentence)
                    counted_in[feature] = sentence
        bounds[sentence] = total / costs[sentence]
        if bounds[sentence] > best_value:
            best, best_value = sentence, bounds[sentence]
    return best
