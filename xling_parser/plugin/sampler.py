"""Training batches of about the same number of words."""

from collections.abc import Iterator, Sequence

import numpy as np
from allennlp.data import Instance
from allennlp.data.samplers import BatchSampler

from xling_parser.training.examples import shuffled_batches
from xling_parser.treebank.batches import batches


@BatchSampler.register("xling_words")
class WordCountSampler(BatchSampler):
    """Batches of at most `words` padded positions, drawn afresh each epoch. A longer sentence goes alone."""

    def __init__(self, words: int) -> None:
        self._words = words

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        return (batch.tolist() for batch in shuffled_batches(_lengths(instances), self._words, np.random))

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return sum(1 for _ in batches(_lengths(instances) + 1, self._words))


def _lengths(instances: Sequence[Instance]) -> np.ndarray:
    return np.array([len(instance["sentences"]) for instance in instances], np.int64)
