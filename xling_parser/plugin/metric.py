"""Attachment scores as an AllenNLP metric."""

from collections import defaultdict

import numpy as np
import torch
from allennlp.nn.util import dist_reduce_sum
from allennlp.training.metrics import Metric

from xling_parser.scoring.attachment import Tally
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError


@Metric.register("xling_attachment")
class AttachmentScores(Metric):
    """Workers count alone and add up their totals at the end, as their batches differ in number and shape."""

    def __init__(self) -> None:
        self.reset()

    def __call__(self, gold: Block, predicted: Block) -> None:
        self._by_file[gold.path].add(gold, predicted.heads, predicted.deprels)

    def get_metric(self, reset: bool, device: torch.device | None = None) -> dict[str, float]:
        pooled = Tally()
        pooled.totals += sum(tally.totals for tally in self._by_file.values())
        if reset:
            pooled.totals = np.asarray(dist_reduce_sum(torch.tensor(pooled.totals, device=device)).cpu())
            if not pooled.totals.any():
                raise InputError("the dev or evaluation data", None, "there are no sentences to score")
            # `allennlp evaluate` shows no final figures of its own.
            for path, tally in self._by_file.items():
                print(path, *(f"{name} {value:.2f}" for name, value in tally.scores().items()), sep="  ")
            self.reset()
        return pooled.scores()

    def reset(self) -> None:
        self._by_file: defaultdict[str, Tally] = defaultdict(Tally)
