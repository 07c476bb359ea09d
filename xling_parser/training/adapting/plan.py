"""How long and how hard to train, from the amount of data. The numbers were chosen on `unseen/tune/`."""

from typing import NamedTuple

from msgspec import structs
from torch import nn

from xling_parser.nn.network import Network
from xling_parser.training.examples import ExampleSettings

# The annotated words of about 50 sentences, which the other figures are scaled from.
_USUAL_WORDS = 650
# The words of raw text that the model labels for itself, to learn from.
SELF_TAUGHT_WORDS = 10_000
_ROUNDS, _SELF_TAUGHT_BATCH = 3, 320
EXAMPLES = ExampleSettings(profile_noise=0.05, profile_dropout=0.05, word_exchanges=0.4)


class Lesson(NamedTuple):
    """One run of the optimiser."""

    steps: int
    batch_positions: int
    network_rate: float = 4e-4
    # For the small layers at the network's two ends, where new labels and habits show first.
    outer_rate: float = 1e-3
    # The n-grams start from nothing.
    spelling_rate: float = 3e-2


# Words alone say nothing of syntax, so only their n-grams learn.
LISTED_LESSON = Lesson(80, 100, network_rate=0.0, outer_rate=0.0, spelling_rate=1e-2)


def annotated_lesson(annotated_words: int) -> Lesson:
    """More data gets fewer passes, so time grows more slowly than it does."""
    scale = max(annotated_words, 100) / _USUAL_WORDS
    batch_positions = round(160 * scale**0.35)
    return Lesson(round(26_000 * scale**0.75 / batch_positions), batch_positions)


def trial_lesson(annotated_words: int) -> Lesson:
    lesson = annotated_lesson(annotated_words)
    return lesson._replace(steps=lesson.steps // 2)


def self_taught_lessons(annotated_words: int, text_words: int) -> list[Lesson]:
    """The text is parsed afresh before each."""
    words = min(6 * text_words, 50_000) + 15_000 * (annotated_words / _USUAL_WORDS) ** 0.75
    return [Lesson(max(5, round(words / _ROUNDS / _SELF_TAUGHT_BATCH)), _SELF_TAUGHT_BATCH)] * _ROUNDS


def repeats_of_annotated(annotated_words: int, text_words: int) -> int:
    """How often the annotated sentences come round for each pass over the self-labelled ones."""
    return max(1, round(0.4 * text_words / max(annotated_words, 300)))


def regularize(network: Network) -> None:
    """Much of the backbone is hidden, or the network would learn a few sentences by heart from it."""
    network.inputs.settings = structs.replace(
        network.inputs.settings,
        vector_dropout=0.6,
        word_dropout=0.45,
        sentence_tag_dropout=0.8 if network.tagger else 0.0,
        partly_tagged=0.25,
        sentence_word_dropout=0.0,
        sentence_word_noise=0.0,
        sentence_cue_dropout=0.0,
    )
    for module in network.encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.1
