"""What UD demands of the cells that we write."""

import numpy as np

from xling_parser.morphology.words import Words, combine
from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK

_EXTERNAL_TAG = "ExtPos="


def features_of(feats: str) -> list[str]:
    return [] if feats == BLANK else feats.split("|")


def tidy_feats(feats: str) -> str:
    """Features and their values in UD's order, each once, without spaces."""
    values_of: dict[str, set[str]] = {}
    for feature in features_of("".join(feats.split())):
        name, _, values = feature.partition("=")
        if name:
            values_of.setdefault(name, set()).update(filter(None, values.split(",")))
    features = [
        f"{name}={','.join(sorted(sorted(values), key=str.lower))}" if values else name
        for name, values in values_of.items()
    ]
    return "|".join(sorted(features, key=str.lower)) or BLANK


def external_tags(feats: Column, relations: Column, is_chosen: np.ndarray) -> set[tuple[str, str]]:
    """The pairs of an `ExtPos` feature and a relation among the chosen words."""
    return {
        (feature, relations.values[relations.ids[word]])
        for word in np.flatnonzero(is_chosen & _has_external_tag(feats))
        for feature in features_of(feats.values[feats.ids[word]])
        if feature.startswith(_EXTERNAL_TAG)
    }


def with_suitable_external_tags(feats: Column, words: Words, seen: list[tuple[str, str]]) -> Column:
    """The validator checks a relation against `ExtPos`, so it stays only with those it was seen with."""

    def mend(value: str, relation: str) -> str:
        kept = [
            feature
            for feature in features_of(value)
            if not feature.startswith(_EXTERNAL_TAG) or (feature, relation) in seen
        ]
        return "|".join(kept) or BLANK

    return combine(mend, [feats, words.relations], _has_external_tag(feats))


def with_outer_subjects(labels: Column, words: Words, seen: list[str]) -> Column:
    """Of two subjects, the first is the outer one, in a scheme that has such labels."""

    def mark(label: str, relation: str) -> str:
        return f"{relation}:outer" if f"{relation}:outer" in seen else label

    is_subject = words.relations.to_numbers(lambda relation: relation in ("nsubj", "csubj")) > 0
    return combine(mark, [labels, words.relations], is_subject & words.has_later_subject)


def with_typos(feats: Column, words: Words) -> Column:
    """The first piece of a word that was split by mistake (`goeswith`) has `Typo=Yes`."""
    is_first_piece = np.zeros(len(words) + 1, np.bool_)
    is_first_piece[words.head_places[_is_later_piece(words)]] = True
    return combine(
        lambda value: tidy_feats("|".join([*features_of(value), "Typo=Yes"])), [feats], is_first_piece[:-1]
    )


def without_later_pieces(column: Column, words: Words) -> Column:
    """The other pieces of such a word have no lemma and no features."""
    return combine(lambda _: BLANK, [column], _is_later_piece(words))


def _is_later_piece(words: Words) -> np.ndarray:
    return words.relations.to_numbers(lambda relation: relation == "goeswith") > 0


def _has_external_tag(feats: Column) -> np.ndarray:
    return feats.to_numbers(lambda value: _EXTERNAL_TAG in value) > 0
