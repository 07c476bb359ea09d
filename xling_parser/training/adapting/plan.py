"""How long and how hard to train, from the amount of data. The numbers were chosen on `unseen/tune/`."""

import math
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


# Of the small layers at the network's two ends, where new labels and habits show first.
OUTER_RATE_FACTOR = 2.5


class Lesson(NamedTuple):
    """One run of the optimiser."""

    steps: int
    batch_positions: int
    # Words alone say nothing of syntax, and teach only their n-grams.
    has_sentences: bool = True


LISTED_LESSON = Lesson(80, 100, has_sentences=False)


class Pace(NamedTuple):
    """How far a student may move from its base."""

    network_rate: float
    spelling_rate: float
    # The shares of the backbone's features and words that are hidden.
    vector_dropout: float
    word_dropout: float


# A few sentences at the pace of a strange language would spoil what the base knows of a familiar one.
_FAMILIAR, _STRANGE = Pace(1.1e-4, 3e-3, 0.5, 0.3), Pace(3.5e-4, 2.5e-2, 0.6, 0.45)


def pace(familiarity: float, annotated_words: int) -> Pace:
    """`familiarity` is as in `Context`. Much annotation allows the quicker pace in any language."""
    strangeness = min(max((0.92 - familiarity) / 0.25, 0), 1)
    plenty = min(math.log(max(annotated_words / _USUAL_WORDS, 1)) / 4.5, 1)
    share = max(strangeness, plenty)
    return Pace(*(low ** (1 - share) * high**share for low, high in zip(_FAMILIAR, _STRANGE, strict=True)))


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


def regularize(network: Network, pace: Pace = _FAMILIAR) -> None:
    """Much of the backbone is hidden, or the network would learn a few sentences by heart from it."""
    network.inputs.settings = structs.replace(
        network.inputs.settings,
        vector_dropout=pace.vector_dropout,
        word_dropout=pace.word_dropout,
        sentence_tag_dropout=0.8 if network.tagger else 0.0,
        partly_tagged=0.25,
        sentence_word_dropout=0.0,
        sentence_word_noise=0.0,
        sentence_cue_dropout=0.0,
    )
    for module in network.encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.1
