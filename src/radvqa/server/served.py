"""The model behind the server, which may be of any kind."""

from collections.abc import Callable
from typing import Any

from radvqa.errors import ModelError, QuestionError
from radvqa.images import Scan
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer

_ABILITIES = (Ability.ASK, Ability.LABEL, Ability.GENERATE, Ability.EXPLAIN)


class ServedModel:
    """The papers' models only answer or only ask, so each route checks for what it needs."""

    def __init__(self, model: VqaModel) -> None:
        self._model = model
        self.abilities = [ability.value for ability in _ABILITIES if ability in model.abilities]
        self.styles = list(model.styles)
        self.fingerprint = model.manifest.fingerprint

    def method(self, name: str) -> Callable[..., Any]:
        if name not in self.abilities:
            raise ModelError(f"the model on this server cannot {name}; it can {', '.join(self.abilities)}")
        model = self._model
        methods: dict[str, Callable[..., Any]] = {
            "ask": model.ask,
            "label": model.label,
            "generate": model.generate,
            "explain": model.explain,
        }
        return methods[name]

    def ask(self, scan: Scan, question: str, style: str | None) -> Answer:
        if style not in (None, *self.styles):
            raise QuestionError(f"style: this model has {', '.join(self.styles) or 'none'}")
        answer: Answer = self.method("ask")(scan, question, style=style)
        return answer
