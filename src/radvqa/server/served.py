"""The model behind the server, which may be of any kind."""

from collections.abc import Callable
from typing import Any

from radvqa.errors import ModelError, QuestionError
from radvqa.images import Scan
from radvqa.results import Answer

_ABILITIES = ("ask", "label", "generate", "explain")


class ServedModel:
    """The papers' models only answer or only ask, so each route checks for what it needs."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.abilities = [name for name in _ABILITIES if hasattr(model, name)]
        self.styles: list[str] = list(getattr(model, "styles", ()))
        self.fingerprint: str = model.manifest.fingerprint

    def method(self, name: str) -> Callable[..., Any]:
        if name not in self.abilities:
            raise ModelError(f"the model on this server cannot {name}; it can {', '.join(self.abilities)}")
        method: Callable[..., Any] = getattr(self._model, name)
        return method

    def ask(self, scan: Scan, question: str, style: str | None) -> Answer:
        if style not in (None, *self.styles):
            raise QuestionError(f"style: this model has {', '.join(self.styles) or 'none'}")
        answer: Answer = self.method("ask")(scan, question, style=style)
        return answer
