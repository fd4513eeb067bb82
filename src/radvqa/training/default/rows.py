"""The datasets' rows with their intents, and what they say of each image."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from importlib.resources import files

from radvqa.datasets import vqa_med
from radvqa.datasets.example import Dataset, Example
from radvqa.facts.intent import FACT_TOPICS, Intent
from radvqa.facts.meaning import Meaning, both, meaning_of
from radvqa.facts.vocabulary import AXES, matching_leaves
from radvqa.facts.wordings import MEANINGS
from radvqa.training.question_labels import label_question
from radvqa.training.wordings.phrases import find_values

_BELLY = {"region": "abdomen pelvis", "organ": "gastrointestinal genitourinary vascular"}
_CHEST = {"region": "chest", "organ": "lungs heart"}
_HEAD = {"region": "head", "organ": "brain"}
_NOTES = {
    "modality=CT": {"acquisition": "ct/*", "plane": "axial"},
    "modality=MRI": {"acquisition": "mri/*", "plane": "axial"},
    "modality=X-Ray": {"acquisition": "xray", "plane": "ap pa"},
    "location=Abdomen": {**_BELLY, "region": "abdomen"},
    "location=Pelvic Cavity": {**_BELLY, "region": "pelvis"},
    "location=Neck": {"region": "neck", "organ": "face-neck"},
    "location=Brain_Face": {"region": "head", "organ": "brain face-neck"},
    **{f"location={place}": _HEAD for place in ("Brain", "Brain_Tissue")},
    **{f"location={place}": _CHEST for place in ("Lung", "Chest_lung", "Chest_heart", "Chest_mediastinal")},
    "organ=HEAD": _HEAD,
    "organ=CHEST": _CHEST,
    "organ=ABD": _BELLY,
}
_REGION_OF_ORGAN = {"brain": "head", "breast": "breast"}


@dataclass(frozen=True)
class Row:
    dataset: str
    example: Example
    intent: Intent

    @property
    def answer(self) -> str:
        return self.example.answers[0].lower() if self.example.answers else ""

    @property
    def distrusted(self) -> bool:
        """VQA-Med answers "no" to these two on every image, T2 images and barium studies included."""
        return (
            self.dataset == vqa_med.NAME
            and self.intent.form == "yes/no"
            and bool(self.intent.asked & {"t2", "oral-contrast"})
        )


def rows_of(datasets: Sequence[Dataset], split: str) -> list[Row]:
    return [
        Row(dataset.name, example, label_question(example))
        for dataset in datasets
        for example in dataset.splits.get(split, ())
    ]


def answer_meaning(answer: str) -> Meaning:
    meaning = MEANINGS.get(answer) or meaning_of(find_values(answer))
    return meaning if all(meaning.values()) else {}


def image_facts(rows: Iterable[Row]) -> dict[str, Meaning]:
    """Everything that an image's rows say of it, premises included."""
    statements: dict[str, list[Meaning]] = {}
    for row in rows:
        statements.setdefault(row.example.image_id, []).extend(_statements(row))
    regions = _model_labelled_regions()
    facts = {}
    for image_id, said in statements.items():
        known = reduce(_reconcile, said)
        organs = known.get("organ", frozenset())
        region = regions.get(image_id) or (len(organs) == 1 and _REGION_OF_ORGAN.get(min(organs)))
        facts[image_id] = _reconcile(known, {"region": frozenset(region.split("+"))}) if region else known
    return facts


def _statements(row: Row) -> list[Meaning]:
    intent = row.intent
    said = [meaning_of(intent.premises, loosely=row.dataset != vqa_med.NAME)]
    for note in row.example.notes:
        said.append({axis: matching_leaves(axis, leaves) for axis, leaves in _NOTES.get(note, {}).items()})
    if intent.topic == "weighting" and (row.dataset == vqa_med.NAME or row.answer != "no"):
        said.append(meaning_of(["mri"]))
    if intent.topic not in FACT_TOPICS or row.distrusted:
        return said
    if intent.form != "yes/no":
        # The dataset has its own word for FLAIR with gadolinium.
        return [*said, MEANINGS["mr - flair"] if row.answer == "flair" else answer_meaning(row.answer)]
    claim = meaning_of(intent.asked)
    if row.answer == "yes":
        return [*said, claim]
    # "Is this a noncontrast CT?" is only put to CT images, so "no" denies the contrast alone.
    if intent.topic == "contrast" and row.dataset == vqa_med.NAME:
        said.append(meaning_of(intent.asked & {"ct", "mri"}))
    if len(claim) == 1:
        said.append({axis: frozenset(AXES[axis]) - leaves for axis, leaves in claim.items()})
    return said


def _reconcile(known: Meaning, new: Meaning) -> Meaning:
    """Where two rows contradict each other, either may be right."""
    return {
        axis: leaves or known.get(axis, leaves) | new.get(axis, leaves)
        for axis, leaves in both(known, new).items()
    }


def _model_labelled_regions() -> dict[str, str]:
    lines = (files(__package__) / "regions.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))
