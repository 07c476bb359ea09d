import pytest

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.features import FeatureFlags

FEATURES = ["Case=Nom", "Case=Acc", "Case", "Person[psor]", "VerbForm=Fin"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("_", []),
        ("Case=Nom|Number=Sing", ["Case=Nom"]),
        ("Case=Acc,Nom", ["Case=Nom", "Case=Acc"]),
        ("Case=Ine|Person[psor]=3", ["Case", "Person[psor]"]),
        ("verbform = fin | case=NOM", ["Case=Nom", "VerbForm=Fin"]),
        ("VerbForm=Inf|Person=3|3SG", []),
    ],
)
def test_a_cell_sets_the_flags_that_it_names(cell, expected):
    [block] = conllu_from_string(f"1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n2\tb\t_\tX\t_\t{cell}\t_\t_\t_\t_\n")
    assert FeatureFlags(FEATURES)(block).tolist() == [[False] * 5, [name in expected for name in FEATURES]]
