"""Where a structure or finding is, and on which side."""

from dataclasses import replace

from radvqa.model.answerers.findings import NOT_SEEN, named, sure_findings
from radvqa.model.answerers.sightings import Sighting, absence, faces_patient, likeliest, sides_of
from radvqa.model.answerers.verdicts import Ground, Verdict, yes_or_no
from radvqa.model.context import Context
from radvqa.model.draft import Draft, cannot_tell
from radvqa.model.questions import Question
from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import Term
from radvqa.ontology.writing import listed
from radvqa.results import Cause

NO_SIDE = cannot_tell("the patient's left and right cannot be told on this picture")
_UPPER, _LOWER = 0.4, 0.6


def where(question: Question, context: Context) -> Draft | None:
    if (found := _subject(question, context)) is None:
        return None
    term, sides = question.intent.asked[0], sides_of(found, context)
    draft = _draft(found, context)
    if term.side:
        points = tuple(p for p, side in zip(found.points, sides or (), strict=False) if side == term.side)
        if not points:
            missing = cannot_tell(f"the model sees no {found.concept.text} on the patient's {term.side}")
            return replace(draft, objection=draft.objection or (missing if sides else NO_SIDE))
        found, sides = replace(found, points=points), [term.side]
    words = [_side_words(found, sides)] if sides and faces_patient(context) else []
    text = ", ".join([*words, *_height_words(found, alone=not words)])
    if found.concept.kind == "finding":
        text = f"{named(found.concept)}, {text}"
    return replace(draft, guess=text, points=found.points)


def side(question: Question, context: Context) -> Draft | None:
    if (found := _subject(question, context)) is None:
        return None
    intent, sides, draft = question.intent, sides_of(found, context), _draft(found, context)
    lateral = set(sides or ()) - {"midline"}
    # The liver reaches across the midline, and is still on the right.
    if sides and found.concept.side in lateral:
        lateral = {found.concept.side}
    objection = draft.objection or (None if sides else NO_SIDE)
    if not lateral and found.concept.side != "midline":
        objection = objection or cannot_tell("it lies too near the midline to be given a side")
    asked = intent.asked[0]
    if intent.form != "yes/no" or not asked.side:
        text = "both sides" if len(lateral) == 2 else min(lateral, default="midline")
        return replace(draft, guess=text, objection=objection)
    yes = Ground(draft.claims, found.points, objection=objection)
    # What is seen on one side may be on the other too, unseen, unless the body has only one.
    single = found.concept.kind == "structure" and found.concept.side in ("left", "right")
    seen = cannot_tell(f"the model sees it elsewhere, which does not rule it out on the {asked.side}")
    no = replace(yes, objection=objection or (None if single else seen))
    verdict = Verdict(found.placed if asked.side in lateral else 1 - max(found.placed, 0.5), yes, no)
    return replace(yes_or_no(intent, verdict.turned(asked.negated)), statement=())


def _subject(question: Question, context: Context) -> Sighting | None:
    asked = question.intent.asked
    one_thing = len({term.concepts for term in asked}) == 1
    if one_thing and context.maps.keys() & set(map(kind_of, asked[0].concepts)):
        # "Where is the lesion?" is about whichever finding is sure.
        sure = sure_findings(context, asked[0].concepts)
        return sure[0] if sure else likeliest(asked[0], context)
    return None


def _draft(found: Sighting, context: Context) -> Draft:
    objection, concept = None, found.concept
    if concept.kind == "finding" and found not in sure_findings(context, frozenset([concept.id])):
        objection = NOT_SEEN
    elif concept.kind == "structure" and context.passes([absence(concept.id, context)]):
        objection = Cause.FALSE_PREMISE, f"false premise: the model sees no {concept.text} in this picture"
    statement = (Term(frozenset([concept.id])),)
    claims = (found.present, found.located)
    return Draft("not found", found.placed, claims, {}, statement, True, found.points, objection)


def _side_words(found: Sighting, sides: list[str]) -> str:
    lateral = set(sides) - {"midline"}
    if found.concept.side in lateral:
        return f"on the patient's {found.concept.side}"
    if len(lateral) == 2:
        return "on both sides"
    return f"on the patient's {lateral.pop()}" if lateral and sides[0] != "midline" else "near the midline"


def _height_words(found: Sighting, *, alone: bool) -> list[str]:
    """Never the picture's left or right, which would be taken for the patient's."""
    heights = {(y >= _UPPER) + (y > _LOWER) for _, y in found.points}
    names = [("upper part", "middle", "lower part")[height] for height in sorted(heights)]
    return [f"in the {listed(names)} of the picture"] if alone or len(names) == 1 else []
