import pytest

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.sentence import Sentence
from xling_parser.validity.checking import breaches, broken_rules
from xling_parser.validity.rules import ALL_RULES, Rule

OFFICIAL_NAMES = {
    "one-subject": "too-many-subjects",
    "one-object": "too-many-objects",
    "obl-needs-predicate": "obl-should-be-nmod",
    "punctuation-is-punct": "upos-rel-punct",
    "punct-is-projective": "punct-is-nonproj",
    "punct-splits-no-arc": "punct-causes-nonproj",
    "goeswith-is-adjacent": "goeswith-gap",
    "goeswith-follows-space": "goeswith-nospace",
    "tag-of-goeswith": "goeswith-upos",
    **dict.fromkeys(["leaf-aux", "leaf-cop"], "leaf-aux-cop"),
    **dict.fromkeys(["leaf-mark", "leaf-case"], "leaf-mark-case"),
}


def official_name(rule):
    name = rule.value.replace("tag-of", "rel-upos").replace("rightward", "right-to-left")
    return OFFICIAL_NAMES.get(rule.value, name)


@pytest.fixture
def rules_broken_by(conllu_of):
    return lambda *sentences: broken_rules(next(conllu_from_string(conllu_of(sentences))))


def test_breaches_are_the_validators_errors(random_sentence, conllu_of, official_errors):
    seen = set()
    for _ in range(1500):
        conllu = conllu_of([random_sentence()])
        rules = {breach.rule for breach in breaches(Sentence(conllu))}
        found, expected = {official_name(rule) for rule in rules}, official_errors(conllu)
        if "goeswith-gap" in expected:
            # Pieces that are apart make the validator look at other words for these.
            unsure = {"goeswith-nospace", "rel-upos-advmod", "leaf-goeswith"}
            found, expected = found - unsure, expected - unsure
        assert found == expected, conllu
        seen |= rules
    assert seen == ALL_RULES


def test_blanking_cells_adds_no_breach(rng, random_sentence, conllu_of):
    for _ in range(500):
        whole = [
            (upos, head, "punct" if upos == "PUNCT" and head else "dep" if deprel == "punct" else deprel)
            for upos, head, deprel, *_ in random_sentence()
        ]
        partial = [[cell if rng.random() < 0.75 else "_" for cell in word] for word in whole]
        in_whole, in_partial = (
            {(breach.word, breach.rule) for breach in breaches(Sentence(conllu_of([words])))}
            for words in (whole, partial)
        )
        assert in_partial <= in_whole, conllu_of([whole, partial])


def test_a_breach_names_its_words(conllu_of):
    sentence = Sentence(conllu_of([[("NOUN", 3, "nsubj"), ("ADJ", "_", "det"), ("VERB", "_", "_")]]))
    assert breaches(sentence) == [(2, Rule.TAG_OF_DET, "“w2” is ADJ, which does not suit the label det.")]
    assert breaches(sentence, ALL_RULES - {Rule.TAG_OF_DET}) == []


def test_an_odd_sentence_breaks_only_its_own_rule(rules_broken_by):
    plain = [("NOUN", 2, "nsubj"), ("VERB", 0, "root"), ("PUNCT", 2, "punct")]
    assert rules_broken_by(plain) == set()
    assert rules_broken_by(plain, [("VERB", 2, "aux"), ("VERB", 0, "root")]) == {Rule.TAG_OF_AUX}


def test_heads_without_labels_can_break_the_rules_of_punctuation(rules_broken_by):
    assert rules_broken_by([("NOUN", 2, "_"), ("PUNCT", 3, "_"), ("VERB", "_", "_")]) == {Rule.LEAF_PUNCT}
    across_the_root = [("PUNCT", 3, "_"), ("VERB", 0, "_"), ("NOUN", "_", "_")]
    assert rules_broken_by(across_the_root) == {Rule.PUNCT_IS_PROJECTIVE}


def test_punctuation_that_heads_words_under_another_label_may_go_on_doing_so(rules_broken_by):
    broken = rules_broken_by([("NOUN", 0, "root"), ("PUNCT", 1, "coord"), ("NOUN", 2, "conj")])
    assert broken == {Rule.PUNCTUATION_IS_PUNCT, Rule.LEAF_PUNCT}


def test_a_sud_tree_breaks_nothing(rules_broken_by):
    # She has slept in nearly every bed.
    words = [("PRON", 2, "subj"), ("AUX", 0, "root"), ("VERB", 2, "comp:aux"), ("ADP", 3, "udep")]
    words += [("ADV", 6, "mod"), ("DET", 7, "det"), ("NOUN", 4, "comp:obj"), ("PUNCT", 2, "punct")]
    assert rules_broken_by(words) == set()
    assert rules_broken_by([*words, ("NOUN", 2, "subj@pass")]) == {Rule.ONE_SUBJECT}


@pytest.mark.parametrize("heads", [(2, 1), (0, 7), (0, 0)])
def test_heads_that_fit_no_tree_are_refused(rules_broken_by, heads):
    with pytest.raises(InputError):
        rules_broken_by([("PUNCT", head, "_") for head in heads])
