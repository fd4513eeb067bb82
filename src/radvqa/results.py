"""What models return."""

from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any, Literal, Self

# The kinds of question in the published datasets, by which reports and the papers' tables go.
DATASET_CATEGORIES = ("modality", "plane", "organ", "abnormality", "other")
CATEGORIES = ("modality", "plane", "organ", "anatomy", "abnormality", "other")
LEVELS = ("basic", "advanced")
MAX_QUESTION_CHARACTERS = 500

Form = Literal["open", "yes/no", "choice"]
Point = tuple[float, float]  # x and y, as fractions of the picture from its top left


def percent(confidence: float) -> str:
    """A confidence as people see it: never 100%, which no measurement here can support."""
    return f"{min(confidence, 0.99):.0%}"


class Cause(StrEnum):
    """Why an answer was declined, for programs. `Answer.reason` says it for people."""

    UNSURE = "unsure"
    NOT_RADIOLOGY = "not-radiology"
    OUT_OF_SCOPE = "out-of-scope"
    CANNOT_TELL = "cannot-tell"
    FALSE_PREMISE = "false-premise"
    HEADER_CONFLICT = "header-conflict"


@dataclass(frozen=True)
class Candidate:
    """A possible answer and its probability."""

    text: str
    confidence: float


@dataclass(frozen=True)
class Answer:
    """An answer, or the reason why there is none.

    `text` is None when the model declines. `guess` is its best answer either way, `confidence` the
    probability of that guess, and `alternatives` the runners-up, likeliest first. `points` show
    where in the picture the answer is, if anything was located.
    """

    text: str | None
    guess: str
    confidence: float
    alternatives: tuple[Candidate, ...] = ()
    reason: str | None = None
    cause: Cause | None = None
    source: Literal["pixels", "header"] = "pixels"
    points: tuple[Point, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `to_dict`. Fields that a later release may add are passed over."""
        known = {name: value for name, value in stored.items() if name in ANSWER_FIELDS}
        known["alternatives"] = tuple(
            Candidate(other["text"], other["confidence"]) for other in known.get("alternatives", ())
        )
        known["cause"] = Cause(known["cause"]) if known.get("cause") else None
        known["points"] = tuple((float(x), float(y)) for x, y in known.get("points", ()))
        return cls(**known)


ANSWER_FIELDS = frozenset(field.name for field in fields(Answer))


@dataclass(frozen=True)
class Labels:
    """What an image is, from its pixels alone.

    `weighting` and `fat_suppression` are None unless the image looks like MRI, `window` unless it looks
    like CT, and `contrast` unless it looks like either. `part` is finer than `region`. `structures` and
    `findings` hold only what the model is sure of, so no findings never means a normal image.
    """

    modality: Answer
    plane: Answer
    region: Answer
    organ: Answer
    weighting: Answer | None = None
    contrast: Answer | None = None
    part: Answer | None = None
    window: Answer | None = None
    fat_suppression: Answer | None = None
    structures: tuple[Answer, ...] = ()
    findings: tuple[Answer, ...] = ()
    # IV or oral, where there is contrast; AP or PA, for a frontal film.
    contrast_route: Answer | None = None
    projection: Answer | None = None


@dataclass(frozen=True)
class Pair:
    """A generated question. `answer` is None from a model that only asks.

    `options` are the alternatives that a choice question names. `distractors` are wrong answers of the
    same kind as the right one, for a quiz. `mark` is the spot that the question is about, if any.
    """

    question: str
    category: str
    answer: Answer | None = None
    form: Form = "open"
    options: tuple[str, ...] = ()
    distractors: tuple[str, ...] = ()
    mark: Point | None = None

    @property
    def needs_person(self) -> bool:
        return self.answer is None or self.answer.text is None
