import numpy as np
import pytest

from xling_parser.scoring.bootstrap import paired_bootstrap, resampled_scores


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    words = random.integers(1, 30, 1500)
    return words, random.binomial(words, 0.72), random.binomial(words, 0.70)


def test_interval_agrees_with_the_standard_error_of_a_ratio(counts):
    words, a, b = counts
    mean = (a - b).sum() / words.sum()
    margin = 1.96 * np.linalg.norm(a - b - mean * words) / words.sum()
    difference = paired_bootstrap(words, a, b)
    assert difference.mean == pytest.approx(100 * mean)
    assert difference[1:3] == pytest.approx([100 * (mean - margin), 100 * (mean + margin)], abs=0.08)
    assert 0 < difference.p < 0.01


def test_swapping_the_systems_mirrors_the_result(counts):
    words, a, b = counts
    mean, low, high, p = paired_bootstrap(words, a, b)
    assert paired_bootstrap(words, b, a) == pytest.approx((-mean, -high, -low, p))


def test_a_system_does_not_differ_from_itself(counts):
    words, a, _ = counts
    assert paired_bootstrap(words, a, a) == (0, 0, 0, 1)


def test_systems_meet_the_same_resamples(counts):
    words, a, _ = counts
    scores = resampled_scores(words, np.column_stack([a, words - a]), samples=50)
    assert scores.shape == (51, 2)
    assert scores.sum(axis=1) == pytest.approx(100)


def test_sentences_without_scored_words_give_no_nan():
    assert np.isfinite(paired_bootstrap([0, 2], [0, 2], [0, 1])).all()


def test_no_sentences_are_refused():
    with pytest.raises(ValueError, match="one or more sentences"):
        paired_bootstrap([], [], [])
