"""The probability of every class of every head, and sums over them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod
from typing import Self

import numpy as np

from radvqa.model.runtime import Arrays, Floats, sigmoid, softmax
from radvqa.model.schema import Head, Mask, Meaning, Schema
from radvqa.ontology.concepts import CONCEPTS, Concept, lineage, primary
from radvqa.ontology.intent import Term

_SHARPNESS = 6


def terms(*concepts: str) -> tuple[Term, ...]:
    """That each holds."""
    return tuple(Term(frozenset([concept])) for concept in concepts)


@dataclass(frozen=True, eq=False)
class Beliefs:
    schema: Schema
    chances: dict[str, Floats]

    @classmethod
    def from_logits(cls, schema: Schema, outputs: Arrays) -> Self:
        chances = {}
        for head in schema.heads:
            logits = outputs[head.name] / head.temperature
            # A group is at least as likely as any of its members.
            chances[head.name] = (
                softmax(logits) if head.kind == "one-of" else (_members(head) * sigmoid(logits)).max(1)
            )
        return cls(schema, chances)

    @classmethod
    def of_series(cls, slices: Sequence[Self]) -> Self:
        """Slices that leave a one-of head in doubt, as the outermost do, count for little on it."""
        schema, chances = slices[0].schema, {}
        for head in schema.heads:
            stacked = np.array([beliefs.chances[head.name] for beliefs in slices])
            weights = stacked.max(1) ** _SHARPNESS if head.kind == "one-of" else None
            chances[head.name] = np.average(stacked, 0, weights)
        return cls(schema, chances)

    @cached_property
    def vector(self) -> Floats:
        return np.concatenate([self.chances[head.name] for head in self.schema.one_of])

    def of(self, concept: str) -> float:
        """0 for a concept that no head speaks of."""
        if not (found := self.schema.find(concept)):
            return 0.0
        head, name = found
        chances = self.chances[head.name]
        return min(
            1.0, float(chances @ head.masks[name] if head.kind == "one-of" else chances[head.places[name]])
        )

    def of_any(self, concepts: Iterable[str]) -> float:
        return self.of_all([Term(frozenset(concepts))])

    def of_all(self, statement: Iterable[Term], *, loosely: bool = False) -> float:
        """The probability that all the terms hold; `loosely`, that they or values confused with them do."""
        statement, others = [*statement], 1.0
        for term in statement:
            heads = [found[0] for found in map(self.schema.find, term.concepts) if found]
            if not heads or heads[0].kind == "each-of":
                holds = max(map(self.of, term.concepts))
                others *= 1 - holds if term.negated else holds
        return others * self.probability(self.schema.meaning(statement, loosely=loosely))

    def probability(self, meaning: Meaning) -> float:
        return min(1.0, float(prod(self.chances[head] @ mask for head, mask in meaning.items())))

    def applies(self, concept: str) -> float:
        conditions = CONCEPTS[concept].applies_to
        return self.of_any(conditions) if conditions else 1.0

    def rival(self, concept: str) -> tuple[str | None, float]:
        """The likeliest concept that rules out a one-of concept and all that it is confused with.

        A rare value is improbable on any image, so its low probability shows nothing. A sure rival does.
        """
        names, masks, head = _rivals(self.schema, concept)
        if not names:
            return None, 0.0
        chances = masks @ self.chances[head]
        return names[chances.argmax()], min(1.0, float(chances.max()))

    def given(self, meaning: Meaning) -> "Beliefs":
        chances = dict(self.chances)
        for head, mask in meaning.items():
            weights = (chances[head] + 1e-12) * (mask + 1e-6)
            chances[head] = weights / weights.sum()
        return Beliefs(self.schema, chances)

    def likeliest(self, kind: str) -> Concept:
        return max(primary(kind), key=lambda concept: self.of(concept.id))

    def likeliest_classes(self) -> dict[str, int]:
        """One a one-of head, chosen from the coarse to the fine, so that it agrees with the plain answers."""
        narrowed = self
        for kind in ("modality", "weighting", "contrast", "plane", "region"):
            if kind != "weighting" or narrowed.of("modality:mri") > 0.5:
                narrowed = narrowed.given(self.schema.meaning(terms(narrowed.likeliest(kind).id)))
        return {head.name: int(narrowed.chances[head.name].argmax()) for head in self.schema.one_of}


@cache
def _members(head: Head) -> Mask:
    return np.array([head.masks[concept] for concept in head.classes])


@cache
def _rivals(schema: Schema, concept: str) -> tuple[list[str], Mask, str]:
    """A concept that no head has is ruled out with its parent."""
    known = next(filter(schema.find, lineage(concept)), None)
    for name, taken in schema.meaning(terms(known) if known else (), loosely=True).items():
        [head] = (head for head in schema.heads if head.name == name)
        rivals = [other for other in sorted(head.masks) if not (head.masks[other] & taken).any()]
        return rivals, np.array([head.masks[other] for other in rivals]), name
    return [], np.zeros(0, bool), ""
