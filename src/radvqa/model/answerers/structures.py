"""What is in view, and what lies at a point."""

from dataclasses import replace

from radvqa.model.answerers.facts import fact_verdict
from radvqa.model.answerers.findings import finding_verdict
from radvqa.model.answerers.locating import NO_SIDE
from radvqa.model.answerers.sightings import Sighting, absence, sides_of, sighting, sure_of
from radvqa.model.answerers.verdicts import Ground, Verdict, any_of, choice, combined, yes_or_no
from radvqa.model.beliefs import terms
from radvqa.model.context import Context
from radvqa.model.draft import Claim, Draft, Objection, cannot_tell
from radvqa.model.policy import text_of
from radvqa.model.questions import Question
from radvqa.ontology.concepts import CONCEPTS, descendants, kind_of, lineage
from radvqa.ontology.intent import Term
from radvqa.results import Cause, Point

_LISTED = 0.95
_NO_POINT = cannot_tell("no point is marked; mark one, or ask which structures are in view")


def in_view(question: Question, context: Context) -> Draft | None:
    intent = question.intent
    verdicts = [_verdict(term, context) for term in intent.asked]
    known = [verdict for verdict in verdicts if verdict]
    if not known or len(known) < len(verdicts) or intent.form == "open":
        return None
    if intent.form == "choice":
        polar = [verdict.turned(term.negated) for term, verdict in zip(intent.asked, known, strict=True)]
        return choice([text_of(term) for term in intent.asked], polar)
    return yes_or_no(intent, combined(intent, known))


def sure_structures(context: Context, tissue: str | None = None) -> list[Sighting]:
    """Groups are left out, except one that is of the tissue in its own right, as the brain is an organ."""
    sure = sure_of("structure", context)
    return [s for s in sure if (s.concept.tissue == tissue if tissue else not s.concept.group)]


def listable(context: Context, tissue: str | None = None) -> list[Sighting]:
    """One wrong name makes a whole list wrong, so each must be surer than it need be alone."""
    return [found for found in sure_structures(context, tissue) if found.chance >= _LISTED]


def listing(question: Question, context: Context) -> Draft | None:
    if "structure" not in context.maps:
        return None
    intent = question.intent
    within = {concept for term in intent.asked for concept in term.concepts}
    sure = listable(context, intent.tissue)
    sure = [found for found in sure if not within or within.intersection(lineage(found.concept.id))]
    if not sure:
        nothing = cannot_tell(f"the model is sure of no {intent.tissue or 'structure'} in this picture")
        return Draft("none", 0.0, (), objection=nothing)
    return Draft(
        ", ".join(found.concept.text for found in sure),
        sure[-1].chance,
        tuple(found.present for found in sure),
        statement=terms(*(found.concept.id for found in sure)),
        points=tuple(found.points[0] for found in sure),
    )


def at_point(question: Question, context: Context) -> Draft | None:
    intent = question.intent
    if question.at is None and intent.asked:
        return in_view(question, context)
    if "structure" not in context.maps:
        return None
    if question.at is None:
        # "Which bone is this?" can do without a point, by naming all that are in view.
        return listing(question, context) if intent.tissue else Draft("unknown", 0.0, (), objection=_NO_POINT)
    draft = name_at(question.at, context)
    [name] = draft.statement[0].concepts
    if not intent.asked:
        return draft
    if any(
        kind_of(concept) != "structure" or term.side for term in intent.asked for concept in term.concepts
    ):
        return replace(draft, objection=cannot_tell("at a point, the model only names the structure"))
    verdicts = [_is_named(term, name, draft) for term in intent.asked]
    if intent.form == "choice":
        return choice([text_of(term) for term in intent.asked], verdicts)
    return replace(yes_or_no(intent, combined(intent, verdicts)), statement=())


def name_at(point: Point, context: Context) -> Draft:
    head, maps = context.beliefs.schema.head_for("structure"), context.maps["structure"]
    assert head is not None
    chances = maps.names_at(point) * maps.nearness(point) * context.beliefs.chances[head.name]
    ranked = [place for place in chances.argsort()[::-1] if not CONCEPTS[head.classes[place]].group][:4]
    best, *others = ((head.classes[place], float(chances[place])) for place in ranked)
    return Draft(
        CONCEPTS[best[0]].text,
        best[1],
        (Claim("point", best[1], best[0]),),
        {CONCEPTS[name].text: chance for name, chance in others},
        terms(best[0]),
        points=(point,),
    )


def _is_named(term: Term, name: str, draft: Draft) -> Verdict:
    ground = Ground(draft.claims, draft.points)
    if term.concepts.intersection(lineage(name)):
        return Verdict(draft.confidence, ground, Ground(objection=_unsure_of(term)))
    close = term.concepts.intersection(CONCEPTS[name].confused_with)
    no = replace(
        ground, verb="is", detail=f"the {draft.guess}", objection=_unsure_of(term) if close else None
    )
    return Verdict(min(1 - draft.confidence, 0.5), Ground(objection=_unsure_of(term)), no)


def _unsure_of(term: Term) -> Objection:
    return Cause.UNSURE, f"unsure whether that is the {text_of(term)}"


def _verdict(term: Term, context: Context) -> Verdict | None:
    kinds = {kind_of(concept) for concept in term.concepts}
    if kinds <= {"part", "region", "organ"}:
        return _part_in_view(term, context)
    if not kinds & context.maps.keys():
        return None
    if kinds == {"finding"}:
        return finding_verdict(term, context)
    named = sorted(concept for concept in term.concepts if kind_of(concept) == "structure")
    return any_of([_structure_in_view(concept, term.side, context) for concept in named])


def _structure_in_view(concept: str, side: str | None, context: Context) -> Verdict:
    if not context.beliefs.schema.find(concept):
        unknown = Ground(objection=cannot_tell(f'this model was not trained on "{CONCEPTS[concept].text}"'))
        return Verdict(0.0, unknown, unknown)
    found = sighting(concept, context)
    yes = Ground((found.present,), found.points if context.passes([found.located]) else ())
    if side and found.chance > 0.5:
        sides = sides_of(found, context)
        points = tuple(point for point, each in zip(found.points, sides or (), strict=False) if each == side)
        unseen = cannot_tell(f"the model sees a {found.concept.text}, but is not sure of the {side} one")
        objection = None if points else unseen if sides else NO_SIDE
        yes = Ground((found.present, found.located), points, objection=objection)
    return Verdict(found.chance, yes, Ground((absence(concept, context),)))


def _part_in_view(term: Term, context: Context) -> Verdict:
    """The main part is in view. Another surely is not only if it is far from the main one."""
    verdict = fact_verdict(term, context.beliefs)
    parts = {part for concept in term.concepts for part in (concept, *descendants(concept))}
    near = {other for part in parts for other in (*CONCEPTS[part].borders, *CONCEPTS[part].confused_with)}
    near |= {c.id for c in CONCEPTS.values() if parts.intersection(c.borders)} | {"part:whole-body"}
    # A model that lacks a part has its region.
    known = {next(filter(context.beliefs.schema.find, lineage(c)), c) for c in parts | near}
    claims = (*verdict.no.claims, Claim("region", 1 - context.beliefs.of_any(known)))
    doubt = f"the picture is not mainly of the {text_of(term)}, but some of it may be in view"
    return replace(verdict, no=replace(verdict.no, claims=claims, doubt=doubt))
