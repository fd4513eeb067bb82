"""Where things are: the peaks of the per-patch maps, and the name of a point."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from radvqa.model.runtime import Floats, softmax
from radvqa.model.schema import Head, Mask
from radvqa.ontology.concepts import CONCEPTS
from radvqa.results import Point

_MOST_PEAKS, _LEAST_PEAK = 4, 0.25  # a further peak needs this share of the first one's mass
_FULL_DENSITY = 0.01


@dataclass(frozen=True)
class Peak:
    """`mass` is the share of the map in the patches around it."""

    point: Point
    mass: float


class Maps:
    """An each-of head's logits for every class at every patch."""

    def __init__(self, head: Head, logits: Floats) -> None:
        self._head, self._side = head, round(logits.shape[1] ** 0.5)
        self._logits = logits.reshape(-1, self._side, self._side)
        self._peaks: dict[str, list[Peak]] = {}

    @cached_property
    def _highest(self) -> Floats:
        highest: Floats = self._logits.max((1, 2))
        return highest

    def peaks(self, concept: str) -> list[Peak]:
        """The strongest first, and never none."""
        if concept not in self._peaks:
            self._peaks[concept] = self._find_peaks(self._logits[self._head.places[concept]])
        return self._peaks[concept]

    def _find_peaks(self, logits: Floats) -> list[Peak]:
        shares = softmax(logits.ravel()).reshape(logits.shape)
        left, peaks = shares.copy(), list[Peak]()
        while len(peaks) < _MOST_PEAKS:
            row, column = divmod(int(left.argmax()), self._side)
            rows, columns = (slice(max(0, i - 1), min(self._side, i + 2)) for i in (row, column))
            near, mass = shares[rows, columns], float(left[rows, columns].sum())
            if peaks and mass < _LEAST_PEAK * peaks[0].mass:
                break
            if shares[row, column] >= near.max():  # else it is the flank of an earlier one
                point = _summit(logits[row], column), _summit(logits[:, column], row)
                peaks.append(Peak(point, mass))
            left[rows, columns] = 0
        return peaks

    def names_at(self, point: Point) -> Floats:
        """For each class, the probability that it is what lies at the point, if any does."""
        nameable, members = _nameable(self._head)
        names: Floats = members @ softmax(self._at(point)[nameable])
        return names

    def chance_at(self, concept: str, point: Point) -> float:
        return float(self.names_at(point)[self._head.places[concept]])

    def nearness(self, point: Point) -> Floats:
        """For each class, 1 where the map would put it, falling to 0 away from there.

        Only structures are labelled, so air and fat get a confident name too. This tells them apart.
        """
        nearness: Floats = np.minimum(np.exp(self._at(point) - self._highest) / _FULL_DENSITY, 1)
        return nearness

    def _at(self, point: Point) -> Floats:
        places = np.clip(np.array(point) * self._side - 0.5, 0, self._side - 1)
        across, down = np.maximum(1 - np.abs(places[:, None] - np.arange(self._side)), 0)
        logits: Floats = self._logits @ across @ down
        return logits


def _summit(line: Floats, highest: int) -> float:
    """Maps are trained to be Gaussians, so a parabola through three logits places a peak within its patch."""
    offset = 0.0
    if 0 < highest < len(line) - 1:
        before, top, after = map(float, line[highest - 1 : highest + 2])
        offset = (after - before) / max(2 * (2 * top - before - after), 1e-6)
    return round((highest + offset + 0.5) / len(line), 3)


@cache
def _nameable(head: Head) -> tuple[Mask, Floats]:
    """The classes that are no groups, and which of those belong to each class."""
    nameable = np.array([not CONCEPTS[concept].group for concept in head.classes])
    return nameable, np.array([head.masks[concept][nameable] for concept in head.classes], float)
