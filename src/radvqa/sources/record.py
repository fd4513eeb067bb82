"""What every source yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from radvqa.datasets import Example
from radvqa.ontology.concepts import kind_of, lineage
from radvqa.ontology.intent import Term
from radvqa.sources.declaration import Declaration

Points = Mapping[str, tuple[tuple[float, float], ...]]


@dataclass(frozen=True, eq=False)
class Record:
    """One image. `labels` say what holds of it and what does not, the most trusted first.

    `points` lie on structures and findings, by concept, as fractions from the top left. `questions` are by
    split, since some datasets ask about one image in several.
    """

    source: str
    id: str
    image: Path
    split: str
    patient: str | None = None
    labels: tuple[Term, ...] = ()
    points: Points = field(default_factory=dict)
    questions: Mapping[str, tuple[Example, ...]] = field(default_factory=dict)

    @property
    def is_described(self) -> bool:
        """Whether its structures were labelled, and not only one fact or finding."""
        return any(kind_of(concept) == "structure" for concept in self.points)

    def points_on(self, concept: str) -> list[tuple[float, float]]:
        return [point for name, points in self.points.items() if concept in lineage(name) for point in points]


@dataclass(frozen=True)
class Source:
    name: str
    declaration: Declaration
    records: list[Record]
    split_options: Mapping[str, Any] = field(default_factory=dict)  # how a table was split
