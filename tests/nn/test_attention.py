import math

import pytest
import torch
from torch.overrides import TorchFunctionMode

from xling_parser.nn.attention import POSITIONS, Distances, RelativeAttention, SelfAttentionEncoder
from xling_parser.nn.graph import BiaffineScorer


def encoder(positions, **options):
    torch.manual_seed(0)
    sizes = {"layers": 2, "heads": 2, "head_dim": 5, "feedforward_dim": 9, "clip": 3, "position_dim": 4}
    return SelfAttentionEncoder(6, positions=positions, **sizes | options).double().eval()


@pytest.mark.parametrize("signed", [False, True])
def test_attention_equals_a_loop_over_the_papers_equations(signed):
    torch.manual_seed(0)
    length, heads, size, clip = 9, 2, 4, 3
    distances = Distances(clip, signed=signed, root_first=False)
    attention = RelativeAttention(6, heads, size, distances.count, 0.0).double()
    x = torch.randn(length, 6, dtype=torch.double)
    q, k, v = attention.project(x).view(length, 3, heads, size).unbind(1)
    key_of, value_of = attention.distance_keys, attention.distance_values

    def r(i, j):
        return max(-clip, min(clip, j - i)) + clip if signed else min(abs(j - i), clip)

    z = torch.zeros(length, heads, size, dtype=torch.double)
    for h in range(heads):
        for i in range(length):
            e = torch.stack([q[i, h] @ (k[j, h] + key_of[r(i, j)]) / math.sqrt(size) for j in range(length)])
            z[i, h] = sum(a * (v[j, h] + value_of[r(i, j)]) for j, a in enumerate(e.softmax(0)))
    found = attention(x[None], torch.zeros(1, 1, 1, length), distances.of_pairs(x[None]))
    torch.testing.assert_close(found[0], attention.output(z.flatten(1)))


@pytest.mark.parametrize("positions", POSITIONS)
def test_only_direction_free_positions_mirror_a_reversed_sentence(positions):
    model = encoder(positions, root_first=True)
    scorer = BiaffineScorer(model.output_dim, 3, arc_dim=4, label_dim=4, dropout=0.0).double()
    words, mirror = torch.randn(1, 9, 6, dtype=torch.double), [0, *range(8, 0, -1)]
    forward, backward = model(words), model(words[:, mirror])
    is_mirrored = positions in ("undirected", "none")
    assert torch.allclose(forward[:, mirror], backward) == is_mirrored
    assert torch.allclose(scorer.arcs(forward)[:, mirror][:, :, mirror], scorer.arcs(backward)) == is_mirrored


@pytest.mark.parametrize("positions", POSITIONS)
def test_padding_and_batch_mates_change_nothing(positions):
    model, batch = encoder(positions), torch.randn(2, 8, 6, dtype=torch.double)
    mask = torch.arange(8) < torch.tensor([[3], [8]])
    torch.testing.assert_close(model(batch, mask)[0, :3], model(batch[:1, :3])[0])


def test_no_tensor_holds_a_vector_for_each_pair():
    sizes = []

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    model = encoder("undirected", heads=1)
    with Watch():
        model(torch.zeros(1, 100, 6, dtype=torch.double))
    assert max(sizes) == 100 * 100
