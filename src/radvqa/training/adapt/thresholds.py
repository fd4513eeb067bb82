"""How far to trust each answer of a head, from its scores on images that it was not fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from radvqa.metrics.intervals import mean_difference, mean_score
from radvqa.model.runtime import Floats, softmax
from radvqa.training.calibration import Trial, brier_score, fit_temperature, fit_threshold, lower_bound

# Lower bounds of the share that is right: of all answers, of each one, and of a denial.
PRECISION, _ANSWER_PRECISION, _DENIAL_PRECISION = 0.85, 0.5, 0.95
_SENSITIVITY = 0.9  # of a denial: the share of the other images that it must spare
_LEAST_THRESHOLD = 0.7
_TEMPERATURES = np.geomspace(0.03, 2, 25)


@dataclass(frozen=True)
class HeldOut:
    """A row an image. `accepted` marks its right answers, of which there may be none among the head's."""

    scores: Floats
    accepted: NDArray[np.bool_]
    clusters: NDArray[np.intp]
    is_validation: NDArray[np.bool_]

    @cached_property
    def temperature(self) -> float:
        # One made-up mistake, so that a few right answers do not make for certainty.
        typical = np.argsort(self.scores.max(1))[len(self.scores) // 2]
        scores = np.vstack([self.scores, self.scores[typical]])
        other = np.arange(scores.shape[1]) == np.argsort(self.scores[typical])[-2]
        return fit_temperature(scores, np.vstack([self.accepted, other]), _TEMPERATURES)

    @property
    def loss(self) -> float:
        return brier_score(softmax(self.scores / self.temperature), self.accepted)

    @cached_property
    def _guesses(self) -> NDArray[np.intp]:
        guesses: NDArray[np.intp] = self.scores.argmax(1)
        return guesses

    @cached_property
    def _trials(self) -> list[Trial]:
        confidences = softmax(self.scores / self.temperature).max(1)
        rows = zip(confidences, self.accepted, self._guesses, self.clusters, strict=True)
        return [Trial(float(sure), bool(right[guess]), str(cluster)) for sure, right, guess, cluster in rows]

    def beats_commonest_answer(self) -> bool:
        blind = self.accepted[:, self.accepted.sum(0).argmax()]
        right = np.array([trial.right for trial in self._trials], int)
        return mean_difference(right - blind, self.clusters).low > 0

    def thresholds(self, denials: Sequence[bool]) -> dict[int, float]:
        """By column, for the answers that pass. `denials` marks those that say that nothing is wrong."""
        least = fit_threshold(self._trials, PRECISION, _LEAST_THRESHOLD)
        if least is None or self._validation_disagrees(least):
            return {}
        thresholds = {}
        for column in map(int, np.unique(self._guesses)):
            own = self._where(self._guesses == column)
            threshold = fit_threshold(own, _DENIAL_PRECISION if denials[column] else _ANSWER_PRECISION, least)
            if threshold is not None and not (denials[column] and self._misses_too_many(column, threshold)):
                thresholds[column] = threshold
        return thresholds

    def _where(self, rows: NDArray[np.bool_]) -> list[Trial]:
        return [self._trials[row] for row in np.flatnonzero(rows)]

    def _validation_disagrees(self, threshold: float) -> bool:
        """It may be another site's, and the many training images must not outvote it."""
        given = [trial for trial in self._where(self.is_validation) if trial.confidence >= threshold]
        return (
            bool(given) and mean_score([t.right for t in given], [t.cluster for t in given]).high < PRECISION
        )

    def _misses_too_many(self, column: int, threshold: float) -> bool:
        """Where disease is rare, denying it on every image is nearly always right."""
        others = ~self.accepted[:, column]
        spared = [
            trial._replace(right=guess != column or trial.confidence < threshold)
            for trial, guess in zip(self._where(others), self._guesses[others], strict=True)
        ]
        return lower_bound(spared) < _SENSITIVITY
