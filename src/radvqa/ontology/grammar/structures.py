"""Questions about anatomy: what is in view, where it is, and what is at a point."""

from dataclasses import replace
from itertools import takewhile

from radvqa.ontology.concepts import CONCEPTS, descendants
from radvqa.ontology.grammar.clause import Clause, opposite
from radvqa.ontology.grammar.lexicon import CONCEPT_ROLES, Token
from radvqa.ontology.grammar.logic import Group, choice, groups_of, is_choice, yes_or_no
from radvqa.ontology.grammar.mentions import Mention
from radvqa.ontology.intent import OUT_OF_SCOPE, Intent, Term

_TISSUES = ("organ", "bone", "vessel", "muscle")
_IS_THIS = "(this|it) (is )?((not|either|except|in|the|a|side|class|marked|comma|what) )*anatomy "


def _tissue(clause: Clause) -> str | None:
    return next((value for value in clause.values("class") if value in _TISSUES), None)


def asks_identity(clause: Clause) -> bool:
    """Whether it asks what something is, and not whether it can be seen."""
    if clause.has("marked") or clause.fits("(this|the|what) class .*anatomy "):
        return not (clause.fits("what class .*shown ") and not clause.has("marked"))
    if clause.pointed and clause.fits("anatomy (shown )?it $"):
        return True  # "Is the liver here?"
    if clause.has("shown", "have", "find", "absent") or clause.fits("what .*in |image no "):
        return False
    located = clause.fits("anatomy .*(in|it) ") or any(token.text == "any" for token in clause.tokens)
    return clause.fits(_IS_THIS) or not located


def asks_what_is_at(clause: Clause) -> bool:
    of_a_spot = {*clause.values("fact")} <= {"part", "region"} and not clause.has("main", "body", "scanned")
    spot_noun = clause.has("class") or clause.fits("this fact |fact of (the )?anatomy ")
    bare = means_the_point(clause) and not clause.has("fact", "describe", *CONCEPT_ROLES)
    return clause.has("marked") or (clause.pointed and of_a_spot and (spot_noun or bare))


def means_the_point(clause: Clause) -> bool:
    """Whether "this" or "here" is what lies at the given point. In "this scan" it is not."""
    return clause.pointed and clause.fits(
        "(marked|it|this(?! (anatomy |technique )*(image|technique|patient))) "
    )


def without_looks(tokens: list[Token]) -> list[Token]:
    """With a point, "bright" adds nothing to "What is this bright structure?"."""
    if [token.role for token in tokens[:3]] not in (["what", "is", "this"], ["what", "is", "the"]):
        return tokens
    looks = list(takewhile(lambda token: token.value == "appearance" or token.role == "enlarged", tokens[3:]))
    rest = tokens[3 + len(looks) :]
    return [*tokens[:3], *rest] if rest and rest[0].role in ("class", "fact") else tokens


def _needs_point(clause: Clause) -> None:
    if clause.has("marked") and not clause.pointed:
        clause.doubt("the model does not read arrows or labels: give the point with the question")
    clause.take("marked")


def read_identity(clause: Clause) -> Intent:
    things = clause.named("anatomy")
    if clause.fits("anatomy (is )?a class "):
        return clause.free("knowledge")  # "Is the liver an organ?"
    _needs_point(clause)
    if clause.fits("side or (the )?side anatomy ") and len(things) == 1:
        clause.take("side", "or", "class")
        term = clause.term(things[0], things[0].token.of_kind("structure"))
        sides = [replace(term, side=side) for side in ("left", "right")]
        return clause.intent("at", "choice", sides) if term.concepts else clause.free("position")
    if any(not mention.is_structure for mention in things):
        return clause.free("anatomy")
    clause.take("class", "find")
    groups = _groups(clause, things)
    if groups is None or any(group.joint == "and" and not group.negated for group in groups):
        return clause.free("anatomy")
    if is_choice(clause, groups):
        return choice(clause, "at", groups, _tissue(clause))
    return replace(yes_or_no(clause, "at", groups), tissue=_tissue(clause))


def read_in_view(clause: Clause) -> Intent:
    things = clause.named("anatomy")
    of_patient = clause.has("have") and not clause.has("image", "technique", "this", "it", "shown")
    if of_patient or clause.has("except") or clause.fits("have patient |patient (have|absent|no) "):
        return clause.free("anatomy")  # a spleen that is out of view may well be there
    clause.take("find", "scanned")
    picks = clause.has("what")
    denied = clause.left_over("not", "absent") if picks else {}
    clause.take_places(denied)
    groups = _groups(clause, things)
    if groups is None:
        return clause.free("position")
    if picks and is_choice(clause, groups):
        clause.take("class")
        intent = choice(clause, "in-view", groups)
        return replace(intent, asked=tuple(map(opposite, intent.asked))) if len(denied) % 2 else intent
    if len(groups) == 1 and clause.has("both") and not groups[0].terms[0].side:
        if groups[0].negated:
            return clause.free("count")
        groups[0].terms = [replace(groups[0].terms[0], side=side) for side in ("left", "right")]
    clause.take("both")
    return yes_or_no(clause, "in-view", groups)


def _groups(clause: Clause, things: list[Mention]) -> list[Group] | None:
    """None where one thing is related to another, as in "the liver in the abdomen"."""
    asked: list[tuple[Mention, Term]] = []
    for mention in things:
        concepts = mention.token.of_kind("structure", "part", "region")
        if not concepts or (mention.side and not has_sides(mention)):
            return None
        asked.append((mention, clause.term(mention, concepts)))
    groups = groups_of(clause, asked)
    return groups if all(len(group.terms) == 1 for group in groups) else None


def has_sides(mention: Mention) -> bool:
    return any(CONCEPTS[concept].side == "paired" for concept in mention.token.of_kind("structure"))


def read_parts_in_view(clause: Clause) -> Intent | None:
    """Of "Which brain structures can you see?"."""
    things = clause.named("anatomy")
    wholes = things[0].token.of_kind("structure") if len(things) == 1 else frozenset()
    plural = any(token.plural for token in clause.left_over("class", "fact").values())
    if not (wholes and descendants(min(wholes)) and plural and clause.has("shown", "find", "list")):
        return None
    clause.take("what", "class", "list", "find")
    clause.take_places(at for at, token in clause.left_over("fact").items() if token.value == "part")
    return clause.intent("list", "open", [clause.term(things[0], wholes)], tissue=_tissue(clause))


def read_open_structure(clause: Clause) -> Intent:
    """Of "What is this?", "Which bone is marked?" and "Which organs are in view?"."""
    nouns = list(clause.left_over("class").values())
    one = clause.pointed and clause.fits("^what class is (this|it) $")
    several = clause.has("list") or (any(noun.plural for noun in nouns) and not one)
    if any(m.is_fact and not (m.definite or m.link) for m in clause.mentions):
        return clause.free("knowledge")  # "What is a head CT?"
    if len(nouns) > 1 or (several and clause.has("marked")):
        return clause.free("anatomy")
    clause.take("what", "class", "list", "find", "describe", "main")
    if not several and (asks_what_is_at(clause) or (nouns and not clause.has("shown"))):
        _needs_point(clause)
        clause.take("fact")
        for whole in clause.named("anatomy"):
            clause.take_places(whole.covers if whole.link == "of" else [])
        return clause.intent("at", "open", tissue=_tissue(clause))
    if nouns or (clause.has("list") and not clause.has("describe")):
        return clause.intent("list", "open", tissue=_tissue(clause))
    if clause.has("patient") or not clause.has("this", "it", "image", "technique", "describe", "shown"):
        return Intent(OUT_OF_SCOPE, "open")
    return clause.intent("describe", "open")
