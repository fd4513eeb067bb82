"""What a model's outputs mean. It is stored in the model's folder, so the code fixes no order.

A class of a head is one or more concepts joined by "/", such as "weighting:t1/contrast:gadolinium". On a
one-of head a concept's probability is the sum over the classes that imply it, so answers cannot contradict
each other.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from radvqa.ontology.concepts import CONCEPTS, implied
from radvqa.ontology.intent import Term

Mask = NDArray[np.bool_]
Meaning = Mapping[
    str, Mask
]  # a statement, as the classes that it allows on each one-of head that it speaks of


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
        """The one-of classes that labels leave. One that contradicts earlier ones is passed over."""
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


@dataclass(frozen=True, eq=False)
class Schema:
    """`aliases` name, for a concept that no head has, one that stands in for it."""

    heads: tuple[Head, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def one_of(self) -> tuple[Head, ...]:
        return tuple(head for head in self.heads if head.kind == "one-of")

    @cached_property
    def _head_of(self) -> dict[str, Head]:
        return {concept: head for head in self.heads for concept in head.masks}

    def find(self, concept: str) -> tuple[Head, str] | None:
        """The head that speaks of a concept, and the name by which it does."""
        concept = self.aliases.get(concept, concept)
        return (self._head_of[concept], concept) if concept in self._head_of else None

    def head_for(self, kind: str) -> Head | None:
        return self._head_of_kind.get(kind)

    @cached_property
    def _head_of_kind(self) -> dict[str, Head]:
        return {CONCEPTS[concept].kind: head for concept, head in self._head_of.items()}

    def meaning(self, terms: Iterable[Term], *, loosely: bool = False) -> Meaning:
        """That all the terms hold. What no one-of head speaks of is left out."""
        meaning: dict[str, Mask] = {}
        for term in terms:
            near = (other for c in term.concepts if loosely for other in CONCEPTS[c].confused_with)
            found = [*filter(None, map(self.find, sorted(term.concepts)))]
            if found and (head := found[0][0]).kind == "one-of":
                names = {name for _, name in found}.union(() if term.negated else near)
                mask = head.mask(Term(frozenset(names), term.negated))
                assert mask is not None
                meaning[head.name] = meaning.get(head.name, mask) & mask
        return meaning
