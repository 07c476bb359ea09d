"""Random grammars to re-linearise trees under. The numbers come from general typology, not from treebanks."""

from typing import NamedTuple

import numpy as np

from xling_parser.word_order.habits import HABITS, ByMarking
from xling_parser.word_order.slots import SLOTS

VERB_FINAL_SHARE = 0.35
FREE_ORDER_SHARE = 0.55
MODIFIERS_FIRST_SHARE = 0.08

# The chance that a relation's usual side is before its head, in verb-final and in other grammars.
USUALLY_BEFORE = {
    "nsubj": (0.98, 0.85), "obj": (0.97, 0.03), "ccomp": (0.6, 0.02), "aux": (0.12, 0.95),
    "mark": (0.35, 0.97), "case": (0.15, 0.82), "nmod": (0.85, 0.1), "amod": (0.8, 0.55),
    "det": (0.85, 0.8), "nummod": (0.85, 0.88), "acl": (0.65, 0.1), "nmod/bare": (0.92, 0.4),
    "obj/PRON": (0.98, 0.4), "nmod/PRON": (0.92, 0.6), "nsubj/PRON": (0.98, 0.95),
}  # fmt: skip
# Relations that take the usual side of another, and the chance that they do.
FOLLOWS = {"obl": ("obj", 0.92), "xcomp": ("obj", 0.9), "cop": ("aux", 0.92)}
# The range of the share before the head, in verb-final and in other grammars.
RANGES = {"advcl": ((0.6, 1.0), (0.1, 0.5)), "advmod": ((0.85, 1.0), (0.4, 0.9))}
MODIFIERS = ("nsubj", "obl", "nmod", "amod", "det", "nummod", "acl", "nmod/bare", "nmod/PRON")
# How often two universals hold. With postpositions, a genitive precedes its noun (Greenberg 1963); with
# prepositions, it follows if adjectives do (Hawkins 1983).
UNIVERSALS_HOLD = 0.9
# Relations that free word order moves.
MOBILE = ("nsubj", "obj", "obl", "ccomp", "xcomp", "aux", "cop", "nmod", "amod", "nsubj/PRON", "obj/PRON")

# The chance of each way to mark nouns, in verb-final and in other grammars.
MARKING_CHANCES = (
    ByMarking(adpositions=0.12, genitive=0.05, inflection=0.43, particles=0.4),
    ByMarking(adpositions=0.42, genitive=0.36, inflection=0.2, particles=0.02),
)
# Places in `ByOrder`, as in the pairs above, and in `ByMarking`.
_VERB_FINAL, _OTHER_ORDER = range(2)
_ADPOSITIONS = ByMarking._fields.index("adpositions")


class Grammars(NamedTuple):
    before: np.ndarray  # (grammar, slot) the share of dependents before their head
    habits: np.ndarray  # (grammar, habit) the share of occasions on which each of `HABITS` is followed
    scrambling: np.ndarray  # (grammar,) how loosely siblings keep their usual order


def sample_grammars(count: int, random: np.random.Generator) -> Grammars:
    order = np.where(random.random(count) < VERB_FINAL_SHARE, _VERB_FINAL, _OTHER_ORDER)
    is_free = random.random(count) < FREE_ORDER_SHARE
    sides = _usual_sides(order, random)
    # Some verb-medial languages, as in East Asia, put every modifier first.
    modifiers_first = (order == _OTHER_ORDER) & (random.random(count) < MODIFIERS_FIRST_SHARE)
    for slot in MODIFIERS:
        sides[slot] |= modifiers_first
    before = np.empty((count, len(SLOTS)))
    for column, slot in enumerate(SLOTS):
        if slot in RANGES:
            lowest, highest = np.array(RANGES[slot])[np.where(modifiers_first, _VERB_FINAL, order)].T
            before[:, column] = random.uniform(lowest, highest)
        else:
            is_loose = is_free & (slot in MOBILE)
            straying = np.where(is_loose, random.beta(1.2, 4, count), random.beta(0.5, 12, count))
            before[:, column] = np.where(sides[slot], 1 - straying, straying)
    habits = _habit_rates(order, modifiers_first, random)
    return Grammars(before, habits, np.where(is_free, 4.0, 1.4) * random.random(count))


def _usual_sides(order: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
    """By slot, whether each grammar usually puts such a dependent before its head."""
    count = len(order)
    sides = {slot: random.random(count) < np.take(chances, order) for slot, chances in USUALLY_BEFORE.items()}
    for slot, (leader, chance) in FOLLOWS.items():
        sides[slot] = sides[leader] ^ (random.random(count) >= chance)
    is_settled = ~(sides["case"] & sides["amod"]) & (random.random(count) < UNIVERSALS_HOLD)
    for slot in ("nmod", "nmod/bare"):
        sides[slot] = np.where(is_settled, ~sides["case"], sides[slot])
    return sides


def _habit_rates(order: np.ndarray, modifiers_first: np.ndarray, random: np.random.Generator) -> np.ndarray:
    count = len(order)
    marking = (random.random((count, 1)) >= np.cumsum(MARKING_CHANCES, axis=1)[order, :-1]).sum(axis=1)
    marking[modifiers_first] = _ADPOSITIONS
    rates = np.empty((count, len(HABITS)))
    for column, habit in enumerate(HABITS):
        chances = np.take(habit.chance, marking if isinstance(habit.chance, ByMarking) else order)
        has_habit = random.random(count) < chances
        rates[:, column] = has_habit * random.uniform(habit.least_rate, 1, count)
        if habit.rate_if_modifiers_first is not None:
            rates[modifiers_first, column] = habit.rate_if_modifiers_first
    return rates
