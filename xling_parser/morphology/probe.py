"""A linear model from the backbone's vectors to the parts of a word's value."""

from functools import cached_property

import msgspec
import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.choices import Layout, Scores, loss_gradient, sum_of_parts

_EPOCHS = 6
_BATCH_WORDS = 128
_LEARNING_RATE = 0.03
_BIAS_LEARNING_RATE = 0.3
_LARGEST_STEP = 15
_WORDS_AT_ONCE = 2048


class Probe(msgspec.Struct, frozen=True, dict=True):
    parts: np.ndarray  # (output,) the parts that the vectors are read for
    steps: np.ndarray  # (width, output) int8
    input_scales: np.ndarray  # (width,)
    biases: np.ndarray  # (part,)

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.steps * self.input_scales[:, None]

    def add_scores(self, layout: Layout, vectors: np.ndarray, words: np.ndarray, scores: Scores) -> None:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            some = words[start : start + _WORDS_AT_ONCE]
            part_scores = np.tile(self.biases, (len(some), 1))
            part_scores[:, self.parts] += vectors[some].astype(np.float32) @ self.matrix
            _add_scores(layout, part_scores, some, scores)

    def renumbered(self, new_parts: np.ndarray, part_count: int) -> "Probe":
        """The probe for an inventory in which part `i` is numbered `new_parts[i]`."""
        biases = np.zeros(part_count, np.float32)
        biases[new_parts] = self.biases
        return Probe(new_parts[self.parts], self.steps, self.input_scales, biases)


def fit_probe(
    layout: Layout,
    parts: np.ndarray,
    vectors: np.ndarray,
    groups: np.ndarray,
    gold: np.ndarray,
    start: Probe | None,
    random: np.random.Generator,
) -> Probe:
    """Logistic regression by AdaGrad on standardised vectors. `gold` has each word's candidate."""
    inputs = vectors.astype(np.float32)
    mean = inputs.mean(0)
    inputs -= mean
    spread = np.sqrt(np.einsum("wd,wd->d", inputs, inputs) / len(inputs)) + np.float32(1e-3)
    inputs /= spread
    if start:
        parts = np.union1d(parts, start.parts)
    matrix = np.zeros((inputs.shape[1], len(parts)), np.float32)
    biases = np.zeros(layout.part_count, np.float32)
    if start:
        matrix[:, np.searchsorted(parts, start.parts)] = start.matrix * spread[:, None]
        biases += start.biases
        biases[start.parts] += mean @ start.matrix
    squares, bias_squares = np.ones(len(parts), np.float32), np.ones_like(biases)
    for _ in range(_EPOCHS):
        order = random.permutation(len(gold))
        for first in range(0, len(order), _BATCH_WORDS):
            words = order[first : first + _BATCH_WORDS]
            batch = inputs[words]
            part_scores = np.tile(biases, (len(words), 1))
            part_scores[:, parts] += batch @ matrix
            gradients = _gradients(layout, part_scores, groups[words], gold[words])
            bias_squares += np.square(gradients).sum(0)
            squares += np.square(gradients[:, parts]).sum(0)
            matrix -= batch.T @ (gradients[:, parts] * (_LEARNING_RATE / np.sqrt(squares)))
            biases -= _BIAS_LEARNING_RATE * gradients.sum(0) / np.sqrt(bias_squares)
    step = np.abs(matrix).max(initial=1e-6) / _LARGEST_STEP
    steps = np.rint(matrix / step).astype(np.int8)
    input_scales = (step / spread).astype(np.float32)
    biases[parts] -= (mean * input_scales) @ steps
    return Probe(parts, steps, input_scales, biases)


@compiled(nogil=True)
def _gradients(layout: Layout, part_scores: np.ndarray, groups: np.ndarray, gold: np.ndarray) -> np.ndarray:
    gradients = np.empty_like(part_scores)
    scratch = np.empty(len(layout.values), np.float32)
    for word in range(len(gold)):
        loss_gradient(layout, groups[word], gold[word], part_scores[word], scratch, gradients[word])
    return gradients


@compiled(nogil=True)
def _add_scores(layout: Layout, part_scores: np.ndarray, words: np.ndarray, scores: Scores) -> None:
    for index, word in enumerate(words):
        first, start = layout.group_starts[scores.groups[word]], scores.starts[word]
        of_word = part_scores[index]
        for place in range(scores.starts[word + 1] - start):
            scores.scores[start + place] += sum_of_parts(layout, first + place, of_word)
