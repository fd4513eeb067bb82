"""Does a model look at the image, and does it agree with itself?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from radvqa.datasets import Dataset, Example
from radvqa.datasets.published import name_hash
from radvqa.evaluation.answers import Evaluation, answer_all, for_each_image, style_for
from radvqa.evaluation.contradictions import KINDS, contradictions
from radvqa.evaluation.report import Scores, score_answers
from radvqa.images import read_image
from radvqa.metrics.intervals import Estimate, mean_score
from radvqa.protocols import Ability, VqaModel

IMAGES = 100


@dataclass(frozen=True)
class Contradictions:
    """`rate` is None where nothing could be compared."""

    compared: int
    contradicted: int
    rate: Estimate | None

    def to_dict(self) -> dict[str, Any]:
        rate = self.rate.to_dict("rate") if self.rate else {}
        return {"compared": self.compared, "contradicted": self.contradicted, **rate}


@dataclass(frozen=True)
class Audit:
    """The differences in `controls` are the control's scores less those with the right image."""

    controls: dict[str, Scores]
    images: int
    contradictions: dict[str, Contradictions]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: scores.to_dict() for name, scores in self.controls.items()},
            "images": self.images,
            "contradictions": {kind: found.to_dict() for kind, found in self.contradictions.items()},
            "notes": list(self.notes),
        }


def audit(
    model: VqaModel, dataset: Dataset, seeing: Evaluation, *, images: int = IMAGES, progress: bool = False
) -> Audit:
    """Ask the questions of `seeing` again without their images, and probe up to `images` of those."""
    split = seeing.report.split
    examples, notes = dataset.examples(split), []
    again = partial(answer_all, model, style=style_for(model, dataset), progress=progress)
    if Ability.ASK_WITHHELD in model.abilities:
        controls = {"without_image": again(examples, withhold_image=True)}
    else:
        controls = {"without_image": again(examples, read=lambda _: read_image(Image.new("L", (224, 224))))}
        notes.append("This model needs an image, so a black one stood for none.")
    if swapped := with_other_images(examples):
        controls["other_image"] = again(swapped)
    else:
        notes.append("The split has one case, so no other's image could be given.")
    guesses = [record.answer.guess for record in seeing.records]
    scores = {
        name: score_answers(dataset, split, [one.answer.guess for one in records], against=guesses).overall
        for name, records in controls.items()
    }
    probed = dict(list({one.image: one.cluster for one in _shuffled(examples)}.items())[:images])
    return Audit(scores, len(probed), _count_contradictions(model, probed, progress), tuple(notes))


def with_other_images(examples: Sequence[Example]) -> list[Example]:
    """Each case gets an image of the next, in a fixed order that has nothing to do with the dataset's."""
    cases = {example.cluster: example.image for example in _shuffled(examples)}
    images = list(cases.values())
    following = dict(zip(cases, images[1:] + images[:1], strict=True))
    return [replace(one, image=following[one.cluster]) for one in examples] if len(cases) > 1 else []


def _shuffled(examples: Sequence[Example]) -> list[Example]:
    return sorted(examples, key=lambda example: name_hash(f"audit {example.image_id}"))


def _count_contradictions(
    model: VqaModel, clusters: dict[Path, str], progress: bool
) -> dict[str, Contradictions]:
    def probe(image: Path) -> list[tuple[str, bool, str]]:
        found = contradictions(partial(model.ask, read_image(image)))
        return [(kind, conflicts, clusters[image]) for kind, conflicts in found]

    pairs = [pair for found in for_each_image(model, probe, list(clusters), progress) for pair in found]
    counts = {}
    for kind in KINDS:
        conflicts = [conflict for name, conflict, _ in pairs if name == kind]
        rate = mean_score(conflicts, [case for name, _, case in pairs if name == kind]) if conflicts else None
        counts[kind] = Contradictions(len(conflicts), sum(conflicts), rate)
    return counts
