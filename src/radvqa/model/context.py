"""What is known of one image, for every answerer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from radvqa.images import Header
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Claim, Objection
from radvqa.model.encoder import Features
from radvqa.model.places import Maps
from radvqa.model.scope import Scope

NO_HEADER = Header("pixels")


@dataclass(frozen=True, eq=False)
class Context:
    """`beliefs` take the header in. `conflicts` has, by head, where the pixels confidently say otherwise."""

    features: Features
    beliefs: Beliefs
    scope: Scope
    header: Header = NO_HEADER
    conflicts: Mapping[str, Objection] = field(default_factory=dict)

    @property
    def is_radiology(self) -> bool:
        """With a header that states a modality, the pixels need only not say otherwise."""
        least = self.scope.least_radiology
        return bool(self.features.outputs["radiology"] >= (min(least, 0) if self.header.modality else least))

    @cached_property
    def maps(self) -> dict[str, Maps]:
        """By kind of concept: "structure" and "finding", or none from a model without such heads."""
        heads = {kind: self.beliefs.schema.head_for(kind) for kind in ("structure", "finding")}
        return {
            kind: Maps(head, self.features.outputs[head.map_name]) for kind, head in heads.items() if head
        }

    def threshold(self, claim: Claim) -> float | None:
        return self.scope.threshold(claim.kind, self.beliefs, claim.about)

    def passes(self, claims: Iterable[Claim]) -> bool:
        return all(
            (least := self.threshold(claim)) is not None and claim.support >= least for claim in claims
        )

    def believing(self, beliefs: Beliefs) -> "Context":
        return self if beliefs is self.beliefs else replace(self, beliefs=beliefs)
