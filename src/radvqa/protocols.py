"""What `ask`, `generate` and `evaluate` need of a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from radvqa.results import Answer, Pair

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
