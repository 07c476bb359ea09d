import pytest
import torch

from xling_parser.nn.biaffine import ArcBiaffine, LabelBiaffine


def randomised(module):
    torch.manual_seed(0)
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter)
    return module


def test_arc_scores_follow_the_formula_folded_or_not():
    scorer = randomised(ArcBiaffine(4))
    dependents, heads = torch.randn(2, 3, 4), torch.randn(2, 5, 4)
    expected = torch.einsum("bmi,ij,bnj->bmn", dependents, scorer.weight, heads)
    expected += torch.einsum("j,bnj->bn", scorer.head_weight, heads)[:, None]
    torch.testing.assert_close(scorer(dependents, heads), expected)
    keys, biases = scorer.fold(heads)
    torch.testing.assert_close(dependents @ keys.mT + biases[:, None], expected)


@pytest.mark.parametrize("arcs", [(), (0,), (5,), (2, 3)])
def test_label_scores_follow_the_formula(arcs):
    scorer = randomised(LabelBiaffine(4, 6))
    dependents, heads = torch.randn(*arcs, 4), torch.randn(*arcs, 4)
    expected = torch.einsum("...i,ilj,...j->...l", dependents, scorer.weight.view(4, 6, 4), heads)
    expected += scorer.linear(torch.cat([dependents, heads], dim=-1))
    torch.testing.assert_close(scorer(dependents, heads), expected)
