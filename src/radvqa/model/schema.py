"""What a model's outputs mean. It is stored in the model's folder, so the code fixes no order.

A class of a head is one or more concepts joined by "/", such as "weighting:t1/contrast:gadolinium". A concept's
probability on a one-of head is the sum over the classes that imply it, so answers cannot contradict each other.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from radvqa.ontology.concepts import implied
from radvqa.ontology.intent import Term

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Head:
    """An image is in exactly one class of a one-of head, and in any number of an each-of head.

    `name` is that of its graph output. An each-of head also has a per-patch one, `map_name`.
    """

    name: str
    kind: Literal["one-of", "each-of"]
    classes: tuple[str, ...]
    temperature: float = 1.0

    @property
    def map_name(self) -> str:
        return f"{self.name}.map"

    @cached_property
    def masks(self) -> dict[str, Mask]:
        """For each concept that it can speak of, the classes that imply it."""
        masks: dict[str, Mask] = {}
        for place, name in enumerate(self.classes):
            for concept in implied(name.split("/")):
                masks.setdefault(concept, np.zeros(len(self.classes), bool))[place] = True
        return masks

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.classes)}

    def mask(self, term: Term) -> Mask | None:
        """The classes in which a term holds, or None if it is about something else."""
        known = [self.masks[concept] for concept in term.concepts if concept in self.masks]
        return np.logical_or.reduce(known) ^ term.negated if known else None

    def allowed(self, labels: Iterable[Term]) -> Mask:
        """The classes of a one-of head that labels leave. One that contradicts earlier ones is passed over."""
        allowed = np.ones(len(self.classes), bool)
        for mask in map(self.mask, labels):
            if mask is not None and (allowed & mask).any():
                allowed &= mask
        return allowed

    def truths(self, labels: Iterable[Term]) -> NDArray[np.int8]:
        """For each class of an each-of head: 1 if it holds, 0 if not, -1 if unknown. Earlier labels win."""
        truths = np.full(len(self.classes), -1, np.int8)
        for term in labels:
            if term.negated and (holds := self.mask(term)) is not None:
                truths[~holds & (truths < 0)] = 0
            elif len(term.concepts) == 1:
                places = [self.places[c] for c in implied(term.concepts) if c in self.places]
                if (truths[places] != 0).all():
                    truths[places] = 1
        return truths
