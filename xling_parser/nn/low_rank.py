"""Low-rank updates to a network whose own weights stay as they are (LoRA, Hu et al. 2022)."""

import torch
from torch import nn


class UpdatedLinear(nn.Module):
    """`linear` as if `up.weight @ down.weight` were added to its weight. The update starts at zero."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Linear(linear.in_features, rank, bias=False)
        self.up = nn.Linear(rank, linear.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.linear(inputs) + self.up(self.down(inputs))
        return outputs


def add_updates(network: nn.Module, rank: int) -> dict[str, UpdatedLinear]:
    """Give each linear layer an update, by name. Nothing else then learns, or is saved with `network`."""
    updated = {}
    for path, module in list(network.named_modules()):
        for name, weight in list(module.named_parameters(recurse=False)):
            delattr(module, name)
            module.register_buffer(name, weight.detach(), persistent=False)
        if isinstance(module, nn.Linear):
            updated[path] = UpdatedLinear(module, rank)
            network.set_submodule(path, updated[path])
    return updated
