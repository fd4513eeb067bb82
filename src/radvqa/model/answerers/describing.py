"""One sentence of what the model is sure of."""

from radvqa.model.answerers import facts
from radvqa.model.answerers.findings import named, sure_findings
from radvqa.model.answerers.structures import at_point, listable
from radvqa.model.context import Context
from radvqa.model.draft import Draft
from radvqa.model.questions import Question
from radvqa.ontology.writing import listed

_MOST_STRUCTURES = 5


def describe(question: Question, context: Context) -> Draft | None:
    if question.at is not None:
        return at_point(question, context)
    modality = facts.label("modality", context.beliefs)
    said = [modality]

    def sure(draft: Draft, form: str = "{}") -> str:
        if draft.objection or not context.passes(draft.claims):
            return ""
        said.append(draft)
        return form.format(draft.guess)

    def detail(kind: str, modalities: tuple[str, ...], form: str) -> str:
        return sure(facts.label(kind, context.beliefs), form) if modality.guess in modalities else ""

    plane, weighting = (
        sure(facts.label("plane", context.beliefs), "{} "),
        detail("weighting", ("MRI",), "{} "),
    )
    text = f"{plane}{weighting}{modality.guess}" + sure(facts.part_or_region(context), " of the {}")
    text += detail("contrast", ("CT", "MRI"), " {}") + detail("window", ("CT",), " in a {}")
    # Organs tell the most of where a picture is.
    structures = sorted(listable(context), key=lambda found: found.concept.tissue != "organ")
    structures, findings = structures[:_MOST_STRUCTURES], sure_findings(context)
    if structures:
        text += f", showing the {listed([found.concept.text for found in structures])}"
    if findings:
        text += f", with {listed([named(found.concept) for found in findings])}"
    confidence = min([*(draft.confidence for draft in said), *(f.chance for f in (*structures, *findings))])
    statement = tuple(term for draft in said for term in draft.statement)
    points = tuple(found.points[0] for found in findings)
    return Draft(f"{text[0].upper()}{text[1:]}.", confidence, modality.claims, {}, statement, points=points)
