import io

import numpy as np
import onnxruntime
import pytest
import torch

from xling_parser.nn.stack_pointer import StackPointer
from xling_parser.trees.beam import beam_search
from xling_parser.trees.transitions import oracle

LENGTHS = torch.tensor([3, 5, 1])
# The second tree is not projective.
HEADS = torch.tensor([[0, 2, 0, 2, 0, 0], [0, 3, 4, 0, 3, 1], [0, 0, 0, 0, 0, 0]])
DEPRELS = torch.tensor([[-1, 0, -1, 1, -1, -1], [-1, 2, 3, -1, 1, 0], [-1, -1, -1, -1, -1, -1]])
MASK = torch.arange(6) <= LENGTHS[:, None]


def build(start_state="attention", **rates):
    torch.manual_seed(0)
    rates = {"dropout": 0.0, "decoder_input_dropout": 0.0, "recurrent_dropout": 0.0, **rates}
    return StackPointer(
        10, 4, arc_dim=7, label_dim=5, decoder_input_dim=9, hidden_dim=12, start_state=start_state, **rates
    )


@pytest.fixture(params=["attention", "ends"])
def model(request):
    model = build(request.param).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return model


@pytest.fixture
def encoded():
    return torch.randn(3, 6, 10, generator=torch.Generator().manual_seed(1))


def torch_runner(model):
    @torch.no_grad()
    def run(stage, *arrays):
        return [output.numpy() for output in getattr(model, stage)(*map(torch.from_numpy, arrays))]

    return run


def parse(run, encoded, mask, beam_size=3):
    prepared = run("prepare", encoded.numpy(), mask.numpy())
    return np.stack(beam_search(run, prepared, mask.sum(1).numpy() - 1, beam_size))


@torch.no_grad()
def test_the_loss_equals_that_of_single_steps_on_unpadded_sentences(model, encoded):
    attachments, pops, labels = [], [], []
    best_deprels = torch.full_like(DEPRELS, -1)
    for sentence, length in enumerate(LENGTHS.tolist()):
        alone = slice(sentence, sentence + 1), slice(length + 1)
        inputs, keys, biases, dependents, hidden, cell = model.prepare(encoded[alone], MASK[alone])
        for top, top_head, pointer in np.concatenate(oracle(HEADS[alone].numpy(), [length])).T:
            scores, hidden, cell = model.step(inputs[:, top], inputs[:, top_head], keys, biases, hidden, cell)
            (pops if pointer == top else attachments).append(scores[0, 0, pointer])
            if top not in (0, pointer):
                (best_deprels[sentence, pointer],), (score,) = model.label(dependents[:, pointer], hidden)
                labels.append(score)
    expected = -sum(torch.stack(scores).mean() for scores in (attachments, pops, labels))
    torch.testing.assert_close(model.loss(encoded, MASK, HEADS, best_deprels), expected)


def test_padding_and_batch_mates_do_not_change_a_parse(model, encoded):
    run = torch_runner(model)
    together = parse(run, encoded.masked_fill(~MASK[:, :, None], 1e3), MASK)
    for sentence, length in enumerate(LENGTHS.tolist()):
        alone = slice(sentence, sentence + 1), slice(length + 1)
        np.testing.assert_array_equal(
            together[:, alone[0], alone[1]], parse(run, encoded[alone], MASK[alone])
        )


def test_the_ends_are_the_last_words_forward_half_and_the_roots_backward_half(encoded):
    model = build("ends")
    ends = torch.cat([encoded[torch.arange(3), LENGTHS, :5], encoded[:, 0, 5:]], dim=1)
    *_, hidden, cell = model.prepare(encoded, MASK)
    torch.testing.assert_close(cell, model.start_cell(ends))
    torch.testing.assert_close(hidden, cell.tanh())


def test_it_learns_to_reproduce_a_batch(encoded):
    model = build()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
    for _ in range(60):
        optimizer.zero_grad()
        model.loss(encoded, MASK, HEADS, DEPRELS).backward()
        optimizer.step()
    assert all(parameter.grad is not None for parameter in model.parameters())
    np.testing.assert_array_equal(parse(torch_runner(model.eval()), encoded, MASK), [HEADS, DEPRELS])


@pytest.mark.parametrize("kind", ["dropout", "decoder_input_dropout", "recurrent_dropout"])
def test_dropout_acts_in_training_only(kind, encoded):
    batch = encoded, MASK, HEADS, DEPRELS
    plain = build().loss(*batch)
    assert build(**{kind: 0.5}).loss(*batch) != plain
    torch.testing.assert_close(build(**{kind: 0.5}).eval().loss(*batch), plain)
    torch.testing.assert_close(build(**{kind: 1e-9}).loss(*batch), plain)


def test_one_word_sentences_have_a_finite_loss(model, encoded):
    loss = model.loss(encoded[2:], MASK[2:], HEADS[2:], DEPRELS[2:])
    loss.backward()
    assert loss.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_an_unknown_start_state_is_refused():
    with pytest.raises(ValueError, match="start_state"):
        build("zeros")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_exported_stages_parse_other_shapes_as_torch_does(model, encoded):
    run_torch, sessions = torch_runner(model), {}

    def export_and_run(stage, *arrays):
        if stage not in sessions:
            model.forward, file = getattr(model, stage), io.BytesIO()
            axes = {f"in{i}": {j: f"in{i}_{j}" for j in range(array.ndim)} for i, array in enumerate(arrays)}
            tensors = tuple(map(torch.from_numpy, arrays))
            torch.onnx.export(model, tensors, file, dynamo=False, input_names=list(axes), dynamic_axes=axes)
            sessions[stage] = onnxruntime.InferenceSession(file.getvalue())
        return sessions[stage].run(None, {f"in{i}": array for i, array in enumerate(arrays)})

    parse(export_and_run, encoded[:1, :4], MASK[:1, :4], beam_size=1)
    np.testing.assert_array_equal(parse(export_and_run, encoded, MASK), parse(run_torch, encoded, MASK))


def test_the_settings_of_the_search_leave_training_alone_and_flatten_the_pointer(encoded):
    plain, tempered = build().eval(), build(temperature=2.0, skip_penalty=5.0).eval()
    assert plain.loss(encoded, MASK, HEADS, DEPRELS) == tempered.loss(encoded, MASK, HEADS, DEPRELS)
    inputs, keys, biases, _, hidden, cell, penalties = tempered.prepare(encoded, MASK)
    assert penalties.tolist() == [5, 5, 5]
    sharp, flat = (
        model.step(inputs[:, 0], inputs[:, 0], keys, biases, hidden, cell)[0].exp()
        for model in (plain, tempered)
    )
    torch.testing.assert_close(flat, sharp.sqrt() / sharp.sqrt().sum(-1, keepdim=True))
