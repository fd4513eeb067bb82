"""A question that could be asked of one image."""

from dataclasses import dataclass

from radvqa.ontology.writing import Template, templates
from radvqa.results import Point

DISTRACTORS = 3
LIKELY = 0.7  # for what a question takes for granted
PROJECTIONS = ("modality:xray", "modality:mammogram", "modality:fluoroscopy", "modality:angiogram")
SECTIONS = ("modality:ct", "modality:mri")


@dataclass(frozen=True, eq=False)
class Proposal:
    """`concepts` fill the template of that `name`. Two on one `subject` would give each other away.

    `fit` scales the template's worth on this image. `says` is the answer, if that must be yes or no. One that
    is `for_person` is offered without an answer; any other is dropped if the model declines it.
    """

    name: str
    subject: str
    concepts: tuple[str, ...] = ()
    fit: float = 1.0
    distractors: tuple[str, ...] = ()
    mark: Point | None = None
    says: str | None = None
    for_person: bool = False

    @property
    def template(self) -> Template:
        return templates()[self.name]
