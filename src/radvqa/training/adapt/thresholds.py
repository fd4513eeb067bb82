"""How far to trust a head, from its scores on images that it was not fitted on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from radvqa.metrics.intervals import mean_difference
from radvqa.model.runtime import Floats, softmax

PRECISION = 0.9
LEAST_CLUSTERS = 20  # images or patients, to calibrate on
_ENOUGH_ANSWERS = 10
_TEMPERATURES = np.geomspace(0.03, 2, 25)
_THRESHOLDS = np.arange(70, 100) / 100


@dataclass(frozen=True)
class Trials:
    """A row an image. `accepted` marks its right answers, of which there may be none among the head's."""

    scores: Floats
    accepted: NDArray[np.bool_]
    clusters: NDArray[np.intp]
    is_validation: NDArray[np.bool_]

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.take_along_axis(self.accepted, self.scores.argmax(1)[:, None], 1).ravel()

    def fit_temperature(self) -> tuple[float, float]:
        """The best temperature, and its Brier score."""
        # Platt's target, so that a few right answers do not make for certainty.
        target = (len(self.scores) + 1) / (len(self.scores) + 2)

        def brier(temperature: float) -> float:
            chances = softmax(self.scores / temperature)
            missing = target - (chances * self.accepted).sum(1)
            return float((missing**2 + ((chances * ~self.accepted) ** 2).sum(1)).mean())

        loss, temperature = min((brier(each), float(each)) for each in _TEMPERATURES)
        return temperature, loss

    def beats_commonest_answer(self) -> bool:
        blind = self.accepted[:, self.accepted.sum(0).argmax()]
        return mean_difference(self.right.astype(int) - blind, self.clusters).low > 0

    def fit_threshold(self, temperature: float) -> float | None:
        """The lowest at which answers are right often enough: in all, and in the validation split alone."""
        confidence, right = softmax(self.scores / temperature).max(1), self.right
        for threshold in _THRESHOLDS:
            answered = confidence >= threshold
            if len(set(self.clusters[answered])) < _ENOUGH_ANSWERS:
                break
            validation = right[answered & self.is_validation]
            # Among a few validation answers, one mistake is no evidence against the threshold.
            borne_out = (~validation).sum() <= max(1, round((1 - PRECISION) * len(validation), 6))
            if right[answered].mean() >= PRECISION and borne_out:
                return float(threshold)
        return None
