"""The training loop of adapting and distilling."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
import torch

from xling_parser.training.examples import Excerpt, shuffled_batches
from xling_parser.training.learner import Learner

# Called with the name of a phase of the work, and the share of it that is done.
Status = Callable[[str, float], object]
_WARMUP_SHARE, _LARGEST_GRADIENT = 0.05, 5.0


def no_status(phase: str, share: float) -> None:
    """The `Status` of callers that show none."""


@contextmanager
def repeatable(seed: int) -> Iterator[np.random.Generator]:
    """
    Seed torch and give it one thread, and leave both as they were.

    Batches this small gain little from a second thread, and crawl if another program has its core.
    """
    threads_before = torch.get_num_threads()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield np.random.default_rng(seed)
        finally:
            torch.set_num_threads(threads_before)


def endless_batches(
    excerpts: Sequence[Excerpt], positions: int, random: np.random.Generator
) -> Iterator[list[Excerpt]]:
    lengths = np.array([len(excerpt) for excerpt in excerpts])
    while True:
        for batch in shuffled_batches(lengths, positions, random):
            yield [excerpts[index] for index in batch]


def fit(
    learner: Learner,
    optimizer: torch.optim.Optimizer,
    batches: Iterator[list[Excerpt]],
    steps: int,
    on_step: Callable[[float], object],
) -> None:
    """The rates warm up and then fall to zero. `on_step` hears the share of the steps that is done."""
    network, warmup = learner.network.train(), max(1, round(_WARMUP_SHARE * steps))
    rates = [group["lr"] for group in optimizer.param_groups]
    for step, batch in enumerate(islice(batches, steps)):
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / warmup, (steps - step) / max(steps - warmup, 1))
        learner.loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT)
        optimizer.step()
        network.zero_grad()
        on_step((step + 1) / steps)
    network.eval()
