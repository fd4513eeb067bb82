"""Marked answers, and the tables that are made of them."""

import random
from dataclasses import dataclass

import numpy as np

from radvqa import Answer
from radvqa.metrics.intervals import mean_score

BINS = 10
SELECTIVE = ("Asked", "Answered", "Right when answered")


@dataclass(frozen=True)
class Table:
    """A `headline` table goes on the card itself, and any other on its section's page."""

    title: str
    headers: tuple
    rows: list
    note: str = ""
    headline: bool = False


@dataclass(frozen=True)
class Trial:
    """`right` is None where it was declined, or the labels leave it open. Intervals go by `cluster`."""

    cluster: str
    question: str
    answer: Answer | None
    right: bool | None

    @property
    def answered(self):
        return self.answer is not None and self.answer.text is not None


def percent(estimate):
    if estimate is None:
        return "-"
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"


def estimate(items, score, cluster=None):
    """The mean score of the items, or None if there are none."""
    if not items:
        return None
    return mean_score([score(item) for item in items], cluster and [cluster(item) for item in items])


def share(items, score):
    return f"{100 * sum(map(score, items)) / len(items):.1f}" if items else "-"


def sample(items, count):
    """The same ones in every run."""
    items = list(items)
    return random.Random(0).sample(items, min(count, len(items)))


def rate(trials, score):
    return estimate(trials, score, lambda trial: trial.cluster)


def answered(trials):
    return rate(trials, lambda trial: trial.answered)


def right_when_answered(trials):
    return rate([trial for trial in trials if trial.right is not None], lambda trial: trial.right)


def selective(trials):
    return len(trials), percent(answered(trials)), percent(right_when_answered(trials))


def calibration(confidences, right):
    """Mean confidence, share right, and their gap in bins of equal width, weighted by size."""
    if not confidences:
        return "-", "-", "-"
    confidences, right = np.array(confidences), np.array(right, float)
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    error = np.abs(np.bincount(bins, confidences - right)).sum() / len(right)
    return tuple(f"{100 * value:.1f}" for value in (confidences.mean(), right.mean(), error))
