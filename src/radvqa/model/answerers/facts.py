"""Questions about how a picture was taken and what it is mainly of, answered by sums over the beliefs."""

from dataclasses import replace

from radvqa.model.answerers.verdicts import Ground, Verdict, combined, yes_or_no
from radvqa.model.beliefs import Beliefs, terms
from radvqa.model.context import Context
from radvqa.model.draft import Claim, Draft, cannot_tell
from radvqa.model.policy import text_of
from radvqa.model.questions import Question
from radvqa.ontology.concepts import CONCEPTS, descendants, kind_of, primary
from radvqa.ontology.intent import Intent, Term
from radvqa.results import Cause

ROUTE = "contrast-route"
_DETAIL = 0.88  # a detail is added only while the whole answer stays this likely


def _not(*concepts: str) -> Term:
    return Term(frozenset(concepts), negated=True)


_ROUTES = {
    "IV contrast": (*terms("contrast:iv"), _not("contrast:oral", "modality:angiogram")),
    "oral contrast": (*terms("contrast:oral"), _not("contrast:iv", "modality:fluoroscopy")),
    "IV and oral contrast": terms("contrast:iv", "contrast:oral"),
    "intrathecal contrast": terms("contrast:thecal"),
    "contrast through a catheter": terms("modality:angiogram"),
    "enteric contrast": terms("contrast:oral", "modality:fluoroscopy"),
}
_NO_SIDES = cannot_tell("the model cannot tell a left body part from a right one")


def fact(question: Question, context: Context) -> Draft | None:
    intent, beliefs = question.intent, context.beliefs
    if intent.asked and intent.form == "yes/no":
        verdict = combined(intent, [fact_verdict(term, beliefs) for term in intent.asked])
        # Terms of one head are not independent.
        turned = [replace(term, negated=term.negated != intent.either) for term in intent.asked]
        jointly = beliefs.of_all(turned)
        return yes_or_no(intent, replace(verdict, chance=1 - jointly if intent.either else jointly))
    if intent.asked and intent.form == "choice":
        return _choose(intent, beliefs)
    if intent.form == "yes/no":
        return None
    if intent.topic == "part":
        return part_or_region(context)
    draft = label(intent.topic, beliefs)
    return _with_details(draft, context) if intent.topic in ("modality", "plane") else draft


def label(topic: str, beliefs: Beliefs) -> Draft:
    """The likeliest of the coarsest answers."""
    statements = _ROUTES if topic == ROUTE else {c.text: terms(c.id) for c in primary(topic)}
    if topic != ROUTE and not beliefs.schema.head_for(topic):
        return Draft(
            "unknown", 0.0, (), objection=cannot_tell(f"this model was not trained to tell the {topic}")
        )
    chances = {
        text: beliefs.of_all(statement) if topic == ROUTE else beliefs.of(min(statement[0].concepts))
        for text, statement in statements.items()
    }
    draft = Draft.best_of(chances, topic, statements)
    about = None if topic == ROUTE else min(draft.statement[0].concepts)
    return replace(draft, claims=(Claim(topic, draft.confidence, about),))


def projection(beliefs: Beliefs) -> Draft:
    """AP or PA, which must be as sure as any detail."""
    best, *others = sorted(descendants("plane:frontal"), key=beliefs.of, reverse=True)
    chance, runners_up = beliefs.of(best), {CONCEPTS[other].text: beliefs.of(other) for other in others}
    unsure = (Cause.UNSURE, "unsure whether it is AP or PA") if chance < _DETAIL else None
    return Draft(CONCEPTS[best].text, chance, (Claim("plane", chance, best),), runners_up, objection=unsure)


def part_or_region(context: Context) -> Draft:
    part, region = label("part", context.beliefs), label("region", context.beliefs)
    if part.objection or (not context.passes(part.claims) and context.passes(region.claims)):
        return region
    return part


def fact_verdict(term: Term, beliefs: Beliefs) -> Verdict:
    """On a term of one-of concepts, taken without its polarity."""
    chance = beliefs.of_any(term.concepts)
    found = [name for _, name in filter(None, map(beliefs.schema.find, term.concepts))]
    objection = _NO_SIDES if term.side else None
    if not found:
        objection = cannot_tell(f'this model was not trained to tell "{text_of(term)}"')
    likeliest = max(sorted(found or term.concepts), key=beliefs.of)
    yes = Ground((Claim(kind_of(likeliest), chance, likeliest),), objection=objection)
    rival, support = min(map(beliefs.rival, sorted(term.concepts)), key=lambda each: each[1])
    if rival is None:
        return Verdict(chance, yes, Ground(objection=objection or cannot_tell("nothing would rule that out")))
    doubt = f'nothing that the model is sure of rules out "{text_of(term)}"'
    return Verdict(chance, yes, Ground((Claim(kind_of(rival), support),), doubt=doubt))


def _choose(intent: Intent, beliefs: Beliefs) -> Draft:
    options = {"not " * option.negated + text_of(option): option for option in intent.asked}
    chances = {text: beliefs.of_all([option]) for text, option in options.items()}
    # Where no option is exactly right, a near one is the best guess: "coronal" for a frontal film.
    guess = max(sorted(options), key=lambda o: chances[o] + beliefs.of_all([options[o]], loosely=True) / 2)
    ground = fact_verdict(options[guess], beliefs).turned(options[guess].negated).yes
    confidence = chances.pop(guess)
    # Options of different kinds, or IV and oral contrast, can both be true.
    also = next((text for text in chances if beliefs.of_all([options[guess], options[text]]) > 0.25), None)
    objection = ground.objection or (cannot_tell(f'"{guess}" and "{also}" may both hold') if also else None)
    return Draft(guess, confidence, ground.claims, chances, (options[guess],), objection=objection)


def _with_details(draft: Draft, context: Context) -> Draft:
    """Finer values are added from the coarse to the fine, as far as they are sure."""
    [name] = draft.statement[0].concepts
    finer = [concept for concept in descendants(name) if concept != "weighting:other"]
    steps = {
        "modality:ct": [[*finer, "contrast:any", "contrast:none"]],
        "modality:mri": [finer, ["contrast:any"]],
    }.get(name, [finer])
    for step in steps:
        for detail in map(CONCEPTS.__getitem__, step):
            statement = (*draft.statement, *terms(detail.id))
            confidence = context.beliefs.of_all(statement)
            claim = Claim(detail.kind, confidence, detail.id)
            if confidence >= _DETAIL and context.passes([claim]):
                text = detail.text if detail.kind == "modality" else f"{draft.guess}, {detail.text}"
                draft = replace(draft, guess=text, confidence=confidence, statement=statement)
                break
    return draft
