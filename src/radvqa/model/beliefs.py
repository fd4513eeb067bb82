"""The probability of every leaf, and sums over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Self

import numpy as np

from radvqa.facts.meaning import Meaning, meaning_of
from radvqa.facts.vocabulary import AXES, Value, primary_values
from radvqa.model.runtime import Floats, softmax

AXIS_ENDS = np.cumsum([len(leaves) for leaves in AXES.values()])[:-1]


@dataclass(frozen=True)
class Beliefs:
    axes: dict[str, Floats]

    @classmethod
    def from_logits(cls, logits: Floats, temperatures: Mapping[str, float]) -> Self:
        parts = zip(AXES, np.split(logits, AXIS_ENDS), strict=True)
        return cls({axis: softmax(part / temperatures[axis]) for axis, part in parts})

    @classmethod
    def mean(cls, several: Iterable[Self]) -> Self:
        listed = list(several)
        return cls({axis: np.mean([beliefs.axes[axis] for beliefs in listed], axis=0) for axis in AXES})

    @property
    def vector(self) -> Floats:
        return np.concatenate(list(self.axes.values()))

    def probability(self, meaning: Meaning) -> float:
        return min(
            1.0, float(prod(self.axes[axis] @ _indicator(axis, held) for axis, held in meaning.items()))
        )

    def of(self, *names: str, loosely: bool = False) -> float:
        """The probability that all the named values hold."""
        return self.probability(meaning_of(names, loosely=loosely))

    def given(self, meaning: Meaning) -> "Beliefs":
        axes = dict(self.axes)
        for axis, leaves in meaning.items():
            weights = (axes[axis] + 1e-12) * (_indicator(axis, leaves) + 1e-6)
            axes[axis] = weights / weights.sum()
        return Beliefs(axes)

    def likeliest(self, fact: str) -> Value:
        return max(primary_values(fact), key=lambda value: self.of(value.name))

    def likeliest_leaves(self) -> dict[str, str]:
        """One leaf an axis, chosen from the coarse to the fine, so that it agrees with the plain answers."""
        narrowed = self
        for fact in ("modality", "weighting", "contrast", "plane"):
            if fact != "weighting" or narrowed.of("mri") > 0.5:
                narrowed = narrowed.given(meaning_of([narrowed.likeliest(fact).name]))
        return {axis: AXES[axis][chances.argmax()] for axis, chances in narrowed.axes.items()}


@cache
def _indicator(axis: str, leaves: frozenset[str]) -> Floats:
    return np.array([leaf in leaves for leaf in AXES[axis]], dtype=np.float64)
