"""Multiword tokens: which tokens stand for several words, as `du` does for `de le`, and for which."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xling_parser.text import linear
from xling_parser.text.characters import Characters, Kind, fold
from xling_parser.text.hashing import Distinct, Spans, Table, distinct, hash_strings, short_keys
from xling_parser.text.vocabulary import BEGINNING, Vocabulary, magnitude

# Parts the words in a rewrite.
BREAK = "\t"

# A token without its affixes is the `stem`. `s1` is the stem's first letter, `e2` its last two.
SPELLING = linear.templates("""
    sides, prefix, suffix, prefix suffix, prefix suffix stem, stem, sides stem_size, prefix suffix stem_size
    prefix s1, prefix s2, prefix s3, suffix e1, suffix e2, suffix e3, sides s1, sides s2, sides s3
    prefix e1, prefix e2, sides s1 stem_size, prefix stem_size e1, sides skeleton, prefix suffix skeleton
    sides stem_known token_known, prefix suffix stem_known, prefix suffix token_known
    sides stem_known stem_size
    prefix suffix stem_tag, sides stem_tag token_tag, sides stem_begins token_begins, prefix stem_begins
    sides stem_shorter token_shorter, sides stem_alone stem_size, sides stem_shared token_shared
    sides stem_shared stem_size, prefix suffix case, sides s1 e2 stem_size
""")
CONTEXT = linear.templates("""
    prefix suffix before, prefix suffix after, prefix suffix before_tag, prefix suffix after_tag
    prefix suffix before_start, prefix suffix before_end, prefix suffix after_start, prefix suffix after_end
    prefix suffix before_tag after_tag, prefix before_start before_end, prefix suffix earlier_tag before_tag
""")
FROM_TEXT = ("stem_alone", "stem_shared", "token_shared")
# Analyses that score less by their spelling alone are not tried in context.
_HOPELESS = -5.0
_AFFIX_PRIOR, _WHOLE_PRIOR = -1.0, 0.5


class Rewrite(NamedTuple):
    """Folded text as it is written, and as words with `BREAK` between them."""

    written: str
    words: str


_NOTHING = Rewrite("", "")


class Rewrites:
    """Rewrites of one sort, found by the hash of what is written. Number 0 changes nothing."""

    def __init__(self, rewrites: Sequence[Rewrite] = ()) -> None:
        self.all = sorted({_NOTHING, *rewrites})
        self.lengths = np.array([len(rewrite.written) for rewrite in self.all])

    @cached_property
    def hashes(self) -> np.ndarray:
        return hash_strings([f"{written}\n{words}" for written, words in self.all])

    @cached_property
    def _groups(self) -> tuple[Table, np.ndarray]:
        """The first rewrite for each written text, and how many share that text."""
        written = hash_strings([rewrite.written for rewrite in self.all])
        groups = distinct(written)
        return Table(short_keys(written[groups.firsts]), groups.firsts), groups.tally()[groups.ids]

    def matching(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a place in `hashes` and a rewrite, other than number 0, of the text with that hash."""
        table, sizes = self._groups
        firsts = table[hashes].astype(np.int64)
        places = np.flatnonzero(firsts)
        found = Spans(firsts[places], firsts[places] + sizes[firsts[places]])
        return np.repeat(places, found.lengths), found.positions()


class Rules(NamedTuple):
    """A token is rewritten whole, or at its beginning, its end or both."""

    wholes: Rewrites = Rewrites()
    prefixes: Rewrites = Rewrites()
    suffixes: Rewrites = Rewrites()
    # The commonest letters, which in many languages spell the patterns that words are built on.
    common_letters: str = ""


class Analyses(NamedTuple):
    """The ways in which the rules could split each distinct token, ordered by token."""

    token: np.ndarray  # (analysis,) its number among the distinct tokens
    whole: np.ndarray  # (analysis,) this and the next two are numbers of rewrites
    prefix: np.ndarray
    suffix: np.ndarray


class Candidates:
    """The analyses that the rules allow for a text's tokens, with their cues."""

    def __init__(self, text: Characters, tokens: Spans, rules: Rules, vocabulary: Vocabulary) -> None:
        self._text, self._tokens, self._rules, self._vocabulary = text, tokens, rules, vocabulary
        self._hashes = tokens.hashes(text.folded)
        self.spellings: Distinct = distinct(tokens.hashes(text.codes))
        self._spans = tokens.at(self.spellings.firsts)
        self.analyses = self._analyse()
        self.priors = np.where(self.analyses.whole > 0, _WHOLE_PRIOR, _AFFIX_PRIOR).astype(np.float32)
        self.cues = self._spelling_cues()

    def _analyse(self) -> Analyses:
        spans, rules, text = self._spans, self._rules, self._text
        # A multiword token holds no space, and an address is no word of the language.
        spaces = np.flatnonzero((text.kinds == Kind.SPACE) | (text.codes == ord("\u202f")))
        spaces = spaces[np.searchsorted(spaces, spans.starts)]
        usable = np.flatnonzero((spans.stops <= spaces) & (spans.lengths <= 40))
        usable = usable[~text.is_address[spans.starts[usable]]]
        hashes = spans.at(usable).hashes(text.folded)
        unlisted = usable[self._vocabulary.listed[hashes] == 0]
        tokens, prefixes = self._affixes(unlisted, rules.prefixes, at_end=False)
        with_suffix, suffixes = self._affixes(unlisted, rules.suffixes, at_end=True)
        # Every prefix of a token, with every suffix of it.
        pairs = Spans(np.searchsorted(with_suffix, tokens), np.searchsorted(with_suffix, tokens, "right"))
        tokens, prefixes = np.repeat(tokens, pairs.lengths), np.repeat(prefixes, pairs.lengths)
        suffixes = suffixes[pairs.positions()]
        stem_sizes = (
            spans.lengths[tokens] - rules.prefixes.lengths[prefixes] - rules.suffixes.lengths[suffixes]
        )
        affixed = np.stack([tokens, 0 * tokens, prefixes, suffixes])[
            :, (prefixes + suffixes > 0) & (stem_sizes > 0)
        ]
        places, wholes = rules.wholes.matching(hashes)
        found = np.hstack([affixed, np.stack([usable[places], wholes, 0 * wholes, 0 * wholes])])
        return Analyses(*found[:, np.argsort(found[0], kind="stable")])

    def _affixes(self, usable: np.ndarray, rewrites: Rewrites, at_end: bool) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a distinct token and a rewrite that fits it, number 0 included, ordered by token."""
        tokens, numbers = [usable], [0 * usable]
        for length in np.unique(rewrites.lengths[1:]).tolist():
            longer = usable[self._spans.lengths[usable] > length]
            spans = self._spans.at(longer)
            affixes = spans.last(length) if at_end else spans.first(length)
            places, found = rewrites.matching(affixes.hashes(self._text.folded))
            cuts = affixes.starts[places] if at_end else affixes.stops[places]
            # A rewrite may supply the letter that a combining mark stands for, but cannot strand one.
            fits = ~self._text.is_bound[cuts] | at_end
            tokens.append(longer[places[fits]])
            numbers.append(found[fits])
        order = np.argsort(np.concatenate(tokens), kind="stable")
        return np.concatenate(tokens)[order], np.concatenate(numbers)[order]

    def _spelling_cues(self) -> dict[str, np.ndarray]:
        (token, whole, prefix, suffix), rules, folded = self.analyses, self._rules, self._text.folded
        spans, known = self._spans.at(token), self._vocabulary
        stems = Spans(
            spans.starts + rules.prefixes.lengths[prefix], spans.stops - rules.suffixes.lengths[suffix]
        )
        cues = {
            "prefix": np.where(whole > 0, rules.wholes.hashes[whole], rules.prefixes.hashes[prefix]),
            "suffix": rules.suffixes.hashes[suffix],
            "sides": (prefix > 0) + 2 * (suffix > 0),
            "stem_size": np.minimum(stems.lengths, 8),
            "case": self._text.kinds[spans.starts],
            **{f"s{size}": stems.first(size).hashes(folded) for size in (1, 2, 3)},
            **{f"e{size}": stems.last(size).hashes(folded) for size in (1, 2, 3)},
        }
        skeletons = np.zeros(len(folded), np.uint32)
        for letter in rules.common_letters:
            skeletons[folded == ord(letter)] = ord(letter)
        cues["skeleton"] = stems.hashes(skeletons)
        for name, part in (("stem", stems), ("token", spans)):
            cues[name] = part.hashes(folded)
            cues[f"{name}_known"] = magnitude(known.counts[cues[name]], 3)
            cues[f"{name}_tag"] = known.tags[cues[name]]
            cues[f"{name}_begins"] = magnitude(known.beginnings[part.first(BEGINNING).hashes(folded)], 2)
            shorter = [Spans(part.starts, np.maximum(part.stops - cut, part.starts + 3)) for cut in (1, 2)]
            is_known = np.logical_or.reduce([known.counts[short.hashes(folded)] > 0 for short in shorter])
            cues[f"{name}_shorter"] = is_known & (part.lengths > 3)
        # A real stem turns up in the text alone, or with other affixes.
        stem_keys = short_keys(cues["stem"][whole == 0])
        shared = Table(stem_keys, np.ones(len(stem_keys)))
        alone = Table(short_keys(self._hashes[self.spellings.firsts]), np.ones(len(self.spellings.firsts)))
        cues["stem_alone"] = (alone[cues["stem"]] > 0) & (whole == 0)
        cues["stem_shared"] = magnitude(shared[cues["stem"]] - 1, 2) * (whole == 0)
        cues["token_shared"] = magnitude(shared[cues["token"]], 2)
        return cues

    def in_context(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, linear.Cues]:
        """Each pair of a token and a `kept` analysis of its spelling, by token, and the pairs' cues."""
        counts = np.bincount(self.analyses.token[kept], minlength=len(self.spellings.firsts))
        stops = np.cumsum(counts)
        pairs = Spans(stops - counts, stops).at(self.spellings.ids)
        tokens, analyses = np.repeat(np.arange(len(self._hashes)), pairs.lengths), kept[pairs.positions()]
        cues = {name: self.cues[name][analyses] for name in ("prefix", "suffix")}
        folded, ids = self._text.folded, self.spellings.ids
        starts, ends = self._spans.first(1).hashes(folded), self._spans.last(2).hashes(folded)
        tags = self._vocabulary.tags[self._hashes[self.spellings.firsts]]
        tags[(tags == 0) & (self._text.kinds[self._spans.starts] == Kind.UPPER)] = 100
        for name, near in (("before", tokens - 1), ("after", (tokens + 1) % len(ids))):
            cues[name], cues[f"{name}_tag"] = self._hashes[near], tags[ids[near]]
            cues[f"{name}_start"], cues[f"{name}_end"] = starts[ids[near]], ends[ids[near]]
        cues["earlier_tag"] = tags[ids[(tokens - 2) % len(ids)]]
        return tokens, analyses, cues

    def words(self, analyses: np.ndarray) -> list[str]:
        """The words of each analysis, in the token's own case and with `BREAK` between them."""
        chosen = Analyses(*(numbers[analyses] for numbers in self.analyses))
        wholes, prefixes, suffixes = (rewrites.all for rewrites in self._rules[:3])
        rows = np.stack([*self._spans.at(chosen.token), *chosen[1:]], axis=1).tolist()
        return [
            _rewrite(
                self._text.text[start:stop], wholes[whole] if whole else prefixes[prefix], suffixes[suffix]
            )
            for start, stop, whole, prefix, suffix in rows
        ]


class Expansions(NamedTuple):
    """Token `i` stands for `words[ids[i]]`, with `BREAK` between them, or for itself if that id is 0."""

    ids: np.ndarray
    words: list[str]


def expand(
    text: Characters, tokens: Spans, weights: Table, rules: Rules, vocabulary: Vocabulary
) -> Expansions:
    ids = np.zeros(len(tokens.starts), np.int64)
    if all(len(rewrites.all) == 1 for rewrites in rules[:3]):
        return Expansions(ids, [""])
    candidates = Candidates(text, tokens, rules, vocabulary)
    scores = linear.scores(weights, linear.features(candidates.cues, SPELLING)) + candidates.priors
    places, analyses, cues = candidates.in_context(np.flatnonzero(scores > _HOPELESS))
    scores = scores[analyses] + linear.scores(weights, linear.features(cues, CONTEXT))
    best = np.zeros(len(ids), np.float32)
    np.maximum.at(best, places, scores)
    is_best = (scores == best[places]) & (scores > 0)
    used, numbers = np.unique(analyses[is_best], return_inverse=True)
    ids[places[is_best]] = numbers + 1
    return Expansions(ids, ["", *candidates.words(used)])


def _rewrite(token: str, prefix: Rewrite, suffix: Rewrite) -> str:
    start, stop = len(prefix.written), len(token) - len(suffix.written)
    opening, closing = _spell(token[:start], prefix), _spell(token[stop:], suffix)
    return unicodedata.normalize("NFC", opening + token[start:stop] + closing)


def _spell(written: str, rewrite: Rewrite) -> str:
    """The rewrite's words, with the capitals and apostrophes of the text itself."""
    if written == rewrite.written:
        return rewrite.words
    if fold(written) == rewrite.words.replace(BREAK, ""):
        letters = iter(written)
        return "".join([BREAK if character == BREAK else next(letters) for character in rewrite.words])
    if len(written) > 1 and written.isupper():
        return rewrite.words.upper()
    return rewrite.words.capitalize() if written[0].isupper() else rewrite.words
