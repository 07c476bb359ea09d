import pytest

from xling_parser.morphology.cells import tidy_feats
from xling_parser.morphology.examples import FIELDS
from xling_parser.morphology.model import Morphology
from xling_parser.treebank.tags import Field


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("NumType=Card|Number=Sing", "Number=Sing|NumType=Card"),
        ("Number=Sing | Case=Nom,Acc|", "Case=Acc,Nom|Number=Sing"),
        ("Case=Nom|Case=Acc|Case=Nom", "Case=Acc,Nom"),
        ("Number[psor]=Plur|Number=Sing", "Number=Sing|Number[psor]=Plur"),
        (" _ ", "_"),
    ],
)
def test_features_are_put_in_ud_s_order(typed, tidy):
    assert tidy_feats(typed) == tidy


def test_predicted_cells_pass_the_official_validator(invented, validator_errors):
    def as_learnt(number, cells):
        cells[Field.FEATS] = "|".join(reversed(cells[Field.FEATS].split("|")))
        if cells[Field.UPOS] == "DET":
            cells[Field.FEATS], cells[Field.DEPREL] = "PronType=Art|ExtPos=ADP", "case"

    def as_parsed(number, cells):
        if number % 2 and cells[Field.DEPREL] == "obj":
            cells[Field.UPOS], cells[Field.DEPREL] = "X", "goeswith"

    morphology, block = Morphology.learn([invented(40, change=as_learnt)]), invented(10, 9, as_parsed)
    assert {"goeswith-lemma", "goeswith-feats"} <= validator_errors(block)
    assert not validator_errors(block.with_columns(morphology.predict(block, FIELDS, None)))
    with_case = invented(1, 9, as_learnt)
    assert morphology.predict(with_case, FIELDS, None)[Field.FEATS].to_list()[0] == "ExtPos=ADP|PronType=Art"
