"""95% intervals and a paired test, in closed form.

Questions about one image are not independent, so each function takes the cluster (image or patient) of
every value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Z = NormalDist().inv_cdf(0.975)

Clusters = Sequence[str] | Sequence[int] | NDArray[np.intp] | None


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float

    def to_dict(self, name: str) -> dict[str, float | list[float]]:
        return {name: self.value, f"{name}_interval": [self.low, self.high]}


def mean_score(scores: ArrayLike, clusters: Clusters = None) -> Estimate:
    """The mean of scores in 0..1, with Wilson's interval at the sample size that the clusters are worth."""
    values = np.asarray(scores, dtype=float)
    mean, count = float(values.mean()), len(values)
    residuals = _totals(values - mean, clusters)
    size = float(len(residuals))
    if size > 1 and 0 < mean < 1:
        clustered_variance = float(residuals @ residuals) * size / (size - 1)
        independent_variance = count * mean * (1 - mean) * count / (count - 1)
        size = count / max(1.0, clustered_variance / independent_variance)
    centre = (mean + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    margin = _Z * math.sqrt(mean * (1 - mean) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    # Rounding must not push an end past the mean or out of 0..1.
    return Estimate(mean, max(0.0, min(mean, centre - margin)), min(1.0, max(mean, centre + margin)))


def mean_difference(differences: ArrayLike, clusters: Clusters = None) -> Estimate:
    """The mean of paired differences in -1..1, with a normal interval."""
    values = np.asarray(differences, dtype=float)
    mean = float(values.mean())
    residuals = _totals(values - mean, clusters)
    # Half a win and half a loss are added, so that few disagreements do not look like certainty.
    margin = _Z * math.sqrt(float(residuals @ residuals) + 1) / len(values)
    return Estimate(mean, max(-1.0, mean - margin), min(1.0, mean + margin))


def paired_p_value(differences: ArrayLike, clusters: Clusters = None) -> float:
    """The two-sided chance of so large a lead if each cluster's lead went to either side by a coin toss.

    Differences are -1, 0 or 1. With one question a cluster, this is McNemar's exact test.
    """
    leads = np.rint(_totals(np.asarray(differences, dtype=float), clusters)).astype(int)
    total = int(np.abs(leads).sum())
    lesser_share = (total - abs(int(leads.sum()))) // 2
    # One side's share is a sum of coin tosses, so its distribution is a product of Fourier transforms.
    frequencies = np.fft.rfftfreq(total + 1)
    spectrum = np.ones(len(frequencies), dtype=complex)
    for lead, count in zip(*np.unique(np.abs(leads), return_counts=True), strict=True):
        spectrum *= ((1 + np.exp(-2j * np.pi * frequencies * lead)) / 2) ** count
    chances = np.fft.irfft(spectrum, total + 1)
    return float(np.clip(2 * chances[: lesser_share + 1].sum(), 0, 1))


def _totals(values: NDArray[np.float64], clusters: Clusters) -> NDArray[np.float64]:
    if clusters is None:
        return values
    _, members = np.unique(np.asarray(clusters), return_inverse=True)
    return np.bincount(members, weights=values).astype(float)
