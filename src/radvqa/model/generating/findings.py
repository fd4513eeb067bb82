"""Questions on findings: answered where one was validated, and otherwise left to a person."""

from collections.abc import Iterator

from radvqa.model.answerers.findings import ANY, sure_findings
from radvqa.model.answerers.sightings import chance_of
from radvqa.model.context import Context
from radvqa.model.generating.proposal import DISTRACTORS, LIKELY, PROJECTIONS, SECTIONS, Proposal
from radvqa.ontology.concepts import Concept, lineage, of_kind
from radvqa.ontology.options import are_both_defensible
from radvqa.ontology.writing import with_article

_IMPLAUSIBLE = 0.03
_SIDES = ("left", "right", "both sides")
_SKELETAL = {"tissue:bone", "tissue:joint"}
_SHOWN_ON_FILM = {*_SKELETAL, "structure:lung", "structure:heart", "structure:bowel", "structure:breast"}


def propose_findings(context: Context) -> Iterator[Proposal]:
    sure = [found.concept for found in sure_findings(context) if found.concept.id != ANY]
    others = [
        concept
        for concept in of_kind("finding")
        if _is_worth_looking_for(concept, context)
        and not any(are_both_defensible(concept.id, found.id) for found in sure)
    ]
    # A list of findings would stand out among single wrong options.
    if len(sure) == 1 and not sure[0].group and ANY in lineage(sure[0].id):
        wrong = [concept.id for concept in others if chance_of(concept.id, context) < _IMPLAUSIBLE]
        wrong.sort(key=lambda concept: -chance_of(concept, context))
        yield Proposal("finding", sure[0].id, distractors=tuple(map(with_article, wrong[:DISTRACTORS])))
    for concept in sure:
        yield Proposal("finding-present", concept.id, (concept.id,), says="yes")
        yield Proposal("finding-place", concept.id, (concept.id,))
        if _can_be_on_either_side(concept):
            yield Proposal("finding-side", concept.id, (concept.id,), distractors=_SIDES)
    for concept in others:
        fit = 1 + chance_of(concept.id, context)
        yield Proposal("finding-present", concept.id, (concept.id,), fit, for_person=True)
    yield Proposal("diagnosis", "diagnosis", for_person=True)
    yield Proposal("pathology", "diagnosis", for_person=True)
    if not sure:
        yield Proposal("normal", "diagnosis", for_person=True)


def _can_be_on_either_side(finding: Concept) -> bool:
    sites = {*finding.sites, *finding.beside}
    sided = {"structure:brain", "structure:lung", "structure:kidney"}
    return bool(sites & sided) and not finding.enlarges and finding.name != "midline-shift"


def _is_worth_looking_for(finding: Concept, context: Context) -> bool:
    """Whether it belongs to this part of the body, and shows on this kind of image."""
    beliefs, sites = context.beliefs, {*finding.sites, *finding.beside}
    places = finding.applies_to[:1] or (("region:limb", "region:spine") if sites & _SKELETAL else ())
    if finding.group or not places or beliefs.of_any(places) < LIKELY:
        return False
    return beliefs.of_any((*SECTIONS, *PROJECTIONS) if sites & _SHOWN_ON_FILM else SECTIONS) >= LIKELY
