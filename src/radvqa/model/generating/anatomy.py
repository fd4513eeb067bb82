"""Questions on what is in view, and where."""

from collections.abc import Iterator, Sequence

from radvqa.model.answerers.sightings import Sighting, absence, is_usual
from radvqa.model.context import Context
from radvqa.model.generating.proposal import DISTRACTORS, LIKELY, SECTIONS, Proposal
from radvqa.model.generating.spotters import level_fit
from radvqa.ontology.concepts import CONCEPTS, Concept, lineage, of_kind
from radvqa.ontology.options import are_both_defensible, kinship

_SURELY_ABSENT = 0.03
_SIDES = {"left": ("right", "midline"), "right": ("left", "midline")}


def propose_anatomy(context: Context, seen: Sequence[Sighting], level: str | None) -> Iterator[Proposal]:
    missing = _absent(context, seen)
    for found in seen:
        concept, fit = found.concept, found.chance**4 * level_fit(found.concept, level)
        # Where nothing can be denied, as on most films, yes would always be the answer.
        yield Proposal("in-view", concept.id, (concept.id,), fit * (0.7 if missing else 0.2), says="yes")
        yield Proposal("structure-place", concept.id, (concept.id,), fit)
        yield Proposal("appearance", f"{concept.id} looks", (concept.id,), for_person=True)
        if concept.side in _SIDES:
            yield Proposal("structure-side", concept.id, (concept.id,), fit, _SIDES[concept.side])
    for absent in missing:
        company = sorted(seen, key=lambda found: (-_likeness(found.concept, absent), -found.chance))
        present = company[:DISTRACTORS]
        # One that fits in with the others cannot be picked without looking.
        fit = level_fit(absent, level) * (1 + sum(_likeness(each.concept, absent) for each in present)) / 7
        yield Proposal("in-view", absent.id, (absent.id,), min(fit, 1), says="no")
        if len(present) >= 2:
            options = (absent.id, *(found.concept.id for found in present))
            yield Proposal("not-in-view", absent.id, options, min(fit, 1))
    if not seen:
        yield from _for_a_person(context)


def _likeness(one: Concept, other: Concept) -> int:
    alike = (one.tissue == other.tissue) + (one.applies_to[:1] == other.applies_to[:1])
    return min(2, alike + kinship(one.id, other.id))


def _absent(context: Context, seen: Sequence[Sighting]) -> list[Concept]:
    """Usual for the part, yet surely not in view. A film holds organs that cannot be made out on it."""
    beliefs = context.beliefs
    sectional, of_limb = (beliefs.of_any(images) >= LIKELY for images in (SECTIONS, ["region:limb"]))
    return [
        concept
        for concept in of_kind("structure")
        if seen
        and not concept.group
        and (sectional or (of_limb and concept.tissue == "bone"))
        and beliefs.of(concept.id) < _SURELY_ABSENT
        and is_usual(concept.id, context)
        and context.passes([absence(concept.id, context)])
        and not any(are_both_defensible(concept.id, found.concept.id) for found in seen)
    ]


def _for_a_person(context: Context) -> Iterator[Proposal]:
    """A slice can miss any structure of its part, so none is taken for granted."""
    beliefs = context.beliefs
    sectional = beliefs.of_any(SECTIONS) >= LIKELY
    yield Proposal("structures", "structures", for_person=True)
    for concept in of_kind("structure"):
        # A model that lacks a part has its region. An arm or a leg is too long for that to help.
        home = lineage(concept.applies_to[0])[:2] if concept.applies_to else ()
        known = [place for place in home if beliefs.schema.find(place)][:1]
        fits = known and beliefs.of(known[0]) >= LIKELY and not concept.group
        if fits and (sectional or concept.tissue == "bone") and CONCEPTS[known[0]].parent != "region:limb":
            yield Proposal("in-view", concept.id, (concept.id,), for_person=True)
