"""Questions on how a picture was taken and what it is of."""

from collections.abc import Iterator

from radvqa.model.answerers.facts import label
from radvqa.model.context import Context
from radvqa.model.generating.proposal import DISTRACTORS, LIKELY, SECTIONS, Proposal
from radvqa.ontology.concepts import CONCEPTS
from radvqa.ontology.options import kinship, wrong_values
from radvqa.ontology.writing import templates

_SURE, _SURELY_WRONG = 0.85, 0.05
# Where a fact is worth asking about. Only T1 shows gadolinium plainly.
_ASKED_OF = {
    "modality": (),
    "weighting": ("modality:mri",),
    "fat": ("modality:mri",),
    "contrast": ("modality:ct", "weighting:t1"),
    "window": ("modality:ct",),
    "plane": (),
    "part": (),
    "region": (),
    "organ": (),
}
_OBVIOUS = 0.35  # that a picture is of the chest teaches little


def propose_facts(context: Context, level: str | None) -> Iterator[Proposal]:
    for kind, images in _ASKED_OF.items():
        draft = label(kind, context.beliefs)
        if draft.objection or draft.confidence < _SURE or not context.passes(draft.claims):
            if kind == "region":
                yield Proposal("part", "place", fit=_OBVIOUS, for_person=True)
            continue
        [value] = draft.statement[0].concepts
        if CONCEPTS[value].name != "other" and (not images or context.beliefs.of_any(images) >= LIKELY):
            yield from _in_each_form(kind, value, context, level)


def _in_each_form(kind: str, value: str, context: Context, level: str | None) -> Iterator[Proposal]:
    beliefs = context.beliefs
    wrong = [other.id for other in wrong_values(value) if beliefs.of(other.id) < _SURELY_WRONG]
    # What the model finds least unlikely tends to look most like the answer.
    wrong = sorted(wrong, key=lambda other: (-kinship(other, value), -beliefs.of(other)))[:DISTRACTORS]
    subject = "place" if kind in ("part", "region") else kind
    fit = _OBVIOUS if CONCEPTS[value].basic and level != "basic" else 1.0
    name = "view" if kind == "plane" and beliefs.of_any((*SECTIONS, "modality:ultrasound")) < 0.5 else kind
    if name in templates():
        yield Proposal(name, subject, fit=fit, distractors=tuple(CONCEPTS[other].text for other in wrong))
    if wrong and f"{subject}-choice" in templates():
        yield Proposal(f"{subject}-choice", subject, (value, wrong[0]), fit)
    if f"{subject}-check" in templates():
        yield Proposal(f"{subject}-check", subject, (value,), fit, says="yes")
        yield from (Proposal(f"{subject}-check", subject, (other,), fit, says="no") for other in wrong[:1])
