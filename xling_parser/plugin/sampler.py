"""Training batches of about the same number of words."""

from collections.abc import Iterator, Sequence

import numpy as np
from allennlp.data import Instance
from allennlp.data.samplers import BatchSampler

from xling_parser.treebank.batches import batches


@BatchSampler.register("xling_words")
class WordCountSampler(BatchSampler):
    """Batches of at most `words` padded positions, drawn afresh each epoch. A longer sentence goes alone."""

    def __init__(self, words: int) -> None:
        self._words = words

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        shuffled = np.random.permutation(len(instances))
        drawn = list(batches(_positions(instances)[shuffled], self._words))
        for index in np.random.permutation(len(drawn)):
            yield shuffled[drawn[index]].tolist()

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return sum(1 for _ in batches(_positions(instances), self._words))


def _positions(instances: Sequence[Instance]) -> np.ndarray:
    return np.array([len(instance["sentences"]) + 1 for instance in instances], np.int64)
