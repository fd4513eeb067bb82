"""The one calibrator, for the bundled heads and adapted ones alike. It needs no PyTorch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radvqa.metrics.intervals import mean_score
from radvqa.model.runtime import Floats, sigmoid, softmax

_TEMPERATURES = np.geomspace(0.3, 3, 40)
_THRESHOLDS = np.array([*range(50, 100), 99.5, 99.8]) / 100


class Trial(NamedTuple):
    """One answer on a held-out image. Trials of one `cluster`, an image or a patient, are not independent."""

    confidence: float
    right: bool
    cluster: str


def lower_bound(trials: Sequence[Trial]) -> float:
    """The share of right answers that the trials show at the least: the foot of Wilson's 95% interval."""
    return mean_score([t.right for t in trials], [t.cluster for t in trials]).low if trials else 0.0


def fit_threshold(
    trials: Sequence[Trial], precision: float, least: float = 0.5, *, observed: float = 0.0
) -> float | None:
    """The lowest confidence, from `least` up, above which the lower bound reaches `precision`.

    None where there is none, because the answers are too often wrong or too few to show anything. With a
    `precision` that is low, so that few trials can reach it, `observed` is the share that must be right.
    """
    for threshold in _THRESHOLDS[least <= _THRESHOLDS]:
        given = [trial for trial in trials if trial.confidence >= threshold]
        if lower_bound(given) >= precision and sum(trial.right for trial in given) >= observed * len(given):
            return float(threshold)
    return None


def brier_score(chances: Floats, allowed: NDArray[np.bool_]) -> float:
    return float(((1 - (chances * allowed).sum(1)) ** 2 + ((chances * ~allowed) ** 2).sum(1)).mean())


def fit_temperature(logits: Floats, allowed: NDArray[np.bool_], choices: ArrayLike = _TEMPERATURES) -> float:
    """For a softmax. By Brier score, which, unlike likelihood, bears wrong labels and missing answers."""

    def brier(temperature: float) -> float:
        return brier_score(softmax(logits / temperature), allowed)

    return round(float(min(np.ravel(choices), key=brier)), 3) if len(logits) else 1.0


def fit_sigmoid_temperature(logits: Floats, truths: NDArray[np.bool_]) -> float:
    def brier(temperature: float) -> float:
        return float(((sigmoid(logits / temperature) - truths) ** 2).mean())

    return round(float(min(_TEMPERATURES, key=brier)), 3) if len(logits) else 1.0
