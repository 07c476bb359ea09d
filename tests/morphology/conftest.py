"""An invented language whose right cells are known by construction."""

import io
import random

import numpy as np
import pytest

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.tags import Field


def _rows(draw):
    """
    `The GENITIVE's SUBJECT VERB OBJECT .` Subject and object look alike, and only the tree tells their case.

    Stems are drawn afresh, so that nouns and verbs are almost never seen twice.
    """

    def stem():
        return "".join(draw.choice("bdfgkmprtv") + draw.choice("aeiou") for _ in range(3))

    def noun(case, head, deprel):
        lemma, number = stem(), draw.choice(["Sing", "Plur"])
        form = lemma + ("lar" if number == "Plur" else "") + ("nyn" if case == "Gen" else "")
        return [form, lemma, "NOUN", f"N{case[0]}{number[0]}", f"Case={case}|Number={number}", head, deprel]

    verb, is_past = stem(), draw.random() < 0.5
    form, tense = (f"ge{verb}sh", "Past") if is_past else (f"{verb}z", "Pres")
    return [
        ["Te", "te", "DET", "D", "PronType=Art", "3", "det"],
        noun("Gen", "3", "nmod:poss") if draw.random() < 0.5 else noun("Nom", "3", "nmod"),
        noun("Nom", "4", "nsubj"),
        [form, f"{verb}n", "VERB", "V", f"Tense={tense}", "0", "root"],
        noun("Acc", "4", "obj"),
        [".", ".", "PUNCT", "P", "_", "4", "punct"],
    ]


@pytest.fixture(scope="session")
def invented():
    """A block of `count` sentences. `change(sentence number, cells)` may alter each word's ten cells."""

    def make(count, seed=0, change=lambda number, cells: None):
        draw, text = random.Random(seed), ""
        for number in range(count):
            rows = [[str(id), *row, "_", "_"] for id, row in enumerate(_rows(draw), 1)]
            for cells in rows:
                change(number, cells)
            text += f"# sent_id = {number}\n# text = {' '.join(cells[1] for cells in rows)}\n"
            text += "".join("\t".join(cells) + "\n" for cells in rows) + "\n"
        (block,) = conllu_from_string(text)
        return block

    return make


@pytest.fixture(scope="session")
def accuracy():
    """The share of a block's cells that a morphology gets right, given only main relations."""

    def measure(morphology, block, field, vectors=None):
        bare = block.with_columns({Field.DEPREL: block.deprels})
        guesses = morphology.predict(bare, [field], vectors)[field].to_list()
        return np.mean(np.array(guesses) == np.array(block.column(field).to_list()))

    return measure


@pytest.fixture(scope="session")
def validator_errors():
    """The names of the official validator's errors in a block, up to level 3."""
    from udtools import Validator
    from udtools.incident import Error

    def validate(block):
        validator = Validator(lang="ud", level=3, output=None)
        state = validator.validate_file_handle(io.StringIO(block.text.tobytes().decode()))
        return {incident.testid for incident in state.error_tracker if isinstance(incident, Error)}

    return validate
