"""
The habits that a sampled grammar may have: function words that it lacks or adds, and how it labels them.

`rewrite` carries them out, but for `displace`, which `linearize` does. The examples are in English words,
before any reordering. The numbers come from general typology, not from treebanks.
"""

from typing import NamedTuple

import numpy as np


class ByOrder(NamedTuple):
    """A number for grammars whose verb comes last, and one for the others."""

    verb_final: float
    other: float


class ByMarking(NamedTuple):
    """A number for each way in which nouns show their role."""

    adpositions: float  # as in English or French
    genitive: float  # adpositions, and an inflected genitive, as in Russian or Arabic
    inflection: float  # as in Finnish
    particles: float  # one on each noun, as in Japanese


class Habit(NamedTuple):
    name: str
    rule: str
    example: str
    chance: ByOrder | ByMarking  # that a grammar has the habit
    least_rate: float  # such a grammar follows it on between this share of occasions and all
    # The rate in verb-medial grammars that put every modifier first, as in East Asia, where it is fixed.
    rate_if_modifiers_first: float | None = None


# They are sampled in this order, so moving one changes what a seed gives.
HABITS = (
    Habit(
        "drop_case",
        "A `case` word goes, unless it marks an `nmod`.",
        "sleeps in town → sleeps town",
        ByMarking(adpositions=0, genitive=0, inflection=1, particles=0),
        least_rate=0.5,
    ),
    Habit(
        "drop_genitive",
        "The `case` word of an `nmod` goes.",
        "walls of Rome → walls Rome",
        ByMarking(adpositions=0, genitive=1, inflection=1, particles=0),
        least_rate=0.5,
        rate_if_modifiers_first=0.9,
    ),
    Habit(
        "add_subject_case",
        "A subject that is a noun, name or pronoun gains an adposition.",
        "dogs bark → ADP dogs bark",
        ByMarking(adpositions=0, genitive=0, inflection=0, particles=1),
        least_rate=0.4,
    ),
    Habit(
        "add_object_case",
        "An object that is a noun, name or pronoun gains an adposition.",
        "eat rice → eat ADP rice",
        ByMarking(adpositions=0.1, genitive=0.1, inflection=0, particles=1),
        least_rate=0.4,
    ),
    Habit(
        "add_genitive",
        "A compound that has become an `nmod` gains an adposition.",
        "city vote → ADP city vote",
        ByMarking(adpositions=0.7, genitive=0, inflection=0, particles=1),
        least_rate=0.95,
        rate_if_modifiers_first=0,
    ),
    Habit(
        "compound_as_nmod",
        "A noun or name in a compound becomes an `nmod`; several form a chain.",
        "city/compound vote → city/nmod vote",
        ByMarking(adpositions=0.7, genitive=0.95, inflection=1, particles=0.4),
        least_rate=0.85,
    ),
    Habit(
        "drop_det",
        "A determiner goes.",
        "the dog → dog",
        ByOrder(verb_final=0.8, other=0.5),
        least_rate=0.7,
        rate_if_modifiers_first=0.9,
    ),
    Habit(
        "drop_aux",
        "An auxiliary goes.",
        "has slept → slept",
        ByOrder(verb_final=0.35, other=0.4),
        least_rate=0.5,
    ),
    Habit(
        "drop_cop",
        "A copula goes.",
        "is tall → tall",
        ByOrder(verb_final=0.35, other=0.25),
        least_rate=0.5,
    ),
    Habit(
        "drop_mark",
        "A `mark` that is not a particle goes.",
        "said that rain fell → said rain fell",
        ByOrder(verb_final=0.4, other=0.15),
        least_rate=0.5,
    ),
    Habit(
        "drop_infinitive_mark",
        "A `mark` that is a particle goes.",
        "wants to sleep → wants sleep",
        ByOrder(verb_final=0.7, other=0.65),
        least_rate=0.7,
    ),
    Habit(
        "drop_subject",
        "An expletive, or a pronoun that is a subject, goes.",
        "she sleeps → sleeps",
        ByOrder(verb_final=0.7, other=0.6),
        least_rate=0.5,
    ),
    Habit(
        "drop_punct",
        "Punctuation goes.",
        "Stop ! → Stop",
        ByOrder(verb_final=0.05, other=0.05),
        least_rate=1.0,
    ),
    Habit(
        "add_aux",
        "A verb gains one auxiliary or two.",
        "sleeps → AUX sleeps",
        ByOrder(verb_final=0.3, other=0.03),
        least_rate=0.4,
    ),
    Habit(
        "add_converb",
        "Up to half the verbs that gain auxiliaries gain a marker between them and the verb.",
        "AUX sleeps → AUX SCONJ sleeps",
        ByOrder(verb_final=0.6, other=0.0),
        least_rate=0.3,
    ),
    Habit(
        "add_det",
        "A noun with no determiner or pronoun, and outside a compound, gains a determiner.",
        "dogs → DET dogs",
        ByOrder(verb_final=0.05, other=0.25),
        least_rate=0.3,
        rate_if_modifiers_first=0,
    ),
    Habit(
        "add_reflexive",
        "Up to half the verbs with no object gain an expletive pronoun.",
        "opens → PRON opens",
        ByOrder(verb_final=0.02, other=0.35),
        least_rate=0.0,
    ),
    Habit(
        "name_as_flat",
        "A name that is a `compound` of a name becomes `flat`, and follows its head.",
        "New/compound York → York New/flat",
        ByOrder(verb_final=0.5, other=0.9),
        least_rate=0.7,
    ),
    Habit(
        "possessive_as_det",
        "A pronoun that is an `nmod` becomes a determiner.",
        "my/PRON/nmod dog → my/DET/det dog",
        ByOrder(verb_final=0.3, other=0.6),
        least_rate=1.0,
    ),
    Habit(
        "det_as_pronoun",
        "A determiner is tagged as a pronoun.",
        "this/DET dog → this/PRON dog",
        ByOrder(verb_final=0.1, other=0.1),
        least_rate=1.0,
    ),
    Habit(
        "pronoun_as_det",
        "Up to half the pronouns that are subjects, objects or obliques are tagged DET.",
        "this/PRON works → this/DET works",
        ByOrder(verb_final=0.15, other=0.35),
        least_rate=0.0,
    ),
    Habit(
        "particle_as_adposition",
        "A particle that is a `case` or `mark` is tagged as an adposition.",
        "to/PART sleep → to/ADP sleep",
        ByOrder(verb_final=0.7, other=0.7),
        least_rate=1.0,
    ),
    Habit(
        "participle_as_acl",
        "A verb that is an `amod` becomes an `acl`.",
        "broken/amod glass → broken/acl glass",
        ByOrder(verb_final=0.8, other=0.5),
        least_rate=0.7,
    ),
    Habit(
        "fuse_tags",
        "Where nouns inflect, a word takes the tag of a function word that it has swallowed.",
        "cats and dogs → cats/CCONJ dogs",
        ByOrder(verb_final=0.4, other=0.0),
        least_rate=0.6,
    ),
    Habit(
        "add_linker",
        "A particle joins an `nmod`, `amod` or `acl` to its noun.",
        "red house → red PART house",
        ByOrder(verb_final=0.05, other=0.0),
        least_rate=0.4,
        rate_if_modifiers_first=0.6,
    ),
    Habit(
        "displace",
        "Up to a quarter of a noun's modifiers stray from it, which makes arcs cross.",
        "read old books → old read books",
        ByOrder(verb_final=0.15, other=0.3),
        least_rate=0.0,
    ),
)
# A grammar's rate for each habit, as a record that compiled code reads by name: `rates.drop_det`.
HABIT_RATES = np.dtype([(habit.name, np.float64) for habit in HABITS])
