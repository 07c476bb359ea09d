import numpy as np
import pytest

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.word_order.distance import (
    TYPES,
    arc_types,
    count_directions,
    distance,
    first_shares,
    order_vector,
)

BEFORE = [("ADP", 2, "case:loc"), ("NOUN", 0, "root")]
AFTER = [("NOUN", 0, "root"), ("ADP", 1, "case")]
CASE = TYPES.index("ADP-NOUN-case")


def blocks(*sentences):
    def rows(words):
        return (
            f"{i}\tw\t_\t{tag}\t_\t_\t{head}\t{deprel}\t_\t_\n"
            for i, (tag, head, deprel) in enumerate(words, 1)
        )

    return conllu_from_string("\n".join("".join(rows(words)) for words in sentences))


def test_types_name_the_dependent_the_head_and_the_label_without_its_subtype():
    [block] = blocks(BEFORE, AFTER)
    types = arc_types(block)
    assert types.to_list() == ["ADP-NOUN-case", "NOUN-ROOT-root", "NOUN-ROOT-root", "ADP-NOUN-case"]
    assert len(types.values) == 2


def test_shares_are_of_dependents_that_come_first():
    shares = first_shares(count_directions(blocks(BEFORE, BEFORE, BEFORE, AFTER)))
    assert shares[CASE] == 0.75
    assert shares[TYPES.index("NOUN-ROOT-root")] == 0
    assert np.isnan(shares).sum() == len(TYPES) - 2


def test_a_rare_type_counts_as_one_half():
    assert order_vector(count_directions(blocks(BEFORE, *[[("X", 0, "root")]] * 1000)))[CASE] == 0.5


def test_reversing_one_type_is_one_part_in_52():
    before, after = count_directions(blocks(BEFORE)), count_directions(blocks(AFTER))
    assert distance(before, after) == distance(after, before) == pytest.approx(1 / 52)
    assert distance(before, 3 * before) == 0
