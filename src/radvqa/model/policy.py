"""The reasons not to answer: one chain, for every answerer and for adapted heads."""

from collections.abc import Iterable

from radvqa.images import Header
from radvqa.model.beliefs import Beliefs, terms
from radvqa.model.context import Context
from radvqa.model.draft import Draft, Objection, cannot_tell
from radvqa.ontology.concepts import CONCEPTS, kind_of, lineage
from radvqa.ontology.intent import FACTS, OUT_OF_SCOPE, Intent, Term
from radvqa.results import Cause

NOT_RADIOLOGY = (Cause.NOT_RADIOLOGY, "not a radiology image, as far as the model can tell")
IMPLAUSIBLE = 0.1
_CONTRADICTED_HEADER = 0.05
# What a question takes for granted without saying so: all about the first two, and open ones about the rest.
_IMPLIED = {"window": "modality:ct", "fat": "modality:mri"}
_IMPLIED_IF_OPEN = {**_IMPLIED, "weighting": "modality:mri", "contrast-route": "contrast:any"}


def objection_to(draft: Draft, context: Context, intent: Intent) -> Objection | None:
    if not context.is_radiology:
        return NOT_RADIOLOGY
    if intent.topic == OUT_OF_SCOPE:
        return Cause.OUT_OF_SCOPE, "out of scope: the model answers only questions about what an image shows"
    if intent.unclear:
        return Cause.CANNOT_TELL, f"cannot tell what is being asked: {intent.unclear}"
    return (
        conflict_over(draft, context, intent)
        or premise_objection(intent, context.beliefs)
        or validation_objection(draft, context)
    )


def validation_objection(draft: Draft, context: Context) -> Objection | None:
    """Whether the answer lies within what was validated."""
    if draft.objection:
        return draft.objection
    thresholds = [context.threshold(claim) for claim in draft.claims]
    for claim, threshold in zip(draft.claims, thresholds, strict=True):
        if threshold is None:
            # Of any other kind, the concept is the guess, which a reason must not give away.
            asked = claim.about and claim.kind.endswith("structure")
            subject = f' about "{CONCEPTS[str(claim.about)].text}"' if asked else ""
            return cannot_tell(f"the model is not reliable on this kind of question{subject} on such images")
    for claim, threshold in zip(draft.claims, thresholds, strict=True):
        if threshold is not None and claim.support < threshold:
            needed = f"no answer reaches the {threshold:.0%} confidence that is needed"
            return Cause.UNSURE, f"unsure: {draft.doubt or needed}"
    return None


def weigh_header(beliefs: Beliefs, header: Header) -> tuple[Beliefs, dict[str, Objection]]:
    """The beliefs given what the header states, and, by head, where the pixels confidently say otherwise."""
    conflicts: dict[str, Objection] = {}
    for kind, name in (("modality", header.modality), ("plane", header.plane)):
        if name and (meaning := beliefs.schema.meaning(stated := terms(f"{kind}:{name}"))):
            if beliefs.of_all(stated, loosely=True) < _CONTRADICTED_HEADER:
                says = CONCEPTS[f"{kind}:{name}"].text
                reason = f"conflict: the header says {says}, but {looks(beliefs, kind)}"
                conflicts |= dict.fromkeys(meaning, (Cause.HEADER_CONFLICT, reason))
            else:
                beliefs = beliefs.given(meaning)
    return beliefs, conflicts


def conflict_over(draft: Draft, context: Context, intent: Intent) -> Objection | None:
    """A conflict bars answers about that fact, and all answers that are not about facts."""
    if not context.conflicts:
        return None
    schema = context.beliefs.schema
    heads = {*(schema.meaning(draft.statement) or context.conflicts), *schema.meaning(intent.premises)}
    return next((conflict for head, conflict in context.conflicts.items() if head in heads), None)


def premises_of(intent: Intent) -> tuple[Term, ...]:
    kinds = {intent.topic, *(kind_of(concept) for term in intent.asked for concept in term.concepts)}
    implied = _IMPLIED if intent.form == "yes/no" else _IMPLIED_IF_OPEN
    return (*intent.premises, *terms(*(implied[kind] for kind in sorted(kinds) if kind in implied)))


def assuming(intent: Intent, beliefs: Beliefs) -> Beliefs:
    """The beliefs if the question's premises hold. An implausible premise is not let sway a yes or no."""
    for term in premises_of(intent):
        if intent.form != "yes/no" or _plausibility(term, beliefs) >= IMPLAUSIBLE:
            loosely = beliefs.of_all([term]) < IMPLAUSIBLE
            beliefs = beliefs.given(beliefs.schema.meaning([term], loosely=loosely))
    return beliefs


def premise_objection(intent: Intent, beliefs: Beliefs) -> Objection | None:
    for term in premises_of(intent):
        chance, kind = _plausibility(term, beliefs), kind_of(min(term.concepts))
        assumed = f'"{"not " * term.negated}{text_of(term)}"'
        if chance < IMPLAUSIBLE and kind in FACTS and _known(term, beliefs):
            return (
                Cause.FALSE_PREMISE,
                f"false premise: the question assumes {assumed}, but {looks(beliefs, kind)}",
            )
        if chance < 0.5:
            return Cause.UNSURE, f"unsure whether the question is right to assume {assumed}"
    options = intent.asked if intent.form == "choice" else ()
    kinds = [kind_of(min(option.concepts)) for option in options]
    judged = kinds and set(kinds) <= set(FACTS) and all(_known(option, beliefs) for option in options)
    if judged and sum(_plausibility(option, beliefs) for option in options) < IMPLAUSIBLE:
        return Cause.FALSE_PREMISE, f"false premise: none of the options fits, as {looks(beliefs, kinds[0])}"
    return None


def _known(term: Term, beliefs: Beliefs) -> Iterable[str]:
    """The term's concepts, or the nearest above them that the model has."""
    nearest = (next(filter(beliefs.schema.find, lineage(concept)), None) for concept in term.concepts)
    return [concept for concept in nearest if concept]


def _plausibility(term: Term, beliefs: Beliefs) -> float:
    known = frozenset(_known(term, beliefs))
    return beliefs.of_all([Term(known, term.negated)], loosely=True) if known else 0.0


def text_of(term: Term) -> str:
    return " or ".join(sorted(CONCEPTS[concept].text for concept in term.concepts))


def looks(beliefs: Beliefs, kind: str) -> str:
    if kind == "weighting" and beliefs.of("modality:mri") < 0.5:
        kind = "modality"
    elif kind == "part" and not beliefs.schema.head_for(kind):
        kind = "region"
    link = {"plane": "", "weighting": "", "contrast": "like one ", "fat": "like one "}
    article = "like the " if kind in ("region", "part", "window") else "like "
    return f"the image looks {link.get(kind, article)}{beliefs.likeliest(kind).text}"
