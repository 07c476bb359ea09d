"""What a parser knows of the text around a sentence."""

from dataclasses import dataclass

import msgspec
import numpy as np

from xling_parser.lexicon.cues import WordStatistics
from xling_parser.word_order.function_words import USUAL_RATES
from xling_parser.word_order.profile import PROFILE_SIZE, Profile
from xling_parser.word_order.slots import SLOTS


@dataclass(frozen=True, eq=False)
class Context:
    """
    All that a sentence's tree depends on, besides its words and the model. `Parser.context` estimates it.

    `order` is the word order, or None where nothing is assumed. `trust`, from 0 to 1, is the weight of the
    words against the tags alone. `familiarity`, from 0 to 1, is how sure the model was of the tags that it
    had to predict. `statistics` say how each word behaves in the text.
    """

    order: Profile | None = None
    trust: float = 1.0
    familiarity: float = 1.0
    statistics: WordStatistics | None = None

    def __repr__(self) -> str:
        order = "None" if self.order is None else "Profile(...)"
        return f"Context(order={order}, trust={self.trust:.2f}, familiarity={self.familiarity:.2f})"

    @property
    def profile_vector(self) -> np.ndarray:
        return np.zeros(PROFILE_SIZE, np.float32) if self.order is None else self.order.vector

    def to_bytes(self) -> bytes:
        order = None if self.order is None else self.order.vector.tolist()
        return msgspec.json.encode(_StoredContext(order, self.trust, self.familiarity, self.statistics))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Context":
        stored = msgspec.json.decode(data, type=_StoredContext)
        order = None if stored.order is None else profile_of_vector(np.array(stored.order))
        return cls(order, stored.trust, stored.familiarity, stored.statistics)


class _StoredContext(msgspec.Struct):
    order: list[float] | None
    trust: float
    familiarity: float
    statistics: WordStatistics | None


def profile_of_vector(vector: np.ndarray) -> Profile:
    """The profile whose `vector` this is."""
    sides, rates = np.split(vector.astype(np.float64), [len(SLOTS)])
    usual = np.array(list(USUAL_RATES.values()))
    return Profile((sides + 1) / 2, np.zeros(len(SLOTS), np.int64), usual * (1 + rates) / (1 - rates))
