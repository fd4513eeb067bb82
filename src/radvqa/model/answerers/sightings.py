"""One structure or finding on one image: whether it is there, where, and on which side."""

from dataclasses import dataclass
from statistics import mean, median

from radvqa.model.context import Context
from radvqa.model.draft import Claim
from radvqa.ontology.concepts import CONCEPTS, Concept, kind_of, lineage
from radvqa.ontology.intent import Term
from radvqa.results import Point

_SURE_PEAK, _SURE_LANDMARK, _SURE_VIEW = 0.7, 0.9, 0.9
_SURE_FURTHER_PEAK, _OFF_MIDLINE = 0.95, 0.05
_ENOUGH_MASS, _UNUSUAL = 0.5, 0.1
# The views that are shown as if facing the patient. A limb or a breast has no midline, and a scintigram may
# be from behind.
_FACING = ("plane:axial", "plane:coronal", "plane:frontal")
_NO_MIDLINE = ("region:limb", "region:breast", "part:fetus", "part:scrotum")
_ANY_WAY = ("modality:ultrasound", "modality:nuclear")


@dataclass(frozen=True)
class Sighting:
    """`chance` is that it is there, and `placed` that it also lies at the first of `points`."""

    concept: Concept
    chance: float
    placed: float
    points: tuple[Point, ...]

    @property
    def present(self) -> Claim:
        return Claim(self.concept.kind, self.chance, self.concept.id)

    @property
    def located(self) -> Claim:
        return Claim(f"{self.concept.kind} place", self.placed)


def chance_of(concept: str, context: Context) -> float:
    """A finding is only looked for where it applies, and the output for any abnormality must agree."""
    beliefs, top = context.beliefs, lineage(concept)[-1]
    if kind_of(concept) != "finding":
        return beliefs.of(concept)
    return beliefs.of(concept) * beliefs.applies(concept) * (beliefs.of(top) if top != concept else 1)


def sighting(concept: str, context: Context) -> Sighting:
    entry, chance = CONCEPTS[concept], chance_of(concept, context)
    maps = context.maps[entry.kind]
    peaks = maps.peaks(concept)
    if entry.kind == "finding":
        points = [peak.point for peak in peaks[:2] if peak.mass >= peaks[0].mass / 2]
        return Sighting(entry, chance, chance * min(1, peaks[0].mass / _ENOUGH_MASS), tuple(points))
    named = [(maps.chance_at(concept, peak.point), peak.point) for peak in peaks]
    sure = [each for each in named if each[0] >= _SURE_PEAK] or named[:1]
    # Only the first point has a threshold in the scope, and further ones are more often astray.
    further = [point for named_so, point in sure[1:] if named_so >= _SURE_FURTHER_PEAK]
    return Sighting(entry, chance, chance * sure[0][0], (sure[0][1], *further))


def is_usual(structure: str, context: Context) -> bool:
    return context.beliefs.applies(structure) > _UNUSUAL


def absence(structure: str, context: Context) -> Claim:
    """Where it is usual, "no" needs proof that the model finds this very structure when it is there."""
    chance = max(map(context.beliefs.of, (structure, *CONCEPTS[structure].borders)))
    return Claim("no structure", 1 - chance, structure if is_usual(structure, context) else None)


def likeliest(term: Term, context: Context) -> Sighting:
    """Of the concepts that a term may mean, and that the model has."""
    known = [
        c for c in sorted(term.concepts) if kind_of(c) in context.maps and context.beliefs.schema.find(c)
    ]
    return sighting(max(known, key=lambda concept: chance_of(concept, context)), context)


def sure_of(kind: str, context: Context) -> list[Sighting]:
    """All of a kind that may be asserted, the surest first."""
    head = context.beliefs.schema.head_for(kind)
    if head is None:
        return []
    likely = [
        c for c, chance in zip(head.classes, context.beliefs.chances[head.name], strict=True) if chance > 0.5
    ]
    sure = [c for c in likely if context.passes([Claim(kind, chance_of(c, context), c)])]
    return sorted((sighting(concept, context) for concept in sure), key=lambda each: -each.chance)


def faces_patient(context: Context) -> bool:
    beliefs = context.beliefs
    doubts = (beliefs.of("display:turned"), beliefs.of_any(_NO_MIDLINE), beliefs.of_any(_ANY_WAY))
    return min(beliefs.of_any(_FACING), 1 - max(doubts)) >= _SURE_VIEW


def midline(context: Context) -> float | None:
    """Its x, from the structures on it and the pairs around it: a picture is seldom centred."""
    head = context.beliefs.schema.head_for("structure")
    if head is None or not faces_patient(context):
        return None
    landmarks = []
    for name, chance in zip(head.classes, context.beliefs.chances[head.name], strict=True):
        concept = CONCEPTS[name]
        if chance >= _SURE_LANDMARK and not concept.group and concept.side in ("midline", "paired"):
            across = [x for x, _ in sighting(name, context).points]
            if concept.side == "midline":
                landmarks += 2 * [mean(across)]
            elif max(across) - min(across) > 2 * _OFF_MIDLINE:
                landmarks.append((max(across) + min(across)) / 2)
    return median(landmarks) if landmarks else None


def sides_of(found: Sighting, context: Context) -> list[str] | None:
    """For each point "left", "right" or "midline", as the patient's. None where that cannot be told."""
    if found.concept.side == "midline":
        return len(found.points) * ["midline"]
    if (middle := midline(context)) is None:
        return None
    offsets = [x - middle for x, _ in found.points]
    sides = ["midline" if abs(dx) < _OFF_MIDLINE else "left" if dx > 0 else "right" for dx in offsets]
    # A liver on the left is far more often a mirrored picture than a rare patient.
    return None if {found.concept.side, sides[0]} == {"left", "right"} else sides
