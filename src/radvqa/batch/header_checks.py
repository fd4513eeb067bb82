"""What a header states, in the labels' words, and whether sure labels contradict it."""

from collections.abc import Iterable, Sequence
from functools import cache

from radvqa.batch.coverage import SEPARATOR
from radvqa.batch.job import Cells
from radvqa.images import Scan
from radvqa.ontology.concepts import CONCEPTS, descendants, implied, lineage
from radvqa.results import Answer, Cause, Labels

HEADER_FACTS = ("modality", "plane", "region", "part", "contrast", "weighting")
BODY_FACTS = ("region", "part")

_BY_TEXT = {(concept.kind, concept.text): concept.id for concept in CONCEPTS.values()}
_CONTRASTS = {"contrast": "any", "noncontrast": "none"}
# What a series that is rightly described by the key can look like. Diffusion includes an image at b = 0.
_SEQUENCE_LOOKS = {
    "t1": ("mra",),
    "t2": ("stir", "pd", "t2star"),
    "dwi": ("adc", "t2"),
    "pd": ("t2", "stir"),
    "stir": ("t2", "pd"),
    "t2star": ("t2",),
    "mra": ("t1",),
}
# One scan often runs through all of these, under the name of any.
_TRUNK = {"region:chest", "region:abdomen", "region:pelvis"}
# Here a picture is the whole examination, and not one slice of it.
_PROJECTED = {"modality:xray", "modality:mammogram"}


def stated_concepts(scans: Sequence[Scan]) -> dict[str, tuple[str, ...]]:
    """For each fact, the concepts that the header allows. Frames that differ state nothing."""

    def names(scan: Scan) -> dict[str, Iterable[str | None]]:
        header, exam = scan.header, scan.exam
        return {
            "modality": [header.modality],
            "plane": [header.plane],
            "region": [header.region] if header.region else exam.regions,
            "part": exam.parts,
            "contrast": [_CONTRASTS.get(exam.contrast or "")],
            "weighting": [exam.weighting],
        }

    first, *others = map(names, scans)
    return {
        fact: tuple(f"{fact}:{name}" for name in stated if name and all(stated == o[fact] for o in others))
        for fact, stated in first.items()
    }


def check_header(scans: Sequence[Scan], labels: Labels, slices: Sequence[Labels]) -> Cells:
    """The `header_` columns, and two entries for `label_results` to make `disagreement` from.

    `disputed` maps each contradicted fact to the pixels' confidence. `shows_stated_part` says that some slice
    bears the header's body part out.
    """
    stated = stated_concepts(scans)
    cells: Cells = {
        f"header_{fact}": SEPARATOR.join(CONCEPTS[concept].text for concept in concepts) or None
        for fact, concepts in stated.items()
    }
    disputed = {}
    views = labels.projection if labels.projection and labels.projection.text else labels.plane
    for fact, answer in (
        ("modality", labels.modality),
        ("plane", views),
        ("contrast", _telling_contrast(labels, stated["contrast"])),
        ("weighting", labels.weighting),
    ):
        if answer and (seen := _concept(fact, answer)) and stated[fact] and not _fits(seen, stated[fact][0]):
            disputed[fact] = answer.confidence
    fitting, doubts = _check_body_part(stated, labels, slices)
    return {**cells, "disputed": {**disputed, **doubts}, "shows_stated_part": fitting}


def _concept(kind: str, answer: Answer | None) -> str | None:
    return _BY_TEXT.get((kind, answer.text)) if answer and answer.text else None


def _fits(seen: str, stated: str) -> bool:
    if seen in lineage(stated) or stated in lineage(seen):
        return True
    match CONCEPTS[stated].kind:
        case "weighting":
            return CONCEPTS[seen].name in ("other", *_SEQUENCE_LOOKS.get(CONCEPTS[stated].name, ()))
        case "plane" | "part":
            return seen in _confusable(stated) or stated in _confusable(seen)
        case _:
            return False


def _confusable(concept: str) -> set[str]:
    return {other for above in lineage(concept) for other in CONCEPTS[above].confused_with}


def _telling_contrast(labels: Labels, stated: tuple[str, ...]) -> Answer | None:
    """The contrast label, where a header that states otherwise must be wrong."""
    if stated == ("contrast:none",):
        # "Without contrast" in a description speaks of injections.
        return None if _concept("contrast", labels.contrast_route) == "contrast:oral" else labels.contrast
    # The agent is recorded for every sequence after the injection, and only T1 shows it.
    hides_it = labels.weighting and _concept("weighting", labels.weighting) != "weighting:t1"
    return None if hides_it else labels.contrast


def _check_body_part(
    stated: dict[str, tuple[str, ...]], labels: Labels, slices: Sequence[Labels]
) -> tuple[bool, dict[str, float]]:
    """A header names the examination, so it is wrong only if most slices are sure and none of them fits."""
    allowed = stated["part"] or [part for region in stated["region"] for part in _parts_of(region)]
    sure = [found for found in map(_body_part, slices) if found]
    blank = sum(each.modality.cause == Cause.NOT_RADIOLOGY for each in slices)
    if not allowed or not sure or 2 * len(sure) < len(slices) - blank:
        return False, {}
    seen = {part for concept, _ in sure for part in _parts_of(concept)}
    if "part:whole-body" in {*seen, *allowed} or any(_fits(a, b) for a in seen for b in allowed):
        return True, {}
    lone_slice = len(slices) == 1 and _concept("modality", labels.modality) not in _PROJECTED
    if lone_slice and any(_adjoins(a, b) for a in seen for b in allowed):
        return False, {}
    fact = "region" if implied(seen).isdisjoint(stated["region"] or implied(allowed)) else "part"
    return False, {fact: max(confidence for _, confidence in sure)}


def _body_part(labels: Labels) -> tuple[str, float] | None:
    """The part if the model is sure of it, or else the region."""
    for kind, answer in (("part", labels.part), ("region", labels.region)):
        if answer and (concept := _concept(kind, answer)):
            return concept, answer.confidence
    return None


@cache
def _parts_of(concept: str) -> list[str]:
    # A fetus lies in the pelvis, but has every region of its own.
    below = [other for other in descendants(concept) if other.startswith("part:") and other != "part:fetus"]
    return below or [concept]


def _adjoins(one: str, other: str) -> bool:
    in_trunk = all(_TRUNK.intersection(lineage(part)) for part in (one, other))
    return in_trunk or one in CONCEPTS[other].borders or other in CONCEPTS[one].borders
