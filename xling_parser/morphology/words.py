"""The words that columns are predicted for, and the features that describe each in its sentence."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.keys import mix
from xling_parser.morphology.spelling import TRAITS, Spellings, Strings
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK, UPOS, Field

# Function words are found by tag, not by relation, so that any scheme of labels will do.
_DEPENDENT_TAGS = ("DET", "ADP", "AUX", "ADJ", "PART", "SCONJ", "NUM", "PRON")
_DEPENDENTS = (*_DEPENDENT_TAGS, "subject")
_RELATIVES = (
    "self", "previous", "next", "previous2", "head", "head-head", "later_subject",
    *_DEPENDENTS, *(f"head-{name}" for name in _DEPENDENTS),
)  # fmt: skip
_SELF, _PREVIOUS, _NEXT, _PREVIOUS2, _HEAD, _HEAD_OF_HEAD, _LATER_SUBJECT, _FIRST_DEPENDENT = range(8)
_DEPENDENT_COUNT = len(_DEPENDENTS)
_RELATIVE_COUNT = len(_RELATIVES)
_DEPENDENT_OF_TAG = np.array([_DEPENDENT_TAGS.index(tag) if tag in _DEPENDENT_TAGS else -1 for tag in UPOS])
# `side` is the side of the head; `dependents` is the set of the dependents' relations.
_TRAITS = (*TRAITS, "tag", "relation", "side", "dependents", "nothing")
_MOST_TERMS = 3
NO_FEATURE = 0


@dataclass(frozen=True, eq=False)
class Words:
    """Sentences with tags and main relations, any of which may be missing."""

    forms: Column
    upos: np.ndarray  # (word,)
    heads: np.ndarray  # (word,) as in `Block.heads`
    relations: Column
    offsets: np.ndarray  # (sentence + 1,)

    @classmethod
    def of(cls, block: Block) -> "Words":
        return cls(block.column(Field.FORM), block.upos, block.heads, block.deprels, block.offsets)

    def __len__(self) -> int:
        return len(self.upos)

    @property
    def tags(self) -> Column:
        return Column(self.upos, UPOS)

    def blanks(self) -> Column:
        return Column(np.zeros(len(self), np.int64), [BLANK])

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings.of(self.forms.values)

    @cached_property
    def head_places(self) -> np.ndarray:
        """The index of each word's head among the words, or -1 if it has none."""
        lengths = np.diff(self.offsets)
        has_head = (self.heads > 0) & (self.heads <= np.repeat(lengths, lengths))
        return np.where(has_head, np.repeat(self.offsets[:-1], lengths) + self.heads - 1, -1)

    @property
    def has_later_subject(self) -> np.ndarray:
        """The subjects whose head has another subject after them."""
        return self._relatives[:, _LATER_SUBJECT] < len(self)

    def features(self, templates: tuple[str, ...], chosen: np.ndarray) -> np.ndarray:
        """
        Shape: (chosen word, template). A key, or `NO_FEATURE` where something that it needs is not known.

        The template `tag head.end2` joins a word's tag to the last two letters of its head.
        """
        return _features(self._traits, self._relatives, *_terms_of(templates), chosen)

    @cached_property
    def _relation_keys(self) -> np.ndarray:
        keys = Strings.of(self.relations.values).keys().astype(np.uint32)
        keys[[value == BLANK for value in self.relations.values]] = 0
        return keys[self.relations.ids]

    @cached_property
    def _traits(self) -> np.ndarray:
        """Shape: (word + 2, trait). The last rows stand for a word that is absent and one that is unknown."""
        spelt = self.spellings.traits()
        return _word_traits(spelt, self.forms.ids, self.upos, self._relation_keys, self.head_places)

    @cached_property
    def _relatives(self) -> np.ndarray:
        """Shape: (word, relative). Rows of `_traits`."""
        is_subject = self.relations.to_numbers(lambda relation: "subj" in relation)
        kinds = _DEPENDENT_OF_TAG[self.upos]
        return _relatives(self.offsets, self.heads, self.head_places, kinds, is_subject)


def combine(function: Callable[..., str], columns: Sequence[Column], where: np.ndarray) -> Column:
    """The first column, with `function` of all the columns' values put in at `where`."""
    chosen = np.flatnonzero(where)
    if not len(chosen):
        return columns[0]
    firsts, inverse = distinct_rows([column.ids[chosen] for column in columns])
    arguments = [Column(ids[chosen[firsts]], values).to_list() for ids, values in columns]
    ids = columns[0].ids.copy()
    ids[chosen] = len(columns[0].values) + inverse
    return Column(ids, [*columns[0].values, *map(function, *arguments)])


def distinct_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One row for each distinct combination of some columns of ids, and each row's place among those."""
    codes = np.ravel_multi_index(tuple(columns), [ids.max(initial=0) + 1 for ids in columns])
    distinct, inverse = np.unique(codes, return_inverse=True)
    rows = np.empty(len(distinct), np.int64)
    rows[inverse] = np.arange(len(inverse))
    return rows, inverse


@cache
def _terms_of(templates: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each template's own key, and its terms as (template, term, relative or trait)."""
    terms = np.full((len(templates), _MOST_TERMS, 2), (_SELF, _TRAITS.index("nothing")), np.uint64)
    for row, template in enumerate(templates):
        for place, term in enumerate(template.split()):
            relative, _, trait = term.rpartition(".")
            terms[row, place] = _RELATIVES.index(relative or "self"), _TRAITS.index(trait)
    # A run of letters inside a word means the same wherever it stands.
    names = [template[:-1] if "inner" in template else template for template in templates]
    return np.array([zlib.crc32(name.encode()) for name in names], np.uint64), terms


@compiled(nogil=True)
def _word_traits(
    spelt: np.ndarray, forms: np.ndarray, upos: np.ndarray, relations: np.ndarray, heads: np.ndarray
) -> np.ndarray:
    count, width = len(forms), spelt.shape[1]
    tag, relation, side, dependents, nothing = width, width + 1, width + 2, width + 3, width + 4
    traits = np.zeros((count + 2, width + 5), np.uint32)
    traits[count] = 0xFFFFFFFF
    for word in range(count):
        for trait in range(width):
            traits[word, trait] = spelt[forms[word], trait]
        traits[word, tag], traits[word, relation], traits[word, nothing] = upos[word], relations[word], 1
        if heads[word] >= 0:
            traits[word, side] = 1 + (heads[word] > word)
            traits[heads[word], dependents] |= 1 << relations[word] % 31
        if relations[word]:
            traits[word, dependents] |= 1 << 31
    return traits


@compiled(nogil=True)
def _relatives(
    offsets: np.ndarray,
    head_ids: np.ndarray,
    heads: np.ndarray,
    kinds: np.ndarray,
    is_subject: np.ndarray,
) -> np.ndarray:
    absent, unknown = len(heads), len(heads) + 1
    relatives = np.full((len(heads), _RELATIVE_COUNT), absent, np.uint32)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        is_whole = True
        for word in range(start, stop):
            is_whole &= head_ids[word] != NO_HEAD
        if not is_whole:
            relatives[start:stop, _HEAD:] = unknown
        # Backwards, so that the first dependent of each kind is the one that stays.
        for word in range(stop - 1, start - 1, -1):
            relatives[word, _SELF] = word
            relatives[word, _PREVIOUS] = word - 1 if word > start else absent
            relatives[word, _PREVIOUS2] = word - 2 if word > start + 1 else absent
            relatives[word, _NEXT] = word + 1 if word + 1 < stop else absent
            head = heads[word]
            if head < 0:
                continue
            relatives[word, _HEAD] = head
            if kinds[word] >= 0:
                relatives[head, _FIRST_DEPENDENT + kinds[word]] = word
            if is_subject[word]:
                subject = _FIRST_DEPENDENT + _DEPENDENT_COUNT - 1
                relatives[word, _LATER_SUBJECT] = relatives[head, subject]
                relatives[head, subject] = word
        for word in range(start, stop):
            if heads[word] >= 0:
                relatives[word, _HEAD_OF_HEAD] = relatives[heads[word], _HEAD]
                for kind in range(_FIRST_DEPENDENT, _FIRST_DEPENDENT + _DEPENDENT_COUNT):
                    relatives[word, kind + _DEPENDENT_COUNT] = relatives[heads[word], kind]
        if stop == start + 1 and not is_whole:
            # A word of a word list has no known neighbours.
            relatives[start, _PREVIOUS:] = unknown
    return relatives


@compiled(nogil=True)
def _features(
    traits: np.ndarray, relatives: np.ndarray, names: np.ndarray, terms: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    features = np.empty((len(chosen), len(names)), np.uint32)
    for row in range(len(chosen)):
        word = np.uint64(chosen[row])
        for template in range(len(names)):
            key, is_known = names[template], True
            for term in range(_MOST_TERMS):
                value = traits[relatives[word, terms[template, term, 0]], terms[template, term, 1]]
                key = mix(key, value)
                is_known &= value != 0
            features[row, template] = (key >> np.uint64(32)) * np.uint64(is_known)
    return features
