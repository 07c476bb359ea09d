import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from xling_parser.compute import Compute
from xling_parser.lexicon.backbone import Backbone, windows
from xling_parser.lexicon.subword import SubwordTable
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tokens import blocks_of_words

SENTENCES = [["dogs", "bark"], ["a", "cat", "sat", "on", "it"]]


def block(sentences):
    return next(blocks_of_words(sentences))


def backbone(folder, **options):
    return Backbone(**{"model": str(folder), "layers": [1, 2], "dim": 32, "compute": Compute(1)} | options)


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@pytest.mark.parametrize(("quantize", "tolerance"), [(False, 0.01), (True, 0.15)])
def test_vectors_equal_those_of_transformers(tiny_backbones, kind, quantize, tolerance):
    ours = backbone(tiny_backbones[kind], quantize=quantize)
    reference, expected = transformers.AutoModel.from_pretrained(tiny_backbones[kind]), []
    for words in SENTENCES:
        encoding = ours.source.tokenizer.encode(words, is_pretokenized=True)
        states = reference(torch.tensor([encoding.ids]), output_hidden_states=True).hidden_states
        hidden = ((states[1] + states[2])[0] / 2).detach().numpy()
        expected += [hidden[np.array(encoding.word_ids) == word].mean(0) for word in range(len(words))]
    np.testing.assert_allclose(ours.vectors(block(SENTENCES)), expected, atol=tolerance)


def test_the_layers_above_the_pooling_read_whole_words(tiny_backbones):
    ours = backbone(tiny_backbones["bert"], layers=[2], pool_after=1, quantize=False)
    reference, expected = transformers.AutoModel.from_pretrained(tiny_backbones["bert"]), []
    for words in SENTENCES:
        encoding = ours.source.tokenizer.encode(words, is_pretokenized=True)
        [pieces] = reference(torch.tensor([encoding.ids]), output_hidden_states=True).hidden_states[1]
        means = [pieces[np.array(encoding.word_ids) == word].mean(0) for word in range(len(words))]
        pooled = torch.stack([pieces[0], *means, pieces[-1]])
        expected += reference.encoder.layer[1](pooled[None])[0][0, 1:-1].tolist()
    np.testing.assert_allclose(ours.vectors(block(SENTENCES)), expected, atol=0.01)


def test_quantised_vectors_do_not_depend_on_batch_mates(tiny_backbones):
    ours = backbone(tiny_backbones["bert"])
    np.testing.assert_allclose(
        ours.vectors(block(SENTENCES))[:2], ours.vectors(block(SENTENCES[:1])), atol=2e-3
    )


@pytest.mark.parametrize("pool_after", [None, 1])
def test_long_sentences_and_words_without_pieces_get_vectors(tiny_backbones, pool_after):
    words, counted = ["word"] * 100 + ["\u200b", "x" * 90, "<s>"], []
    vectors = backbone(tiny_backbones["xlm-roberta"], pool_after=pool_after).vectors(
        block([words]), counted.append
    )
    assert vectors.shape == (103, 32)
    assert np.isfinite(vectors).all() and vectors.std(axis=1).min() > 0.1
    assert sum(counted) == 103


@given(st.integers(0, 5), st.integers(1, 200), st.integers(4, 40))
def test_windows_keep_each_piece_once_with_context(start, length, width):
    spans = list(windows(start, start + length, width))
    assert [p for *_, low, high in spans for p in range(low, high)] == list(range(start, start + length))
    for left, right, low, high in spans:
        assert right - left == min(width, length)
        assert (left == start or low - left >= width // 4) and (
            right == start + length or right - high >= width // 4
        )


def test_training_features_are_computed_once(tiny_backbones, private_cache, monkeypatch):
    first = backbone(tiny_backbones["bert"]).reusable_vectors(block(SENTENCES))
    monkeypatch.delattr(Backbone, "_session")
    np.testing.assert_array_equal(backbone(tiny_backbones["bert"]).reusable_vectors(block(SENTENCES)), first)
    with pytest.raises(AttributeError):
        backbone(tiny_backbones["bert"]).reusable_vectors(block(SENTENCES[:1]))


def test_a_wrong_dimension_is_named(tiny_backbones):
    with pytest.raises(InputError, match="32 features"):
        backbone(tiny_backbones["bert"], dim=64).vectors(block(SENTENCES))


def test_subword_vectors_are_mean_pieces_centred_on_the_text(tiny_backbones):
    table = (
        transformers.AutoModel.from_pretrained(tiny_backbones["bert"]).get_input_embeddings().weight.detach()
    )
    lexicon = SubwordTable(model=str(tiny_backbones["bert"]), dim=32, compute=Compute(1))
    vectors = lexicon.vectors(block([["ab", "c"]] * 5000))
    # The pieces a, ##b and c.
    difference = ((table[4] + table[31]) / 2 - table[6]).numpy()
    np.testing.assert_allclose(vectors[:2], [difference, -difference] / difference.std(), atol=0.05)


def test_stand_ins_are_the_nearest_pieces_that_the_text_does_not_use(tiny_backbones):
    lexicon = SubwordTable(model=str(tiny_backbones["bert"]), dim=32, compute=Compute(1))
    rows, stand_ins = lexicon.stand_ins(block([["a", "b", "a", "a"]]))
    assert rows.tolist() == [0, -1, 0, 0]
    table = (
        transformers.AutoModel.from_pretrained(tiny_backbones["bert"]).get_input_embeddings().weight.detach()
    )
    table, (a, b) = table - table.mean(0), (4, 5)
    expected = [piece for piece in torch.cosine_similarity(table, table[a]).argsort() if piece not in (a, b)]
    found = torch.cosine_similarity(torch.tensor(stand_ins[0, :, None]), table, dim=2).argmax(1)
    assert len(set(found.tolist()) & set(map(int, expected[-18:]))) == 16
