"""Muon as an AllenNLP optimizer."""

import torch
from allennlp.training.optimizers import Optimizer, ParameterGroupsType, make_parameter_groups

from xling_parser.training import muon


@Optimizer.register("xling_muon")
class Muon(Optimizer, muon.Muon):
    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        lr: float,
        parameter_groups: ParameterGroupsType | None = None,
        betas: tuple[float, float] = (0.9, 0.98),
        weight_decay: float = 0.01,
        momentum: float = 0.9,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr, betas, weight_decay, momentum)
