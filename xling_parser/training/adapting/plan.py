"""How long and how hard to train, from the amount of data. The numbers were chosen on `unseen/tune/`."""

from typing import NamedTuple

from msgspec import structs

from xling_parser.nn.settings import InputSettings

# The annotated words of about 50 sentences, which the other figures are scaled from.
_USUAL_WORDS = 650
# The words of raw text that the model labels for itself, to learn from.
SELF_TAUGHT_WORDS = 10_000
H: dict = {}


class Lesson(NamedTuple):
    """One run of the optimiser."""

    steps: int
    batch_positions: int
    network_rate: float = 4e-4
    # For the small layers at the network's two ends, where new labels and habits show first.
    outer_rate: float = 1e-3
    # The n-grams start from nothing.
    spelling_rate: float = 3e-2
    dropout: float = 0.15


def annotated_lesson(annotated_words: int, share: float = 1.0) -> Lesson:
    """More data gets fewer passes, so time grows more slowly than it does. `share` shortens the lesson."""
    scale = max(annotated_words, 100) / _USUAL_WORDS
    batch_positions = round(160 * scale**0.35)
    return Lesson(
        max(10, round(H.get("s1", 1) * share * 32_000 * scale**0.7 / batch_positions)), batch_positions
    )


def self_taught_lesson(annotated_words: int, text_words: int) -> Lesson:
    """Over annotated sentences and self-labelled ones together."""
    words = H.get("s2", 1) * min(8 * text_words, 60_000) + 20_000 * (annotated_words / _USUAL_WORDS) ** 0.7
    return Lesson(max(10, round(words / 320)), 320, **H.get("l2", {}))


def input_settings(base: InputSettings, *, tags_words: bool, agreement: float) -> InputSettings:
    """The less the backbone knows the language (`agreement`, from 0 to 1), the more of it is hidden."""
    strangeness = H.get("strange", min(max((0.9 - agreement) / 0.25, 0), 1))
    return structs.replace(
        base,
        **dict(
            vector_dropout=0.3 + 0.3 * strangeness,
            word_dropout=0.15 + 0.35 * strangeness,
            sentence_tag_dropout=0.8 if tags_words else 0.0,
            partly_tagged=0.25,
            sentence_word_dropout=0.0,
            sentence_word_noise=0.0,
            sentence_cue_dropout=0.0,
        )
        | H.get("inputs", {}),
    )
