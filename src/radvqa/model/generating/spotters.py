"""A mark on the picture, and "Which structure is marked?"."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import dist

from radvqa.model.answerers.sightings import Sighting
from radvqa.model.answerers.structures import is_usual, name_at
from radvqa.model.context import Context
from radvqa.model.generating.proposal import DISTRACTORS, PROJECTIONS, Proposal
from radvqa.ontology.concepts import CONCEPTS, Concept, of_kind
from radvqa.ontology.options import overlap
from radvqa.results import Point

_OFF_LEVEL = 0.3
_SURELY_ELSEWHERE = 0.03  # the most that the model may give to a wrong option at the mark
_CLEAR_OF = 0.1  # on a projection, what lies nearer than this may be superimposed
# Added to an option's distance from the mark, in widths of the picture.
_OTHER_TISSUE, _UNSEEN, _UNUSUAL = 0.2, 0.45, 1.0


def propose_spotters(context: Context, seen: Sequence[Sighting], level: str | None) -> Iterator[Proposal]:
    for found in seen:
        if marked := _mark(found, context):
            mark, confidence = marked
            distractors = _neighbours(found.concept, mark, context, seen)
            fit = confidence**4 * level_fit(found.concept, level) * (1 + len(distractors)) / (1 + DISTRACTORS)
            yield Proposal("spotter", found.concept.id, fit=fit, distractors=distractors, mark=mark)


def level_fit(structure: Concept, level: str | None) -> float:
    """Without a level, what everybody knows comes a little later."""
    if level is None:
        return 0.7 if structure.basic else 1.0
    return 1.0 if structure.basic == (level == "basic") else _OFF_LEVEL


def _mark(found: Sighting, context: Context) -> tuple[Point, float] | None:
    """Only where the model is sure both ways: of the place for the name, and of the name for the place."""
    if not context.passes([found.located]):
        return None
    named = [(point, name_at(point, context)) for point in found.points]
    sure = [
        (point, draft.confidence)
        for point, draft in named
        if draft.guess == found.concept.text and context.passes(draft.claims)
    ]
    return max(sure, key=lambda each: each[1], default=None)


def _neighbours(answer: Concept, mark: Point, context: Context, seen: Sequence[Sighting]) -> tuple[str, ...]:
    """The nearest structures of a like tissue that the mark cannot also be on."""
    beliefs, maps = context.beliefs, context.maps["structure"]
    distances = {found.concept.id: min(dist(mark, point) for point in found.points) for found in seen}
    projected = beliefs.of_any(PROJECTIONS) > 0.5
    ranks = {}
    for other in of_kind("structure"):
        of_a_kind = (other.tissue == "bone") == (answer.tissue == "bone")
        if other.group or not (other.id in distances or set(other.applies_to) & set(answer.applies_to[:3])):
            continue
        hidden = other.id in answer.superimposed or distances.get(other.id, 1) < _CLEAR_OF or not of_a_kind
        if not (projected and hidden) and not overlap(other.id, answer.id):
            away = distances.get(other.id) or (_UNSEEN if is_usual(other.id, context) else _UNUSUAL)
            unlike = (not of_a_kind) + (other.tissue != answer.tissue) / 2
            ranks[other.id] = away + _OTHER_TISSUE * unlike - beliefs.of(other.id) / 10
    elsewhere = (
        other
        for other in sorted(ranks, key=ranks.__getitem__)
        if not beliefs.schema.find(other) or maps.chance_at(other, mark) < _SURELY_ELSEWHERE
    )
    return tuple(CONCEPTS[other].text for other in islice(elsewhere, DISTRACTORS))
