from functools import partial

import numpy as np
import pytest
import torch

from xling_parser.compute import Compute
from xling_parser.lexicon.backbone import Backbone
from xling_parser.runtime.description import Description
from xling_parser.training.backbone import TunedBackbone
from xling_parser.training.examples import ExampleMaker, ExampleSettings, Excerpt
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.tags import Field
from xling_parser.treebank.tokens import blocks_of_words


@pytest.mark.parametrize("pool_after", [None, 1])
def test_merged_updates_give_the_vectors_that_training_saw(tiny_backbones, examples, pool_after):
    torch.manual_seed(0)
    [block], folder = read_conllu(examples / "fr.conllu"), str(tiny_backbones["xlm-roberta"])
    backbone = partial(
        Backbone,
        model=folder,
        layers=[1, 2],
        dim=32,
        compute=Compute(1),
        quantize=False,
        pool_after=pool_after,
    )
    frozen = backbone()
    tuned = TunedBackbone(frozen, rank=2, reordered=0).eval()
    np.testing.assert_allclose(tuned.vectors(block), frozen.reusable_vectors(block), atol=0.01)
    for layer in tuned.updated.values():
        torch.nn.init.normal_(layer.up.weight, std=0.2)
    merged = backbone(updates=tuned.updates()).reusable_vectors(block)
    np.testing.assert_allclose(merged, tuned.vectors(block), atol=0.01)
    assert np.abs(merged - frozen.vectors(block)).mean() > 0.1


@pytest.mark.parametrize("reordered", [0, 1])
def test_a_tuned_backbone_reads_sentences_in_the_old_or_the_new_order(tiny_backbones, examples, reordered):
    [block], folder = read_conllu(examples / "en-dev.conllu"), str(tiny_backbones["xlm-roberta"])
    excerpts = [Excerpt(block, index) for index in range(len(block))]
    made = ExampleMaker(Description(["nsubj"]), ExampleSettings(relinearize=1.0), 0)(excerpts)
    tuned = TunedBackbone(Backbone(model=folder, layers=[2], dim=32, compute=Compute(1)), 2, reordered).eval()
    sources = [row[mask][1:] for row, mask in zip(made.sources, made.inputs.mask, strict=True)]
    forms = np.array(block.column(Field.FORM).to_list())
    [rewritten] = blocks_of_words([forms[row].tolist() for row in sources])
    expected = tuned.vectors(rewritten) if reordered else tuned.vectors(block)[np.concatenate(sources)]
    found = tuned(excerpts, made)[:, 1:][torch.tensor(made.inputs.mask[:, 1:])]
    np.testing.assert_allclose(found.detach(), expected, atol=1e-4)
