"""What models return."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Literal, Self

CATEGORIES = ("modality", "plane", "organ", "abnormality", "other")
MAX_QUESTION_CHARACTERS = 500

Form = Literal["open", "yes/no", "choice"]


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
    probability of that guess, and `alternatives` the runners-up, likeliest first.
    """

    text: str | None
    guess: str
    confidence: float
    alternatives: tuple[Candidate, ...] = ()
    reason: str | None = None
    cause: Cause | None = None
    source: Literal["pixels", "header"] = "pixels"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        alternatives = tuple(Candidate(**candidate) for candidate in fields.get("alternatives", ()))
        cause = Cause(fields["cause"]) if fields.get("cause") else None
        return cls(**{**fields, "alternatives": alternatives, "cause": cause})


@dataclass(frozen=True)
class Labels:
    """What an image is, from its pixels alone.

    Each guess is the plain text of a value in `radvqa.facts.vocabulary`. `weighting` is None unless the
    image looks like MRI, and `contrast` unless it looks like CT or MRI.
    """

    modality: Answer
    plane: Answer
    region: Answer
    organ: Answer
    weighting: Answer | None = None
    contrast: Answer | None = None


@dataclass(frozen=True)
class Pair:
    """A generated question. `answer` is None from a model that only asks.

    `options` are the alternatives that a choice question names. `distractors` are wrong answers of the
    same kind as the right one, for a quiz.
    """

    question: str
    category: str
    answer: Answer | None = None
    form: Form = "open"
    options: tuple[str, ...] = ()
    distractors: tuple[str, ...] = ()

    @property
    def needs_person(self) -> bool:
        return self.answer is None or self.answer.text is None
