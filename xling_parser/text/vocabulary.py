"""The words that a splitter has met in annotated sentences and word lists, and in the user's raw text."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from xling_parser.text.hashing import Table, hash_strings, short_keys

# A word that is new may still start as known words do.
BEGINNING = 4


def magnitude(counts: np.ndarray, top: int = 4) -> np.ndarray:
    """0 for none, 1 for one, 2 for two or three, 3 for four to seven, and so on up to `top`."""
    return np.minimum(np.frexp(np.maximum(counts, 0).astype(np.float32))[1], top)


@dataclass(frozen=True)
class Vocabulary:
    """Tables over the hashes of folded words."""

    counts: Table = field(default_factory=Table)
    tags: Table = field(default_factory=Table)  # the commonest UPOS, as its place in `tags.UPOS`
    lower: Table = field(default_factory=Table)  # how often the word starts in lower case
    beginnings: Table = field(default_factory=Table)  # how many words start with these `BEGINNING` letters
    listed: Table = field(default_factory=Table)  # above 0 for the words of a word list, which stay whole

    def plus(self, other: "Vocabulary") -> "Vocabulary":
        """Both vocabularies, with the tags of `other` where they differ."""
        is_kept = ~np.isin(self.tags.keys, other.tags.keys)
        tags = Table(self.tags.keys[is_kept], self.tags.values[is_kept]).plus(other.tags)
        return Vocabulary(
            self.counts.plus(other.counts), tags, self.lower.plus(other.lower),
            self.beginnings.plus(other.beginnings), self.listed.plus(other.listed),
        )  # fmt: skip


def vocabulary_of(words: Counter[tuple[str, bool, int]]) -> Vocabulary:
    """From the counts of (folded form, whether it starts in lower case, UPOS)."""
    counts: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    tags: dict[str, int] = {}
    for (form, is_lower, tag), count in reversed(words.most_common()):
        counts[form] += count
        if is_lower:
            lower[form] += count
        if tag:
            tags[form] = tag
    beginnings = Counter(form[:BEGINNING] for form in counts)
    return Vocabulary(*map(_table, (counts, tags, lower, beginnings)))


def listed_vocabulary(words: Counter[tuple[str, bool, int]]) -> Vocabulary:
    vocabulary = vocabulary_of(words)
    return replace(vocabulary, listed=vocabulary.counts)


def _table(values: dict[str, int]) -> Table:
    return Table(short_keys(hash_strings(list(values))), list(values.values()))
