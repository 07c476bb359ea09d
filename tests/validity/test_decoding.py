import numpy as np
import pytest

from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.trees.constraints import constrain, find_fault
from xling_parser.trees.spanning import spanning_trees
from xling_parser.validity.decoding import valid_trees
from xling_parser.validity.rules import ALL_RULES, Rule
from xling_parser.validity.words import word_facts


class Problem:
    """Partly annotated sentences, and scores for every arc and every label of it, which start at 0."""

    def __init__(self, sentences, conllu_of, deprels):
        self.sentences, self.deprels, self.calls = sentences, deprels, []
        [block] = conllu_from_string(conllu_of(sentences))
        self.lengths = np.diff(block.offsets)
        width = self.lengths.max() + 1
        places = (block.offsets[:-1, None] + np.arange(-1, width - 1)).clip(0, block.word_count - 1)
        self.facts, self.kept = word_facts(block, block.upos, keep_labels=True)[places], block.heads[places]
        self.arcs = np.zeros((len(block), width, width), np.float32)
        self.labels = np.zeros((*self.arcs.shape, len(deprels)), np.float32)

    def randomise(self, rng):
        self.arcs[:] = rng.normal(scale=3, size=self.arcs.shape)
        self.labels[:] = rng.normal(scale=3, size=self.labels.shape)
        return self

    def like(self, word, head, arc_score, **label_scores):
        self.arcs[0, word, head] = arc_score
        for deprel, score in label_scores.items():
            self.labels[0, word, head, self.deprels.index(deprel)] = score

    def label_scores(self, rows, heads):
        self.calls.append(rows.tolist())
        return self.labels[rows[:, None], np.arange(heads.shape[1]), heads]

    def decode(self, rules=ALL_RULES, projective=False):
        scores = constrain(self.arcs, self.lengths, self.kept)
        options = {"deprels": self.deprels, "rules": rules, "projective": projective}
        return valid_trees(scores, self.lengths, self.facts, self.label_scores, **options)

    def parse(self, *arguments):
        parsed = []
        for words, heads, labels, _ in zip(self.sentences, *self.decode(*arguments), strict=True):
            assert find_fault(heads[1 : len(words) + 1], np.array([0, len(words)])) is None
            parsed.append([])
            for (upos, _, deprel, *rest), head, label in zip(words, heads[1:], labels[1:], strict=False):
                predicted = self.deprels[label] if head else "root"
                parsed[-1].append((upos, head, predicted if deprel == "_" else deprel, *rest))
        return parsed


@pytest.fixture
def problem(conllu_of, deprels):
    return lambda *sentences: Problem(sentences, conllu_of, deprels)


@pytest.fixture
def unparsed(random_sentence):
    return [[(upos, "_", "_", *rest) for upos, _, _, *rest in random_sentence(20)] for _ in range(300)]


@pytest.fixture
def two_subjects(problem):
    """Both nouns would be the subject of the verb, the second less surely."""
    case = problem([("NOUN", "_", "_"), ("NOUN", "_", "_"), ("VERB", "_", "_")])
    case.like(3, 0, 20)
    case.like(1, 3, 20, nsubj=9)
    case.like(2, 3, 20, nsubj=9, obj=5)
    return case


@pytest.mark.parametrize("projective", [False, True])
def test_random_scores_give_trees_that_the_validator_passes(
    problem, unparsed, rng, conllu_of, official_errors, projective
):
    for words in problem(*unparsed).randomise(rng).parse(ALL_RULES, projective):
        assert official_errors(conllu_of([words])) == set(), conllu_of([words])
        spans = [sorted((number, word[1])) for number, word in enumerate(words, 1)]
        assert not projective or not any(a < c < b < d for a, b in spans for c, d in spans)


def test_no_rules_give_the_plain_decoding(problem, unparsed, rng):
    case = problem(*unparsed).randomise(rng)
    trees = case.decode(frozenset())
    assert (trees.heads == spanning_trees(case.arcs, case.lengths)).all()
    assert (trees.labels == trees.label_scores.argmax(2))[trees.heads > 0].all() and len(case.calls) == 1


def test_a_sentence_gets_the_same_tree_alone_and_the_label_scores_of_that_tree(problem, unparsed, rng):
    case = problem(*unparsed[:60]).randomise(rng)
    trees, parsed = case.decode(), case.parse()
    expected = case.label_scores(np.arange(60), trees.heads)
    for row, length in enumerate(case.lengths):
        stop = length + 1
        assert (trees.label_scores[row, 1:stop] == expected[row, 1:stop]).all()
        alone = problem(unparsed[row])
        alone.arcs[0], alone.labels[0] = case.arcs[row, :stop, :stop], case.labels[row, :stop, :stop]
        assert alone.parse() == [parsed[row]]


def test_the_cheaper_label_gives_way_with_no_second_scoring(two_subjects):
    assert two_subjects.parse() == [[("NOUN", 3, "nsubj"), ("NOUN", 3, "obj"), ("VERB", 0, "root")]]
    assert two_subjects.calls == [[0]]


def test_another_head_is_taken_where_it_costs_less_than_another_label(two_subjects):
    two_subjects.like(2, 1, 19, nmod=9)
    assert two_subjects.parse() == [[("NOUN", 3, "nsubj"), ("NOUN", 1, "nmod"), ("VERB", 0, "root")]]


def test_another_head_is_refused_where_its_label_costs_more(two_subjects):
    two_subjects.like(2, 1, 19, aux=9)
    assert two_subjects.parse()[0][1] == ("NOUN", 3, "obj")


def test_a_rule_that_is_off_is_not_applied(two_subjects):
    assert two_subjects.parse(ALL_RULES - {Rule.ONE_SUBJECT})[0][1] == ("NOUN", 3, "nsubj")


@pytest.mark.parametrize(("kept", "other"), [("nsubj:pass", "obj"), ("nsubj:outer", "nsubj")])
def test_predicted_labels_fit_the_kept_ones(problem, kept, other):
    case = problem([("NOUN", 3, kept), ("NOUN", 3, "_"), ("VERB", 0, "_")])
    case.like(2, 3, 0, nsubj=9, obj=5)
    assert case.parse()[0][1] == ("NOUN", 3, other)


def test_heads_move_to_fit_kept_labels(problem):
    case = problem([("VERB", 0, "_"), ("NOUN", "_", "obj"), ("NOUN", 1, "obj"), ("NOUN", "_", "_")])
    case.like(2, 1, 30)
    assert case.parse()[0][1][1] != 1
    case = problem([("NOUN", "_", "_"), ("NOUN", "_", "conj"), *[("NOUN", "_", "_")] * 12])
    case.arcs[0, 2, 1] = -30
    case.arcs[0, 1, 0] = 50
    assert case.parse()[0][1] == ("NOUN", 1, "conj")


def test_kept_heads_stay_even_against_the_rules(problem, random_sentence, rng):
    sentences = [
        [(upos, head if rng.random() < 0.5 else "_", "_") for upos, head, *_ in random_sentence()]
        for _ in range(300)
    ]
    for given, parsed in zip(sentences, problem(*sentences).randomise(rng).parse(), strict=True):
        assert all(old[1] in ("_", new[1]) for old, new in zip(given, parsed, strict=True))


def test_broken_scores_still_give_trees(problem, unparsed, rng):
    case = problem(*unparsed).randomise(rng)
    for scores in (case.arcs, case.labels):
        is_broken = rng.random(scores.shape) < 0.3
        scores[is_broken] = rng.choice([np.nan, np.inf, -np.inf], is_broken.sum())
    assert [len(words) for words in case.parse()] == case.lengths.tolist()


def test_arrays_of_the_wrong_shape_are_refused(two_subjects):
    two_subjects.deprels = ["nsubj"]
    with pytest.raises(ValueError, match="each of 1 labels"):
        two_subjects.decode()
    two_subjects.facts = two_subjects.facts[:, :2]
    with pytest.raises(ValueError, match="word facts"):
        two_subjects.decode()
