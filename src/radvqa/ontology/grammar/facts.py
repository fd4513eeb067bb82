"""Questions about how a picture was taken and what it is mainly of."""

from dataclasses import replace
from itertools import combinations

from radvqa.ontology.concepts import CONCEPTS, descendants, kind_of, lineage
from radvqa.ontology.grammar.clause import Clause, kind_of_term
from radvqa.ontology.grammar.logic import choice, groups_of, is_choice, yes_or_no
from radvqa.ontology.grammar.mentions import Mention
from radvqa.ontology.grammar.sentences import TWO_QUESTIONS
from radvqa.ontology.intent import FACTS, Intent, Term

_ROUTE = "contrast-route"
_PLACES = {"region", "part"}


def fact_named(clause: Clause) -> str | None:
    """The fact that a noun names. In "the plane of this sequence", the second noun only means the image."""
    nouns = {at: token.value for at, token in clause.left_over("fact").items() if token.value != "side"}
    asked = [fact for at, fact in nouns.items() if not at or clause.tokens[at - 1].role != "this"]
    organs = [token for token in clause.tokens if (token.role, token.value) == ("class", "organ")]
    if clause.has("main") and organs and not organs[0].plural:
        asked.append("organ")
    joined = clause.fits("((fact|class) comma|(fact|class|image) and) (what )?(the )?(fact|class) ")
    differ = len({*asked} - {"modality"}) > 1 and not {*asked} <= {*_PLACES, "organ"}
    if (differ and not clause.named("anatomy") and not clause.fits("^is ")) or (
        joined and not clause.named("anatomy")
    ):
        clause.doubt(TWO_QUESTIONS)
    return min(asked or nouns.values(), key=lambda fact: fact == "modality", default=None)


def only_names_image(clause: Clause) -> bool:
    """Whether no concept is asked, as in "Name the MR sequence" and "Type of contrast?"."""
    fact = fact_named(clause) if clause.has("fact") else None
    if (
        clause.has("or")
        or clause.fits("^is ")
        or any(mention.token.of_kind(fact or "") for mention in clause.mentions)
    ):
        return False
    terse = not clause.has("is", "whether") and clause.fits("(kind technique|technique (fact|kind)|fact of) ")
    return (terse or fact is not None) and all(
        mention.taken_for_granted or (terse and mention.token.senses <= {"modality:mri", "contrast:any"})
        for mention in clause.mentions
    )


def read_closed_fact(clause: Clause) -> Intent:
    fact = fact_named(clause)
    if clause.fits("what (kind )?(technique|anatomy) .*(comma|options) ") and len(clause.mentions) > 2:
        clause.assume(clause.mentions.pop(0))  # "Which limb is this, an arm or a leg?"
    mentions = _asked(clause)
    kinds = _kinds_in_order(mentions, fact)
    asked = []
    for mention in mentions:
        senses = mention.token.senses | {sense for sense in mention.token.loose if kind_of(sense) == kinds[0]}
        if mention.side:
            clause.doubt(f'the word "{mention.side}" is not understood here')
        if concepts := replace(mention.token, senses=senses).of_kind(*kinds):
            asked.append((mention, clause.term(mention, concepts)))
    if not asked:
        return clause.free("anatomy")
    clause.take(
        "fact", "main", "scanned", "kind", "body", "both", "find", *(["class"] if fact == "organ" else [])
    )
    if all(kind_of_term(term) == "contrast" for _, term in asked) and clause.fits(
        "before (taken )?(this|the) "
    ):
        clause.take("before")
    groups = groups_of(clause, asked)
    terms = [term for _, term in asked]
    if is_choice(clause, groups) and not any(token.text == "any" for token in clause.tokens):
        intent = choice(clause, "", groups)
        routes = all("contrast:any" in lineage(min(term.concepts))[1:] for term in intent.asked)
        return replace(intent, topic=_ROUTE if routes else _topic(list(intent.asked)))
    intent = yes_or_no(clause, _topic(terms), groups)
    return intent if intent.either else _unless_exclusive(intent)


def _asked(clause: Clause) -> list[Mention]:
    """All but the subject of "Is this CT axial?", which is asked too if it is alone or has a rival."""
    mentions = [mention for mention in clause.mentions if mention.role != "finding"]
    subjects = [mention for mention in mentions if mention.taken_for_granted and not mention.trails]
    others = [mention for mention in mentions if mention not in subjects]
    kinds = {kind_of(sense) for mention in others for sense in mention.token.senses}
    coordinated = clause.fits("(technique|image) (and|or|but|rather|comma) ") and len(others) < 2
    if not others or coordinated or any(mention.token.of_kind(*kinds) for mention in subjects):
        return mentions
    return others


def _kinds_in_order(mentions: list[Mention], fact: str | None) -> list[str]:
    """Which sense of a word is meant: that of the fact that is named, else one that all the words have."""
    usual = [kind for kind in FACTS if any(mention.token.of_kind(kind) for mention in mentions)]
    shared = [
        kind
        for kind in usual
        if all(kind in map(kind_of, mention.token.senses | mention.token.loose) for mention in mentions)
    ]
    return [*([fact] if fact else []), *shared, *FACTS]


def _topic(terms: list[Term]) -> str:
    kinds = [kind_of_term(term) for term in terms]
    return "part" if {*kinds} == _PLACES else min(kinds, key=FACTS.index)


def _unless_exclusive(intent: Intent) -> Intent:
    """An image has one value of a fact, yet "abdomen and pelvis" or "PET CT" must not get a no."""
    held = [min(term.concepts) for term in intent.asked if not term.negated]
    for first, second in combinations(held, 2):
        kinds = {kind_of(first), kind_of(second)}
        if first in lineage(second) or second in lineage(first) or kinds == {"contrast"}:
            continue
        if kinds <= _PLACES:
            places = tuple(term for term in intent.asked if kind_of_term(term) in _PLACES)
            rest = tuple(term for term in intent.asked if term not in places)
            return replace(intent, topic="in-view", asked=places, premises=(*intent.premises, *rest))
        if len(kinds) == 1:
            both = f'"{CONCEPTS[first].text}" together with "{CONCEPTS[second].text}"'
            return replace(intent, unclear=intent.unclear or f"{both} is not understood here")
    return intent


def read_open_fact(clause: Clause) -> Intent | None:
    fact = fact_named(clause)
    topic = _kind_of_technique(clause, fact) or fact or _implied_fact(clause)
    if topic is None:
        return None
    defines = any(mention.token.of_kind(topic) and not mention.definite for mention in clause.mentions)
    if defines and topic in ("weighting", "plane", "window"):
        return clause.free("knowledge")  # "What is T1 weighting?"
    for mention in clause.named("anatomy"):
        section = topic == "plane" and mention.is_fact and clause.has("image", "taken")
        if topic in _PLACES and not _has_parts(mention):
            return None  # "Which part of the brain is this?"
        if topic in _PLACES or mention.determiner == "this" or mention.describes_image or section:
            clause.assume(mention)
    if topic == "region" and any(map(_has_parts, clause.mentions)):
        topic = "part"  # "Which spinal region is this?"
    clause.take("what", "how", "fact", "kind", "main", "scanned", "body", "find", "describe", "list")
    clause.take(*(["class"] if topic in ("organ", "part") else []), *(["where"] if topic in _PLACES else []))
    return clause.intent(topic, "open")


def _has_parts(mention: Mention) -> bool:
    regions = mention.token.of_kind("region")
    return bool(regions) and not mention.token.of_kind("part") and bool(descendants(min(regions)))


def _kind_of_technique(clause: Clause, fact: str | None) -> str | None:
    """Of "Which contrast was given?" and "What kind of MRI is this?"."""
    for mention in clause.mentions:
        senses = mention.token.senses
        if "contrast:any" in senses and not (mention.describes_image or mention.negation):
            if fact not in (None, _ROUTE, "modality"):
                continue
            clause.take_places(mention.covers)
            which = fact or clause.has("kind", "how") or clause.fits("what technique ")
            return (
                _ROUTE if which and clause.tokens[0].text not in ("what about", "how about") else "contrast"
            )
        if "fat:suppressed" in senses and not mention.describes_image and fact is None:
            clause.take_places(mention.covers)
            return "fat"
    modalities = {sense for mention in clause.mentions for sense in mention.token.of_kind("modality")}
    which = clause.fits("(what|kind|kind this) technique ") or clause.fits("technique kind ")
    how = clause.fits("how .*(taken|scanned) ")
    if "plane" in clause.values("image") and which:
        return None
    if len(modalities) != 1 or fact not in (None, "modality") or not (which or how or fact):
        return None
    if "modality:mri" in modalities and (which or how):
        return "weighting"
    if "modality:xray" in modalities and not fact:
        return "plane" if how else "describe"
    return "modality"


def _implied_fact(clause: Clause) -> str | None:
    classes = clause.values("class")
    if classes == ["joint"] or (classes == ["several"] and clause.has("scanned")):
        return "part"
    if classes == ["organ"] and not any(token.plural for token in clause.left_over("class").values()):
        in_view = clause.has("list") or any(token.text in ("see", "visible") for token in clause.tokens)
        return None if in_view else "organ"
    if classes:
        return None
    if clause.fits("^what anatomy is (this|it) ") and _has_parts(clause.mentions[0]):
        return "part"
    for at, token in clause.left_over("image").items():
        beside = [other.role for other in clause.tokens[max(at - 1, 0) : at + 2]]
        named = token.value and not clause.has("where") and (at == 0 or clause.tokens[at - 1].role != "this")
        if beside[0] in ("what", "kind") or "kind" in beside[1:] or named:
            return token.value or "modality"
    if clause.fits("how .*(taken|scanned|have) ") or clause.fits("what .*taken (with|by|in) $"):
        return "modality"
    if clause.has("where"):
        return (
            "region"
            if clause.has("body", "shown", "scanned", "patient")
            or clause.fits("where (is $|of this )")
            or "plane" in clause.values("image")
            else None
        )
    return "part" if clause.has("scanned") or clause.fits("(image|technique) of (what )?$") else None
