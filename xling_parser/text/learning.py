"""Learning to split from annotated sentences. The source languages and users' own are learnt alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xling_parser.text import boundaries as boundary_cues
from xling_parser.text import cuts, ends, linear, multiwords
from xling_parser.text.boundaries import Boundaries
from xling_parser.text.characters import Characters, Kind, fold, is_lower, kind_of
from xling_parser.text.conventions import Conventions, elision_level
from xling_parser.text.gold import (
    GoldSentence,
    GoldText,
    GoldToken,
    gold_text,
    is_punctuated,
    lower_cased,
    transcribed,
)
from xling_parser.text.hashing import Table
from xling_parser.text.knowledge import Knowledge, Weights
from xling_parser.text.rules import folded_words, is_multiword, learn_rules
from xling_parser.text.vocabulary import Vocabulary, listed_vocabulary, vocabulary_of

# Sentences are dealt into folds, and each fold is read with the words of the others, so that the
# weights learn how far a vocabulary can be trusted on new text.
_FOLDS = 10
_LONGEST_RUN = 50
_EPOCHS = 8
_PAUSE_EPOCHS = 2
# The share of examples that are shown without the text's statistics, as a short text would show them.
_BLINDED = 0.2
# A way of splitting is taken up when this many tokens, and this share of them, show it.
_LEAST_TOKENS, _LEAST_SHARE = 3, 0.002
_LEAST_APOSTROPHES = 20
# With this many sentences, half of a correction is made: to a weight that the base has, and to a new one.
_HALF_TRUST_KNOWN, _HALF_TRUST_NEW = 100, 10
# The base's sentence length counts as this many sentences.
_LENGTH_INERTIA = 5


class Templates(NamedTuple):
    cuts: linear.Templates
    ends: linear.Templates
    pauses: linear.Templates
    stops: linear.Templates
    spaces: linear.Templates


GENERAL = Templates(cuts.GENERAL, ends.END_GENERAL, ends.PAUSE_GENERAL, ends.STOP_GENERAL, ends.SPACE_GENERAL)
_SPELLING = (cuts.SPELLING, ends.END_SPELLING, ends.PAUSE_SPELLING, ends.STOP_SPELLING, ends.SPACE_SPELLING)
ALL = Templates(*(general + spelling for general, spelling in zip(GENERAL, _SPELLING, strict=True)))


class Lessons:
    """Gathers the examples of each decision, and learns from them."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._examples: dict[str, list[linear.Examples]] = defaultdict(list)
        self._random = np.random.default_rng(0)

    def add(self, sentences: Sequence[GoldSentence], knowledge: Knowledge, punctuated: bool) -> None:
        """Read the sentences as one text. The weights of `knowledge` are not used."""
        gold = gold_text(sentences)
        self.add_cuts(gold, knowledge)
        self._add_multiwords(gold, knowledge)
        self._add_boundaries(gold, knowledge, punctuated)
        if punctuated:
            self._add_boundaries(
                gold_text(lower_cased(sentences[: len(sentences) // 10 + 1])), knowledge, True
            )
        if bare := transcribed(sentences):
            half = len(bare) // 2
            self._add_pauses(
                gold_text([*lower_cased(bare[:half]), *bare[half:]] if punctuated else bare), knowledge
            )

    def corrections(self, base: Weights) -> Weights:
        """What must be added to the weights of `base`."""
        return Weights(*(
            linear.train(table, self._examples[name], _PAUSE_EPOCHS if name == "pauses" else _EPOCHS)
            for name, table in base._asdict().items()
        ))  # fmt: skip

    def add_cuts(self, gold: GoldText, knowledge: Knowledge) -> None:
        places = cuts.find_places(gold.text, knowledge.vocabulary, knowledge.conventions)
        features = linear.features(self._blinded(places.cues, cuts.FROM_TEXT), self._templates.cuts)
        self._examples["cuts"].append(
            linear.yes_or_no(features, np.isin(places.at, gold.tokens.starts), places.priors)
        )

    def _add_multiwords(self, gold: GoldText, knowledge: Knowledge) -> None:
        candidates = multiwords.Candidates(gold.text, gold.tokens, knowledge.rules, knowledge.vocabulary)
        every = np.arange(len(candidates.priors))
        tokens, analyses, context = candidates.in_context(every)
        right = [folded_words(token) if is_multiword(token) else "" for token in gold.annotation]
        words = [fold(words) for words in candidates.words(every)]
        pairs = zip(tokens.tolist(), analyses.tolist(), strict=True)
        is_right = np.array([right[token] == words[analysis] for token, analysis in pairs], bool)
        spelling = linear.features(self._blinded(candidates.cues, multiwords.FROM_TEXT), multiwords.SPELLING)
        features = np.hstack([spelling[analyses], linear.features(context, multiwords.CONTEXT)])
        sizes = np.unique(tokens, return_counts=True)[1]
        self._examples["multiwords"].append(
            linear.Examples(features, candidates.priors[analyses], is_right, sizes)
        )

    def _add_boundaries(self, gold: GoldText, knowledge: Knowledge, punctuated: bool) -> None:
        boundaries, is_end, is_joined = _gold_boundaries(gold, knowledge)
        if punctuated:
            at = boundaries.end_candidates()
            self._add_yes_or_no("ends", boundaries.end_cues(at), is_end[at])
        at = np.flatnonzero(boundaries.is_before_stop & ~is_end)
        self._add_yes_or_no("stops", ends.stop_cues(boundaries, at, is_end), is_joined[at])
        at = ends.space_candidates(boundaries, is_end, knowledge.conventions.joins_letters)
        self._add_yes_or_no("spaces", boundaries.space_cues(at), is_joined[at])

    def _add_pauses(self, gold: GoldText, knowledge: Knowledge) -> None:
        boundaries, is_end, _ = _gold_boundaries(gold, knowledge)
        at = np.flatnonzero(~boundaries.ends_line)
        self._add_yes_or_no(
            "pauses", boundaries.end_cues(at), is_end[at], ends.pause_prior(1 / is_end.mean())
        )

    def _add_yes_or_no(self, name: str, cues: linear.Cues, is_right: np.ndarray, prior: float = 0) -> None:
        features = linear.features(
            self._blinded(cues, boundary_cues.FROM_TEXT), getattr(self._templates, name)
        )
        self._examples[name].append(linear.yes_or_no(features, is_right, prior))

    def _blinded(self, cues: linear.Cues, names: Iterable[str]) -> linear.Cues:
        is_shown = self._random.random(len(next(iter(cues.values())))) > _BLINDED
        return {**cues, **{name: cues[name] * is_shown for name in names if name in cues}}


def _gold_boundaries(gold: GoldText, knowledge: Knowledge) -> tuple[Boundaries, np.ndarray, np.ndarray]:
    """The boundaries that right cuts leave, whether each ends a sentence, and whether it is in a token."""
    starts = gold.tokens.starts
    tokens = cuts.tokens_between(gold.text, starts[gold.text.kinds[starts] != Kind.SPACE])
    tokens = tokens.at(ends.without_footnotes(gold.text, tokens))
    owners = np.searchsorted(starts, tokens.starts, "right") - 1
    sentences = (np.cumsum(gold.is_end) - gold.is_end)[owners]
    boundaries = Boundaries(gold.text, tokens, knowledge.vocabulary, knowledge.habits)
    return boundaries, np.diff(sentences, append=-1) != 0, np.diff(owners, append=-1) == 0


def learn(
    sentences: Sequence[GoldSentence], base: Knowledge, words: Sequence[GoldToken] = (), text: str = ""
) -> Knowledge:
    """`base`, corrected by the sentences, by `words` that stay whole, and by the statistics of raw `text`."""
    tokens = [token for sentence in sentences for token in sentence]
    known = replace(
        base,
        conventions=_conventions(sentences, base.conventions),
        rules=learn_rules(tokens, base.rules),
        vocabulary=base.vocabulary.plus(listed_vocabulary(count_words(words))),
        habits=base.habits.plus(_habits(text, base)),
    )
    lessons, punctuated = Lessons(ALL), is_punctuated(sentences)
    for fold_sentences, vocabulary in folds(sentences, _FOLDS):
        lessons.add(fold_sentences, replace(known, vocabulary=known.vocabulary.plus(vocabulary)), punctuated)
    pairs = zip(base.weights, lessons.corrections(base.weights), strict=True)
    weights = Weights(*(_corrected(table, correction, len(sentences)) for table, correction in pairs))
    return replace(
        known, weights=weights, vocabulary=known.vocabulary.plus(vocabulary_of(count_words(tokens)))
    )


def _corrected(base: Table, correction: Table, sentence_count: int) -> Table:
    """A few sentences would otherwise undo what the base learnt from many."""
    half_trust = np.where(base[correction.keys.astype(np.uint64)] != 0, _HALF_TRUST_KNOWN, _HALF_TRUST_NEW)
    return base.plus(
        Table(correction.keys, correction.values * sentence_count / (sentence_count + half_trust))
    )


def folds(sentences: Sequence[GoldSentence], count: int) -> Iterable[tuple[list[GoldSentence], Vocabulary]]:
    """Each fold's sentences, and the vocabulary of the other folds."""
    run = min(max(len(sentences) // count, 5), _LONGEST_RUN)
    dealt: dict[int, list[GoldSentence]] = defaultdict(list)
    for number, sentence in enumerate(sentences):
        dealt[number // run % count].append(sentence)
    counts = [count_words(token for sentence in part for token in sentence) for part in dealt.values()]
    total = sum(counts, Counter())
    for part, own in zip(dealt.values(), counts, strict=True):
        yield part, vocabulary_of(total - own)


def count_words(tokens: Iterable[GoldToken]) -> Counter[tuple[str, bool, int]]:
    counts: Counter[tuple[str, bool, int]] = Counter()
    for token, count in Counter(tokens).items():
        for word, tag in zip(token.words, token.tags, strict=True):
            counts[fold(word), is_lower(word[:1]), tag] += count
    return counts


def _conventions(sentences: Sequence[GoldSentence], base: Conventions) -> Conventions:
    token_count = sum(map(len, sentences))
    cut = sum(
        not token.is_spaced and max(kind_of(token.form[-1]), kind_of(following.form[0])) <= Kind.CASELESS
        for sentence in sentences
        for token, following in zip(sentence, sentence[1:], strict=False)
    )
    joined = sum(
        " " in token.form and not token.form[0].isdigit() for sentence in sentences for token in sentence
    )
    least = max(_LEAST_TOKENS, _LEAST_SHARE * token_count)
    length = (token_count + _LENGTH_INERTIA * base.sentence_length) / (len(sentences) + _LENGTH_INERTIA)
    written = "".join([token.form + " " * token.is_spaced for sentence in sentences for token in sentence])
    elision = elision_level(
        Characters(" ".join([*dict.fromkeys(written.split()), "\n"])).kinds, _LEAST_APOSTROPHES
    )
    return Conventions(
        base.cuts_letters or cut >= least,
        base.joins_letters or joined >= least,
        length,
        elision or base.elision,
    )


def _habits(text: str, base: Knowledge) -> Table:
    characters = Characters(f"{text}\n")
    if not len(characters.chunks.starts):
        return Table()
    tokens = cuts.cut_tokens(characters, base.weights.cuts, base.vocabulary, base.conventions)
    return Boundaries(characters, tokens, base.vocabulary, Table()).habits()
