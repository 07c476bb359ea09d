"""Random annotation, and the official validator as the judge of it."""

import io

import numpy as np
import pytest

from xling_parser.treebank.tags import UPOS
from xling_parser.validity.rules import RELATIONS

DEPRELS = [name for name in RELATIONS if name not in ("_", "root", "subj", "other")]
FEATS = ["_"] * 6 + ["Polarity=Neg", "Poss=Yes", "ExtPos=ADV", "ExtPos=PROPN"]
MISC = ["_"] * 6 + ["SpaceAfter=No", "Subject=Outer"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def deprels():
    return DEPRELS


@pytest.fixture
def conllu_of():
    """CoNLL-U from sentences of (UPOS, HEAD, DEPREL), with FEATS and MISC after them if need be."""

    def write(sentences):
        text = ""
        for words in sentences:
            for number, word in enumerate(words, 1):
                upos, head, deprel, feats, misc = (*word, "_", "_")[:5]
                text += f"{number}\tw{number}\t_\t{upos}\t_\t{feats}\t{head}\t{deprel}\t_\t{misc}\n"
            text += "\n"
        return text

    return write


@pytest.fixture
def random_sentence(rng):
    """Labels come from a few for each sentence, so that they repeat and meet."""

    def make(longest=9):
        length = rng.integers(1, longest + 1)
        order = rng.permutation(length)
        heads = np.zeros(length, int)
        for index in range(1, length):
            heads[order[index]] = order[rng.integers(index)] + 1
        labels = [*rng.choice([*DEPRELS, "nsubj:outer", "obl:tmod"], 3), "punct"]
        return [
            (
                rng.choice([*UPOS[1:], "PUNCT", "PUNCT", "NOUN"]),
                head,
                rng.choice(labels) if head else "root",
                rng.choice(FEATS),
                rng.choice(MISC),
            )
            for head in heads
        ]

    return make


@pytest.fixture(scope="session")
def official_errors():
    """The names of the validator's level 3 errors of syntax in one sentence."""
    from udtools import Validator
    from udtools.incident import Error, TestClass

    validator = Validator(lang="ud", level=3, output=None)

    def validate(conllu):
        state = validator.validate_file_handle(io.StringIO(conllu))
        return {
            incident.testid
            for incident in state.error_tracker
            if isinstance(incident, Error)
            and (incident.testclass == TestClass.SYNTAX or incident.testid == "goeswith-upos")
        }

    return validate
