"""Random grammars to re-linearise trees under. The numbers come from general typology, not from treebanks."""

from typing import NamedTuple

import numpy as np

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

# How nouns show their role: by adpositions as in English or French, with an inflected genitive as in
# Russian or Arabic, wholly by inflection as in Finnish, or with a particle on each as in Japanese.
# The chance of each type in verb-final and in other grammars.
MARKING_TYPES = ((0.12, 0.05, 0.43, 0.4), (0.42, 0.36, 0.2, 0.02))
# For each habit, its chance in a grammar of each type, and the least share of occasions on which it acts.
MARKING_HABITS = {
    "drop_case": ((0, 0, 1, 0), 0.5),
    "drop_genitive": ((0, 1, 1, 0), 0.5),
    "add_subject_case": ((0, 0, 0, 1), 0.4),
    "add_object_case": ((0.1, 0.1, 0, 1), 0.4),
    "add_genitive": ((0.7, 0, 0, 1), 0.95),
    "compound_as_nmod": ((0.7, 0.95, 1, 0.4), 0.85),
}
# The same for habits that go by order, in verb-final and in other grammars.
ORDER_HABITS = {
    "drop_det": ((0.8, 0.5), 0.7),
    "drop_aux": ((0.35, 0.4), 0.5),
    "drop_cop": ((0.35, 0.25), 0.5),
    "drop_mark": ((0.4, 0.15), 0.5),
    "drop_infinitive_mark": ((0.7, 0.65), 0.7),
    "drop_subject": ((0.7, 0.6), 0.5),
    "drop_punct": ((0.05, 0.05), 1.0),
    "add_aux": ((0.3, 0.03), 0.4),
    # A converb's marker stands between a verb and the auxiliaries that were added to it.
    "add_converb": ((0.6, 0.0), 0.3),
    "add_det": ((0.05, 0.25), 0.3),
    "add_reflexive": ((0.02, 0.35), 0.0),
    "name_as_flat": ((0.5, 0.9), 0.7),
    "possessive_as_det": ((0.3, 0.6), 1.0),
    "det_as_pronoun": ((0.1, 0.1), 1.0),
    "pronoun_as_det": ((0.15, 0.35), 0.0),
    "particle_as_adposition": ((0.7, 0.7), 1.0),
    "participle_as_acl": ((0.8, 0.5), 0.7),
    # Where nouns inflect, a word may take the tag of the function word that it has swallowed.
    "fuse_tags": ((0.4, 0.0), 0.6),
    # A particle joins a noun's modifier to it.
    "add_linker": ((0.05, 0.0), 0.4),
    # Modifiers stray from their noun, which makes arcs cross.
    "displace": ((0.15, 0.3), 0.0),
}
MODIFIERS_FIRST_HABITS = {
    "add_linker": 0.6,
    "drop_genitive": 0.9,
    "add_genitive": 0,
    "drop_det": 0.9,
    "add_det": 0,
}
HABITS = (*MARKING_HABITS, *ORDER_HABITS)


class Grammars(NamedTuple):
    before: np.ndarray  # (grammar, slot) the share of dependents before their head
    habits: np.ndarray  # (grammar, habit) the share of occasions on which each acts
    scrambling: np.ndarray  # (grammar,) how loosely siblings keep their usual order


def sample_grammars(count: int, random: np.random.Generator) -> Grammars:
    # The column of the tables above that each grammar reads.
    kind = (random.random(count) >= VERB_FINAL_SHARE).astype(np.int64)
    is_free = random.random(count) < FREE_ORDER_SHARE
    sides = {slot: random.random(count) < np.take(chances, kind) for slot, chances in USUALLY_BEFORE.items()}
    for slot, (leader, chance) in FOLLOWS.items():
        sides[slot] = sides[leader] ^ (random.random(count) >= chance)
    is_settled = ~(sides["case"] & sides["amod"]) & (random.random(count) < UNIVERSALS_HOLD)
    for slot in ("nmod", "nmod/bare"):
        sides[slot] = np.where(is_settled, ~sides["case"], sides[slot])
    # Some verb-medial languages, as in East Asia, put every modifier first.
    modifiers_first = (kind == 1) & (random.random(count) < MODIFIERS_FIRST_SHARE)
    for slot in MODIFIERS:
        sides[slot] |= modifiers_first
    before = np.empty((count, len(SLOTS)))
    for column, slot in enumerate(SLOTS):
        if slot in RANGES:
            before[:, column] = random.uniform(*np.array(RANGES[slot])[kind * ~modifiers_first].T)
        else:
            is_loose = is_free & (slot in MOBILE)
            straying = np.where(is_loose, random.beta(1.2, 4, count), random.beta(0.5, 12, count))
            before[:, column] = np.where(sides[slot], 1 - straying, straying)
    marking = (random.random((count, 1)) >= np.cumsum(MARKING_TYPES, axis=1)[kind, :-1]).sum(axis=1)
    habits = [
        (random.random(count) < np.take(chances, types)) * random.uniform(least, 1, count)
        for table, types in ((MARKING_HABITS, marking * ~modifiers_first), (ORDER_HABITS, kind))
        for chances, least in table.values()
    ]
    for habit, share in MODIFIERS_FIRST_HABITS.items():
        habits[HABITS.index(habit)][modifiers_first] = share
    return Grammars(before, np.stack(habits, axis=1), np.where(is_free, 4.0, 1.4) * random.random(count))
