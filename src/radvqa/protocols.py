"""What `ask`, `generate` and `evaluate` need of a model, and the requests that every model refuses."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from radvqa.errors import QuestionError
from radvqa.results import CATEGORIES, MAX_QUESTION_CHARACTERS, Answer, Pair

if TYPE_CHECKING:
    from radvqa.images import ImageSource


@runtime_checkable
class Answerer(Protocol):
    def ask(self, image: ImageSource, question: str, *, style: str | None = None) -> Answer: ...


@runtime_checkable
class Asker(Protocol):
    def generate(
        self, image: ImageSource, n: int = 5, category: str | None = None, seed: int = 0
    ) -> list[Pair]: ...


def check_question(text: str) -> None:
    if not isinstance(text, str) or not text.strip():
        raise QuestionError("the question is empty")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise QuestionError(
            f"the question has {len(text)} characters; the limit is {MAX_QUESTION_CHARACTERS}"
        )


def check_generate_options(n: int, category: str | None, seed: int) -> None:
    if not isinstance(n, Integral) or n < 1:
        raise QuestionError(f"n must be a whole number of 1 or more; got {n!r}")
    if category not in (None, *CATEGORIES):
        raise QuestionError(f"unknown category {category!r}; choose from {', '.join(CATEGORIES)}")
    if not isinstance(seed, Integral):
        raise QuestionError(f"the seed must be a whole number; got {seed!r}")
