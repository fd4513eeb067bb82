"""Questions about where one thing is."""

from dataclasses import replace

from radvqa.ontology.concepts import CONCEPTS
from radvqa.ontology.grammar.clause import Clause
from radvqa.ontology.grammar.findings import finding_terms
from radvqa.ontology.grammar.sentences import TWO_QUESTIONS
from radvqa.ontology.grammar.structures import has_sides
from radvqa.ontology.intent import Intent, Term

_THING = "(anatomy|finding|free)"


def locating_topic(clause: Clause) -> str | None:
    if clause.has("marked"):
        return None
    side_noun = "side" in clause.values("fact")
    if clause.fits("side (fact )?or (in )?(the |patient )*side "):
        return None if clause.fits("(this|it) (the |a )?side or ") else "side"
    if side_noun and not clause.has("side", "both"):
        return "side"
    if clause.fits(f"what anatomy (is|have|shown) .*{_THING} ") and any(
        map(has_sides, clause.named("anatomy"))
    ):
        return "side"
    if clause.has("where") or clause.fits("what fact .*finding "):
        return "where"
    if clause.fits(f"^find (the )?(side )?{_THING} ") or (
        clause.tokens[0].text == "which" and _is_bare(clause)
    ):
        return "where"
    if clause.fits("^shown the (side )?anatomy ") and clause.tokens[0].text == "show":
        return "where"
    definite = clause.fits(f"^(whether )?(is )?(the|this) (patient )?(side )?{_THING} ") and not clause.has(
        "what", "shown"
    )
    placed = clause.fits(f"{_THING} .*in (the |patient )*side ") or clause.fits(
        f"{_THING} (is )?(not )?side (fact )?$"
    )
    return "side" if definite and placed else None


def _is_bare(clause: Clause) -> bool:
    return clause.fits("^what (class )?is (the )?(side )?anatomy (?!or|comma)") and not clause.has("or")


def with_subtypes_as_findings(clause: Clause) -> Clause:
    """To ask where the pneumonia is, is to take it for granted, so the opacity can be pointed to."""
    tokens = [
        replace(each, role="finding", senses=each.broader) if each.broader else each for each in clause.tokens
    ]
    return Clause(tokens, pointed=clause.pointed)


def read_location(clause: Clause, topic: str) -> Intent:
    if clause.tokens[-1].role in ("of", "by") or "organ" in clause.values("fact"):
        return clause.free("position")  # "Where does the aorta come from?"
    named = clause.named("anatomy")
    for place in named if len(named) > 1 else ():
        if (
            place.link == "of"
            and place.token.of_kind("region")
            and topic == "side"
            and not clause.named("finding")
        ):
            clause.take_places(place.covers)  # "the left side of the chest"
    things = [term for _, term in finding_terms(clause)] or [
        clause.term(mention, mention.token.of_kind("structure")) for mention in clause.named("anatomy")
    ]
    if len(things) > 1 and clause.has("and") and things[0].concepts:
        clause.doubt(TWO_QUESTIONS)
    elif (
        len(things) > 1 or not things[0].concepts or things[0].negated or not _is_placeable(clause, things[0])
    ):
        return clause.free("position")
    clause.take(
        "where", "what", "fact", "find", "class", "main", "describe", *(["body"] if topic == "side" else [])
    )
    if topic == "where":
        return clause.intent("where", "open", things[:1])
    thing, sides = things[0], clause.values("side")
    if len(set(sides)) == 2 and clause.has("or"):
        clause.take("side", "or")
        return clause.intent("side", "choice", [replace(thing, side=None)])
    if clause.has("what") or not sides:
        return clause.intent("side", "open", [thing])
    negations = clause.left_over("not")
    if len(sides) > 1 or clause.has("no"):
        return clause.free("position")
    clause.take("side", "not")
    return replace(
        clause.intent("side", "yes/no", [replace(thing, side=sides[0])]), negated=len(negations) % 2 == 1
    )


def _is_placeable(clause: Clause, thing: Term) -> bool:
    """Not "the left liver", nor "the left side of the liver": sides are those of the body."""
    if clause.fits("fact of (the )?anatomy ") and "side" in clause.values("fact"):
        places = [mention for mention in clause.mentions if mention.link == "of"]
        return all(has_sides(place) or place.token.of_kind("region", "part") for place in places)
    structures = [CONCEPTS[concept] for concept in thing.concepts if CONCEPTS[concept].kind == "structure"]
    return not thing.side or all(structure.side == "paired" for structure in structures)
