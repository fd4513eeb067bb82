"""What an image or a series is, from its pixels alone."""

from collections.abc import Sequence
from dataclasses import replace

from radvqa.model.answerers import facts
from radvqa.model.answerers.findings import sure_findings
from radvqa.model.answerers.sightings import Sighting
from radvqa.model.answerers.structures import sure_structures
from radvqa.model.beliefs import Beliefs
from radvqa.model.context import Context
from radvqa.model.draft import Draft
from radvqa.model.policy import NOT_RADIOLOGY, validation_objection
from radvqa.results import Answer, Labels


def labels_of(slices: Sequence[Context]) -> Labels:
    """Blank slices among good ones are passed over. Points are given only for a single picture."""
    good = [context for context in slices if context.is_radiology]
    judged = good or slices
    context = judged[0]
    if len(judged) > 1:
        context = context.believing(Beliefs.of_series([each.beliefs for each in judged]))
    beliefs = context.beliefs

    def answer(draft: Draft, *refined: str) -> Answer:
        # A detail is no surer than what it refines.
        claims = (*draft.claims, *(claim for kind in refined for claim in facts.label(kind, beliefs).claims))
        return draft.answer(
            validation_objection(replace(draft, claims=claims), context) if good else NOT_RADIOLOGY
        )

    def detail(topic: str, applies: bool) -> Answer | None:
        return answer(facts.label(topic, beliefs), "modality") if applies else None

    def listed(sightings: Sequence[Sighting]) -> tuple[Answer, ...]:
        surest = {found.concept.text: found for found in sorted(sightings, key=lambda found: found.chance)}
        return tuple(
            Answer(text, text, round(found.chance, 4), points=found.points if len(slices) == 1 else ())
            for text, found in sorted(surest.items(), key=lambda item: -item[1].chance)
        )

    modality = beliefs.likeliest("modality").name
    enhanced = beliefs.likeliest("contrast").name == "any"
    frontal = modality == "xray" and beliefs.likeliest("plane").name == "frontal"
    return Labels(
        **{
            kind: answer(facts.label(kind, beliefs))
            for kind in ("modality", "plane", "region", "organ", "part")
        },
        weighting=detail("weighting", modality == "mri"),
        fat_suppression=detail("fat", modality == "mri"),
        contrast=detail("contrast", modality in ("ct", "mri")),
        contrast_route=detail(facts.ROUTE, modality in ("ct", "mri") and enhanced),
        window=detail("window", modality == "ct"),
        projection=answer(facts.projection(beliefs), "modality") if frontal else None,
        structures=listed([found for each in good for found in sure_structures(each)]),
        # Findings were validated a picture at a time, so more slices must not mean more false alarms.
        findings=listed(sure_findings(context) if good else ()),
    )
