"""Findings are only ever asserted. Seeing none is no evidence that none is there."""

from dataclasses import replace

from radvqa.model.answerers.facts import label
from radvqa.model.answerers.sightings import Sighting, likeliest, sides_of, sure_of
from radvqa.model.answerers.verdicts import Ground, Verdict, choice, combined, yes_or_no
from radvqa.model.beliefs import terms
from radvqa.model.context import Context
from radvqa.model.draft import Claim, Draft, Objection, cannot_tell
from radvqa.model.policy import text_of
from radvqa.model.questions import Question
from radvqa.ontology.concepts import Concept, implied, kind_of, lineage
from radvqa.ontology.intent import Term
from radvqa.ontology.writing import listed, with_article

ANY = "finding:abnormality"
NOT_SEEN = cannot_tell(
    "the model is not sure of such a finding, which is no evidence that none is there;"
    " it can say what is in view, and where"
)


def named(concept: Concept) -> str:
    return with_article(concept.id)


def finding(question: Question, context: Context) -> Draft | None:
    intent = question.intent
    asked = intent.asked or terms(ANY)
    if "finding" not in context.maps or any(kind_of(c) != "finding" for term in asked for c in term.concepts):
        return None
    verdicts = [finding_verdict(term, context) for term in asked]
    if intent.form == "yes/no":
        return yes_or_no(intent, combined(replace(intent, asked=asked), verdicts))
    if intent.form == "choice" and len({term.concepts for term in asked}) > 1:
        return choice([text_of(term) for term in asked], verdicts)
    ground = verdicts[0].yes
    if len(asked) > 1 and intent.form == "open":
        return None
    best = likeliest(asked[0], context)
    guess = ground.detail or named(best.concept)
    objection = ground.objection if ground.detail else NOT_SEEN
    statement = terms(best.concept.id)
    return Draft(guess, verdicts[0].chance, ground.claims, {}, statement, True, ground.points, objection)


def sure_findings(context: Context, within: frozenset[str] | None = None) -> list[Sighting]:
    """The finest that may be asserted. A parent stands in only where none of its children does."""
    # On an image that it cannot even place, anything unfamiliar would pass for a finding.
    if not context.passes(label("region", context.beliefs).claims):
        return []
    sure = [
        found
        for found in sure_of("finding", context)
        if within is None or within.intersection(lineage(found.concept.id))
    ]
    covered = implied(found.concept.parent for found in sure if found.concept.parent)
    finest = [found for found in sure if found.concept.id not in covered]
    # "An abnormality" says nothing but where.
    return [found for found in finest if found.concept.id != ANY or context.passes([found.located])]


def finding_verdict(term: Term, context: Context) -> Verdict:
    never = Ground(objection=NOT_SEEN)
    sure = sure_findings(context, term.concepts)
    if not sure:
        best = likeliest(term, context)
        return Verdict(best.chance, replace(never, objection=_backed_off(best, context)), never)
    claims: tuple[Claim, ...] = tuple(found.present for found in sure)
    chance = min(found.chance for found in sure)
    if term.side:
        sure = [found for found in sure if term.side in (sides_of(found, context) or ())]
        if not sure:
            return Verdict(1 - chance, never, never)
        claims += tuple(found.located for found in sure)
    points = tuple(dict.fromkeys(point for found in sure for point in found.points))
    return Verdict(chance, Ground(claims, points, listed([named(found.concept) for found in sure])), never)


def _backed_off(asked: Sighting, context: Context) -> Objection:
    """Where only a parent is sure, the reason says so."""
    above = lineage(asked.concept.id)[1:]
    parent = next((found for found in sure_findings(context) if found.concept.id in above), None)
    if parent is None:
        return NOT_SEEN
    return cannot_tell(
        f"the model sees {named(parent.concept)}, but is not sure of what kind; ask where it is"
    )
