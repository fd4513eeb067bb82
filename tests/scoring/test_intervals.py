import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa.metrics.intervals import mean_difference, mean_score, paired_p_value


@pytest.mark.parametrize(("right", "count"), [(320, 500), (0, 10), (10, 10), (1, 7), (1, 1)])
def test_independent_questions_get_wilsons_interval(right, count):
    expected = pytest.importorskip("scipy.stats").binomtest(right, count).proportion_ci(method="wilson")
    estimate = mean_score([1] * right + [0] * (count - right))
    assert (estimate.low, estimate.high) == pytest.approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (2, 8), (5, 5), (5100, 4900)])
def test_independent_questions_get_mcnemars_exact_test(wins, losses):
    expected = pytest.importorskip("scipy.stats").binomtest(wins, wins + losses).pvalue
    assert paired_p_value([1] * wins + [-1] * losses + [0] * 3) == pytest.approx(expected)


def test_repeating_each_images_question_adds_no_certainty():
    scores, images = np.array([1] * 30 + [0] * 20), np.arange(50)
    once, repeated = mean_score(scores), mean_score(scores.repeat(10), images.repeat(10))
    assert repeated.low == pytest.approx(once.low, abs=0.003)
    leads = 2 * scores - 1
    assert paired_p_value(leads.repeat(10), images.repeat(10)) == pytest.approx(paired_p_value(leads))


def test_intervals_cover_the_truth_on_clustered_questions():
    random, images = np.random.default_rng(0), np.arange(80).repeat(8)
    covered = []
    for _ in range(600):
        first, second = (random.random(640) < random.beta(a, 4 - a, 80)[images] for a in (3, 2))
        score, lead = mean_score(first, images), mean_difference(first.astype(int) - second, images)
        covered.append((score.low <= 0.75 <= score.high, lead.low <= 0.25 <= lead.high))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.025)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 5)), min_size=1))
def test_an_interval_holds_its_mean(rows):
    estimate = mean_score(*zip(*rows, strict=True))
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
