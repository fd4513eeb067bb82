import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa.metrics.agreement import agreement, f1, score


def test_the_score_is_the_papers_mean_total_over_60():
    # Totals of 46 and 48 on 20 questions give the paper's 78.3 for relevancy.
    assert round(score([[3] * 6 + [2] * 14, [3] * 8 + [2] * 12]), 1) == 78.3


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), min_size=1, max_size=20))
def test_f1_is_the_mean_over_ratings_of_precision_and_recalls_harmonic_mean(pairs):
    first, second = zip(*pairs, strict=True)
    each = []
    for rating in {*first, *second}:
        hits = pairs.count((rating, rating))
        each.append(hits and 2 / (first.count(rating) / hits + second.count(rating) / hits))
    assert f1(first, second) == pytest.approx(sum(each) / len(each))
    assert f1(second, first) == pytest.approx(f1(first, second))


def test_agreement_is_averaged_over_pairs_of_raters():
    assert agreement([[1, 2], [1, 2], [2, 1]]) == pytest.approx(1 / 3)
    assert agreement([[1, 2]]) is None
