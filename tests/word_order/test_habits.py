import numpy as np
import pytest

from xling_parser.treebank.tags import ROOT_TAG, UPOS, UPOS_IDS
from xling_parser.word_order.habits import HABIT_RATES, HABITS
from xling_parser.word_order.rewrite import DEPRELS, MOST_GROWTH, WORD, rewrite

# A dependent and its head, as TAG/deprel, and what the habits make of them. The last habit is the one tried.
CASES = {
    "drop_case": ("ADP/case NOUN/obl", "NOUN/obl"),
    "drop_genitive": ("ADP/case PROPN/nmod", "PROPN/nmod"),
    "add_subject_case": ("NOUN/nsubj VERB/ccomp", "ADP/case NOUN/nsubj VERB/ccomp"),
    "add_object_case": ("NOUN/obj VERB/ccomp", "ADP/case NOUN/obj VERB/ccomp"),
    "compound_as_nmod add_genitive": ("NOUN/compound NOUN/obl", "ADP/case NOUN/nmod NOUN/obl"),
    "compound_as_nmod": ("NOUN/compound NOUN/obl", "NOUN/nmod NOUN/obl"),
    "drop_det": ("DET/det NOUN/obl", "NOUN/obl"),
    "drop_aux": ("AUX/aux VERB/ccomp", "VERB/ccomp"),
    "drop_cop": ("AUX/cop ADJ/ccomp", "ADJ/ccomp"),
    "drop_mark": ("SCONJ/mark VERB/ccomp", "VERB/ccomp"),
    "drop_infinitive_mark": ("PART/mark VERB/xcomp", "VERB/xcomp"),
    "drop_subject": ("PRON/nsubj VERB/ccomp", "VERB/ccomp"),
    "drop_punct": ("PUNCT/punct VERB/ccomp", "VERB/ccomp"),
    "add_aux": ("ADV/advmod VERB/ccomp", "ADV/advmod AUX/aux VERB/ccomp"),
    "add_aux add_converb": ("ADV/advmod VERB/ccomp", "ADV/advmod SCONJ/mark AUX/aux VERB/ccomp"),
    "add_det": ("ADJ/amod NOUN/obl", "ADJ/amod DET/det NOUN/obl"),
    "add_reflexive": ("ADV/advmod VERB/ccomp", "ADV/advmod PRON/expl VERB/ccomp"),
    "name_as_flat": ("PROPN/compound PROPN/obl", "PROPN/flat PROPN/obl"),
    "possessive_as_det": ("PRON/nmod NOUN/obl", "DET/det NOUN/obl"),
    "det_as_pronoun": ("DET/det NOUN/obl", "PRON/det NOUN/obl"),
    "pronoun_as_det": ("PRON/nsubj VERB/ccomp", "DET/nsubj VERB/ccomp"),
    "particle_as_adposition": ("PART/mark VERB/xcomp", "ADP/mark VERB/xcomp"),
    "participle_as_acl": ("VERB/amod NOUN/obl", "VERB/acl NOUN/obl"),
    "drop_case fuse_tags": ("ADP/case NOUN/obl", "ADV/obl"),
    "add_linker": ("ADJ/amod NOUN/obl", "ADJ/amod PART/mark NOUN/obl"),
}


def rewritten(given, names):
    """The two words hang from a third, the root, which is left out of the result."""
    words, rates = np.zeros(3 * MOST_GROWTH, WORD), np.zeros(1, HABIT_RATES)
    for name in names:
        rates[name] = 1
    for index, (item, head) in enumerate(zip([*given.split(), "X/root"], [1, 2, -1], strict=True)):
        tag, deprel = item.split("/")
        words[index] = index, UPOS_IDS[tag], head, DEPRELS.index(deprel), 2 * index, False, False
    words = words[: rewrite(words, 3, rates[0], np.zeros(ROOT_TAG, np.int64))]
    kept = sorted(words[~words["is_dropped"]], key=lambda word: word["place"])[:-1]
    return " ".join(f"{UPOS[word['tag']]}/{DEPRELS[word['deprel']]}" for word in kept)


@pytest.mark.parametrize("habits", CASES)
def test_a_habit_does_what_its_rule_says(habits):
    given, expected = CASES[habits]
    *others, _ = names = habits.split()
    # The rarest of these results has a chance of 0.3.
    assert expected in {rewritten(given, names) for _ in range(100)}
    assert expected not in {rewritten(given, others) for _ in range(100)}


def test_every_habit_is_tried_and_documented(project):
    # `displace` moves words, and is tried with the other reordering.
    assert {habits.split()[-1] for habits in CASES} | {"displace"} == {habit.name for habit in HABITS}
    page = (project / "docs/word-order.md").read_text("utf-8")
    assert all(f"| `{habit.name}` | {habit.example} | {habit.rule} |" in page for habit in HABITS)
