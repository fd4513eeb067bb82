"""What every kind of model states about itself, and the requests that every model refuses."""

from __future__ import annotations

from enum import StrEnum
from numbers import Integral
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from radvqa.errors import ModelError, QuestionError
from radvqa.results import CATEGORIES, LEVELS, MAX_QUESTION_CHARACTERS, Answer, Labels, Pair

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy as np
    from numpy.typing import NDArray

    from radvqa.images import ImageSource
    from radvqa.manifest import Manifest

# The manifest's kind for a model behind an address.
REMOTE = "remote"


class Ability(StrEnum):
    ASK = "ask"
    LABEL = "label"
    GENERATE = "generate"
    EXPLAIN = "explain"
    POINT = "point"
    ASK_WITHHELD = "ask-withheld"
    BEAM_SEARCH = "beam-search"

    def refusal(self) -> ModelError:
        return ModelError(f"this kind of model cannot {_DESCRIPTIONS[self]}")


_DESCRIPTIONS = {
    Ability.ASK: "answer questions",
    Ability.LABEL: "label images",
    Ability.GENERATE: "generate questions",
    Ability.EXPLAIN: "explain an answer by showing its evidence",
    Ability.POINT: "answer about a marked point",
    Ability.ASK_WITHHELD: "answer with the image withheld",
    Ability.BEAM_SEARCH: "take a beam width: it does not decode its answers word by word, as paper-vqa does",
}


@runtime_checkable
class VqaModel(Protocol):
    """A model subclasses this, lists its `abilities` and overrides their methods. The others refuse.

    `calibrated` says that a confidence is a probability checked on held-out images, and that the model
    declines when unsure. Without it, no confidence may pass for certainty or accept an answer unreviewed.
    `styles` are the datasets in whose words it can answer. `concurrency` is how many images it may be asked
    about at once to advantage.
    """

    manifest: Manifest
    abilities: frozenset[Ability]
    calibrated: bool = False
    styles: tuple[str, ...] = ()
    beam_width: int = 1
    concurrency: int = 1

    def require(self, ability: Ability) -> None:
        """Refuse before the work starts, rather than at the first call."""
        if ability not in self.abilities:
            raise ability.refusal()

    def ask(
        self,
        image: ImageSource,
        question: str,
        *,
        style: str | None = None,
        at: tuple[float, float] | None = None,
    ) -> Answer:
        """`at` marks a point, as fractions of the picture from its top left, and needs `Ability.POINT`."""
        raise Ability.ASK.refusal()

    def ask_withheld(self, question: str, *, style: str | None = None) -> Answer:
        raise Ability.ASK_WITHHELD.refusal()

    def label(self, image: ImageSource) -> Labels:
        return self.label_series([image])

    def label_series(self, images: Iterable[ImageSource]) -> Labels:
        raise Ability.LABEL.refusal()

    def generate(
        self,
        image: ImageSource,
        n: int = 5,
        category: str | None = None,
        seed: int = 0,
        level: str | None = None,
    ) -> list[Pair]:
        raise Ability.GENERATE.refusal()

    def explain(self, image: ImageSource, question: str) -> NDArray[np.float32]:
        raise Ability.EXPLAIN.refusal()


def check_question(text: str) -> None:
    if not isinstance(text, str) or not text.strip():
        raise QuestionError("the question is empty")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise QuestionError(
            f"the question has {len(text)} characters; the limit is {MAX_QUESTION_CHARACTERS}"
        )


def check_generate_options(n: int, category: str | None, seed: int, level: str | None = None) -> None:
    if not isinstance(n, Integral) or n < 1:
        raise QuestionError(f"n must be a whole number of 1 or more; got {n!r}")
    if category not in (None, *CATEGORIES):
        raise QuestionError(f"unknown category {category!r}; choose from {', '.join(CATEGORIES)}")
    if level not in (None, *LEVELS):
        raise QuestionError(f"unknown level {level!r}; choose from {', '.join(LEVELS)}")
    if not isinstance(seed, Integral):
        raise QuestionError(f"the seed must be a whole number; got {seed!r}")
