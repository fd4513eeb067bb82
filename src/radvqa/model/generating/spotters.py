"""A mark on the picture, and "Which structure is marked?"."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import dist

from radvqa.model.answerers.sightings import Sighting, is_usual
from radvqa.model.answerers.structures import name_at
from radvqa.model.context import Context
from radvqa.model.generating.proposal import DISTRACTORS, PROJECTIONS, Proposal
from radvqa.ontology.concepts import CONCEPTS, Concept, of_kind
from radvqa.ontology.options import overlap
from radvqa.results import Point

_OFF_LEVEL = 0.3
# Marks go wrong at a structure's edge, and on one that is spread thin, as ribs are. Set on validation images.
_AROUND, _LEAST_AROUND = ((0.03, 0), (-0.03, 0), (0, 0.03), (0, -0.03)), 0.4
_LEAST_MASS, _FULL_MASS = 0.2, 0.6
_SURELY_ELSEWHERE = 0.03  # the most that the model may give to a wrong option at the mark
_CLEAR_OF = 0.1  # on a projection, what lies nearer than this may be superimposed
# Added to an option's distance from the mark, in widths of the picture.
_OTHER_TISSUE, _UNSEEN, _UNUSUAL = 0.2, 0.45, 1.0


def propose_spotters(context: Context, seen: Sequence[Sighting], level: str | None) -> Iterator[Proposal]:
    for found in seen:
        if marked := _mark(found, context):
            clarity, mark = marked
            distractors = _neighbours(found.concept, mark, context, seen)
            fit = clarity * level_fit(found.concept, level) * (1 + len(distractors)) / (1 + DISTRACTORS)
            yield Proposal("spotter", found.concept.id, fit=fit, distractors=distractors, mark=mark)


def level_fit(concept: Concept, level: str | None) -> float:
    """Without a level, what everybody knows comes a little later."""
    if level is None:
        return 0.7 if concept.basic else 1.0
    return 1.0 if concept.basic == (level == "basic") else _OFF_LEVEL


def _mark(found: Sighting, context: Context) -> tuple[float, Point] | None:
    """The clearest point, with a score up to 1.

    The model must be sure both ways: of the place for the name, and of the name for the place.
    """
    if not context.passes([found.located]):
        return None
    maps, name, marks = context.maps["structure"], found.concept.id, []
    for peak in maps.peaks(name):
        draft, (x, y) = name_at(peak.point, context), peak.point
        if draft.guess == found.concept.text and context.passes(draft.claims) and peak.mass >= _LEAST_MASS:
            around = min(maps.chance_at(name, (x + dx, y + dy)) for dx, dy in _AROUND)
            if around >= _LEAST_AROUND:
                marks.append((draft.confidence**2 * around * min(1, peak.mass / _FULL_MASS), peak.point))
    return max(marks, default=None)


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
