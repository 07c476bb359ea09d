"""Muon (Jordan et al. 2024), which gets further than Adam in the few epochs that a CPU allows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch

from xling_parser.training.precision import has_bfloat16

# A quintic that drives every singular value to about 1 in few steps.
_QUINTIC, _STEPS = (3.4445, -4.775, 2.0315), 5
# The root mean square of a typical Adam update, so that one rate suits both.
_UPDATE_SIZE = 0.2


def orthogonalize(matrices: torch.Tensor) -> torch.Tensor:
    """Roughly `U V'` of each singular value decomposition, by Newton-Schulz. Shape: (matrix, row, column)"""
    if matrices.size(1) > matrices.size(2):
        return orthogonalize(matrices.mT).mT
    a, b, c = _QUINTIC
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_STEPS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


class Muon(torch.optim.AdamW):
    """
    AdamW, but the matrices of a parameter group with `orthogonal` follow their orthogonalised momentum.

    `torch.optim.Muon` takes matrices alone, and always works in bfloat16, which many CPUs lack.
    """

    def __init__(
        self,
        groups: Iterable[Any],
        lr: float,
        betas: tuple[float, float] = (0.9, 0.98),
        weight_decay: float = 0.01,
        momentum: float = 0.9,
    ) -> None:
        super().__init__(groups, lr=lr, betas=betas, weight_decay=weight_decay, fused=True)
        self._momentum = momentum
        # Fused AdamW would take gradients that have overflowed in mixed precision, and skip only its part.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            if group.get("orthogonal"):
                by_shape = defaultdict(list)
                for weight in group["params"]:
                    if weight.ndim == 2 and weight.grad is not None:
                        by_shape[weight.shape].append(weight)
                for weights in by_shape.values():
                    self._step_matrices(weights, group["lr"], group["weight_decay"])
        return super().step(closure)

    def _step_matrices(self, weights: list[Any], rate: float, decay: float) -> None:
        """Update weights of one shape, and clear their gradients so that AdamW passes them by."""
        directions = []
        for weight in weights:
            state = self.state[weight]
            if not state:
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            state["momentum"].lerp_(weight.grad, 1 - self._momentum)
            directions.append(weight.grad.lerp(state["momentum"], self._momentum))
            weight.grad = None
        is_quicker = not weights[0].is_cuda and has_bfloat16()
        updates = orthogonalize(torch.stack(directions).to(torch.bfloat16 if is_quicker else torch.float32))
        scale = _UPDATE_SIZE * max(weights[0].shape) ** 0.5
        for weight, update in zip(weights, updates, strict=True):
            weight.mul_(1 - rate * decay).sub_(update, alpha=rate * scale)
