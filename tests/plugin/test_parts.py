import pytest
import torch
from allennlp.modules.seq2seq_encoders import LstmSeq2SeqEncoder

from xling_parser.plugin.encoders import Bilstm
from xling_parser.plugin.optimizer import Muon
from xling_parser.training.muon import orthogonalize


def test_the_bilstm_gives_the_outputs_and_gradients_of_allennlps():
    torch.manual_seed(0)
    ours, theirs = Bilstm(5, 4, 2), LstmSeq2SeqEncoder(5, 4, 2, bidirectional=True)
    theirs.load_state_dict(ours.state_dict())
    inputs, mask = torch.randn(4, 6, 5), torch.arange(6) < torch.tensor([[3], [6], [1], [5]])
    outputs = [encoder(inputs, mask) for encoder in (ours, theirs)]
    torch.testing.assert_close(*outputs)
    (torch.stack(outputs) * torch.randn(4, 6, 8)).sum().backward()
    torch.testing.assert_close(*([weight.grad for weight in e.parameters()] for e in (ours, theirs)))


@pytest.mark.parametrize("shape", [(2, 6, 20), (2, 20, 6)])
def test_orthogonalizing_keeps_the_singular_vectors_and_evens_out_the_values(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 100
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalize(matrices) @ right.mT
    values = core.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(core, values.diag_embed(), atol=1e-4, rtol=0)
    assert values.min() > 0.6 and values.max() < 1.25


def test_muon_follows_torchs_for_chosen_matrices_and_adamw_for_the_rest():
    torch.manual_seed(0)
    start = {"hidden.weight": torch.randn(8, 12), "hidden.bias": torch.randn(8), "tags": torch.randn(3, 8)}
    ours, theirs = ({name: torch.nn.Parameter(w.clone()) for name, w in start.items()} for _ in range(2))
    matrix, *rest = theirs.values()
    optimizers = [
        Muon(list(ours.items()), 0.1, [(["hidden"], {"orthogonal": True})], weight_decay=0.1),
        torch.optim.Muon([matrix], 0.1, 0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, 0.1, (0.9, 0.98), weight_decay=0.1),
    ]
    for _ in range(3):
        for name, weight in ours.items():
            weight.grad = torch.randn_like(weight)
            theirs[name].grad = weight.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    # Torch's rounds to bfloat16.
    torch.testing.assert_close(ours, theirs, atol=4e-3, rtol=0)


def test_muon_skips_a_step_whose_gradients_overflowed_in_mixed_precision():
    weight, scaler = torch.nn.Parameter(torch.eye(3)), torch.amp.GradScaler("cpu")
    optimizer = Muon([("hidden", weight)], 0.1, [(["hidden"], {"orthogonal": True})])
    scaler.scale(weight.sum() * 1e38).backward()
    scaler.step(optimizer)
    assert torch.equal(weight, torch.eye(3))
