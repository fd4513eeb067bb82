"""Scores and agreement of people's ratings, as in Tables 3 and 4 of Sarrouti et al. (2020)."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

MEASURES = ("relevancy", "grammaticality", "fluency")
TOP_RATING = 3


def score(raters: Sequence[Sequence[int]]) -> float:
    """The mean rating as a percentage of the top one. The scale starts at 1, so the worst score is 33.3."""
    return 100 * fmean(rating for ratings in raters for rating in ratings) / TOP_RATING


def agreement(raters: Sequence[Sequence[int]]) -> float | None:
    """The mean F1 over all pairs of raters, who rated the same items in one order. None for a lone rater."""
    pairs = [f1(first, second) for first, second in combinations(raters, 2)]
    return fmean(pairs) if pairs else None


def f1(first: Sequence[int], second: Sequence[int]) -> float:
    """F1 between two raters (Hripcsak and Rothschild, 2005), averaged over the ratings that either gave.

    The paper does not say how it averages. Pooling its 20 items would give multiples of 0.05, and its
    figures are 0.42, 0.27 and 0.51, so it did not pool.
    """
    given = Counter([*first, *second])
    shared = Counter(one for one, other in zip(first, second, strict=True) if one == other)
    return fmean(2 * shared[rating] / count for rating, count in given.items())
