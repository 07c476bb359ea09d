"""Lemmas: from a dictionary for the words that were seen, and by an edit for the others."""

import unicodedata
from collections import Counter
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

import msgspec
import numpy as np

from xling_parser.morphology import edits
from xling_parser.morphology.compounds import Compounds, Pieces
from xling_parser.morphology.edits import NO_EDIT, Edit, Editor, EditUses, Queries, edit_between
from xling_parser.morphology.examples import Examples
from xling_parser.morphology.keys import MISSING, KeyTable, find_all, mix_all
from xling_parser.morphology.ranking import best_edits, fit_edit_weights
from xling_parser.morphology.spelling import Spellings, Strings, lower_case, text_of
from xling_parser.morphology.words import Words, distinct_rows
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, UPOS, Field

# An earlier model's or a related treebank's lemma counts only where the user's own sentences are silent.
_OWN_VOTES = 1000
# Some treebanks give lemmas to auxiliaries alone. That teaches nothing about the other tags.
_LEAST_RELATIVE_COVERAGE = 0.1


class Entry(NamedTuple):
    form: str
    lemma: str
    upos: int
    feats: str


class Dictionary(msgspec.Struct, frozen=True):
    """Entries, column by column. Where several fit a word, the lemma with the most votes wins."""

    forms: list[str]
    shared_lengths: np.ndarray  # how much of the form starts the lemma
    lemma_ends: list[str]
    upos: np.ndarray
    feats: list[str]
    votes: np.ndarray

    @classmethod
    def of(cls, votes: Counter[Entry]) -> "Dictionary":
        entries = sorted(votes)
        shared = [min(len(commonprefix([entry.form, entry.lemma])), 255) for entry in entries]
        return cls(
            [entry.form for entry in entries],
            np.array(shared, np.uint8),
            [entry.lemma[length:] for entry, length in zip(entries, shared, strict=True)],
            np.array([entry.upos for entry in entries], np.uint8),
            [entry.feats for entry in entries],
            np.array([votes[entry] for entry in entries], np.uint32),
        )

    def lemmas(self) -> list[str]:
        pieces = zip(self.forms, self.shared_lengths.tolist(), self.lemma_ends, strict=True)
        return [form[:length] + end for form, length, end in pieces]

    def entries(self) -> list[Entry]:
        return list(map(Entry, self.forms, self.lemmas(), self.upos.tolist(), self.feats))

    def queries(self) -> Queries:
        feats = Strings.of(self.feats).keys()
        return Queries(Spellings.of(self.forms), np.arange(len(feats)), self.upos.astype(np.int64), feats)


class _Lookup(NamedTuple):
    table: KeyTable
    entries: np.ndarray  # the best entry for each key


class Lemmatizer(msgspec.Struct, frozen=True, tag=True, dict=True):
    dictionary: Dictionary
    edits: list[Edit]
    edit_uses: EditUses
    edit_weights: np.ndarray
    casings: np.ndarray  # (tag, kind of capitals in the form)
    compounds: Compounds | None
    is_guessed: np.ndarray  # (tag,)

    def predict(self, words: Words, feats: Column) -> Column:
        rows, inverse = distinct_rows([words.forms.ids, words.upos, feats.ids])
        feats_keys = Strings.of(feats.values).keys()[feats.ids[rows]]
        queries = Queries(words.spellings, words.forms.ids[rows], words.upos[rows], feats_keys)
        ids = np.full(len(rows), MISSING)
        for lookup, keys in zip(self._lookups, _lookup_keys(queries), strict=True):
            places = find_all(lookup.table, keys)
            is_found = (ids == MISSING) & (places != MISSING)
            ids[is_found] = lookup.entries[places[is_found]]
        # `MISSING` picks the last of these, which is blank.
        lemmas = self._lemmas_and_blank[ids]
        new = np.flatnonzero((ids == MISSING) & self.is_guessed[queries.upos])
        lemmas[new] = np.array(self._guess(_some(queries, new)), object)
        return Column(inverse, lemmas.tolist())

    def _guess(self, words: Queries) -> list[str]:
        chosen = best_edits(self._editor, self.edit_weights, words)
        casings = self.casings[words.upos, words.spellings.capitals[words.forms]]
        text = text_of(edits.apply_edits(self._editor, words, chosen, casings))
        if self.compounds:
            text = self.compounds.marked(text, words.upos, self._pieces)
        return [lemma.strip() or BLANK for lemma in unicodedata.normalize("NFC", text).split("\n")[:-1]]

    @cached_property
    def _lemmas(self) -> list[str]:
        return self.dictionary.lemmas()

    @cached_property
    def _lemmas_and_blank(self) -> np.ndarray:
        return np.array([*self._lemmas, BLANK], object)

    @cached_property
    def _queries(self) -> Queries:
        return self.dictionary.queries()

    @cached_property
    def _editor(self) -> Editor:
        lemmas = _unmarked(self._lemmas, self.compounds)
        return Editor.of(self.edits, self.edit_uses, _facts(self._queries, lemmas))

    @cached_property
    def _pieces(self) -> Pieces:
        assert self.compounds
        return Pieces.of(self.dictionary.forms, self._lemmas, self.compounds.mark)

    @cached_property
    def _lookups(self) -> list[_Lookup]:
        lemma_keys = Strings.of(self._lemmas).keys()
        lookups = []
        for keys in _lookup_keys(self._queries):
            pairs = np.unique(mix_all(keys, lemma_keys), return_inverse=True)[1]
            order = np.argsort(-np.bincount(pairs, self.dictionary.votes)[pairs], kind="stable")
            distinct, firsts = np.unique(keys[order], return_index=True)
            lookups.append(_Lookup(KeyTable.of(distinct), order[firsts]))
        return lookups

    @classmethod
    def learn(
        cls, examples: Examples, chosen: np.ndarray, base: "Lemmatizer | None", seed: int
    ) -> "Lemmatizer":
        """Learn from the `chosen` words and from the dictionary of `base`."""
        votes = _votes(examples, chosen, base)
        dictionary = Dictionary.of(votes)
        entries, queries = dictionary.entries(), dictionary.queries()
        compounds = Compounds.learn(dictionary.forms, dictionary.lemmas(), dictionary.upos)
        lemmas = _unmarked(dictionary.lemmas(), compounds)
        # Each distinct word is one example, as rare words are the ones that resemble new words.
        examples_of = {
            (lower_case(entry.form), lower_case(lemmas[row]), entry.upos): row
            for row, entry in enumerate(entries)
        }
        gold = [edit_between(form, lemma) for form, lemma, _ in examples_of]
        counts = Counter(edit for edit, _ in gold)
        inventory = list(dict.fromkeys([NO_EDIT, *(edit for edit, _ in counts.most_common())]))
        places = {edit: place for place, edit in enumerate(inventory)}
        words = _some(queries, np.array(list(examples_of.values()), np.int64))
        numbered = np.array([(places[edit], cut) for edit, cut in gold], np.int64)
        uses = EditUses.of(numbered[:, 0], words.upos)
        editor = Editor.of(inventory, uses, _facts(queries, lemmas))
        weights = fit_edit_weights(editor, words, numbered, seed)
        casings = _casings(entries, queries.spellings.capitals)
        is_guessed = _lemmatised_tags(examples) | (base.is_guessed if base else False)
        return cls(dictionary, inventory, uses, weights, casings, compounds, is_guessed)


def _lemmatised_tags(examples: Examples) -> np.ndarray:
    upos = examples.words.upos[~examples.is_related]
    has_lemma = examples.is_annotated[Field.LEMMA][~examples.is_related]
    counts = np.bincount(upos, minlength=len(UPOS))
    coverage = np.bincount(upos, has_lemma, len(UPOS)) / (counts + 1)
    is_running_text = (has_lemma & ~examples.is_listed[~examples.is_related]).mean() > 0.5
    return np.where(counts > 0, coverage > _LEAST_RELATIVE_COVERAGE * coverage.max(), is_running_text)


def _unmarked(lemmas: list[str], compounds: Compounds | None) -> list[str]:
    return [lemma.replace(compounds.mark, "") or lemma for lemma in lemmas] if compounds else lemmas


def _votes(examples: Examples, chosen: np.ndarray, base: Lemmatizer | None) -> Counter[Entry]:
    words = examples.words
    columns = [words.forms, examples.gold[Field.LEMMA], words.tags, examples.gold[Field.FEATS]]
    rows, inverse = distinct_rows([column.ids[chosen] for column in columns])
    forms, lemmas, _, feats = (Column(ids[chosen[rows]], values).to_list() for ids, values in columns)
    entries = map(Entry, forms, lemmas, words.upos[chosen[rows]].tolist(), feats)
    counts = np.bincount(inverse, np.where(examples.is_related[chosen], 1, _OWN_VOTES)).astype(int)
    votes = Counter(dict(zip(entries, counts.tolist(), strict=True)))
    if base:
        earlier = (base.dictionary.votes // _OWN_VOTES).clip(1, _OWN_VOTES - 1)
        votes.update(dict(zip(base.dictionary.entries(), earlier.tolist(), strict=True)))
    own = {(e.form, e.upos) for e, count in votes.items() if count >= _OWN_VOTES}
    return Counter({e: n for e, n in votes.items() if n >= _OWN_VOTES or (e.form, e.upos) not in own})


def _some(words: Queries, rows: np.ndarray) -> Queries:
    return Queries(words.spellings, words.forms[rows], words.upos[rows], words.feats[rows])


def _lookup_keys(words: Queries) -> list[np.ndarray]:
    """From the closest match to the loosest: with FEATS, without them, and in lower case."""
    written = mix_all(words.spellings.written.keys()[words.forms], words.upos)
    lower = mix_all(words.spellings.lower.keys()[words.forms], words.upos)
    return [mix_all(written, words.feats), written, lower]


def _facts(words: Queries, lemmas: list[str]) -> np.ndarray:
    """The keys of `Editor.facts`, once for each distinct word that bears them out."""
    forms, lemma_keys = words.spellings.lower.keys(), Strings.of(lemmas).in_lower_case().keys()
    rows = np.unique(mix_all(mix_all(mix_all(forms, words.upos), lemma_keys), words.upos), return_index=True)[
        1
    ]
    forms, lemma_keys, upos = forms[rows], lemma_keys[rows], words.upos[rows]
    return np.concatenate(
        [
            mix_all(lemma_keys, np.full_like(upos, edits.IS_LEMMA)),
            mix_all(lemma_keys, edits.IS_LEMMA_WITH_TAG + upos),
            mix_all(forms, np.full_like(upos, edits.IS_FORM)),
        ]
    )


def _casings(entries: list[Entry], capitals: np.ndarray) -> np.ndarray:
    """For each tag and kind of capitals in a word, the casing that most such words' lemmas have."""
    # Shape: (tag, kind of capitals, casing)
    votes = np.zeros((len(UPOS), 3, 3))
    for row in np.flatnonzero(capitals):
        form, lemma, upos, _ = entries[row]
        casing = edits.LOWER
        if lemma != lower_case(lemma):
            is_lowered = lemma[1:] == lower_case(lemma[1:]) and form[1:2] != lower_case(form[1:2])
            casing = edits.CAPITAL_FIRST if is_lowered else edits.AS_WRITTEN
        votes[upos, capitals[row], casing] += 1
    votes[UPOS.index("PROPN"), :, edits.AS_WRITTEN] += 0.5
    return votes.argmax(2).astype(np.uint8)
