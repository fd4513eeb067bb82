"""An answer before the decision whether to give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from radvqa.facts.meaning import Meaning
from radvqa.results import Answer, Candidate, Cause

_ALTERNATIVES, _LEAST_ALTERNATIVE = 3, 0.005

Objection = tuple[Cause, str]


@dataclass(frozen=True)
class Draft:
    """`kind` names its threshold. `meaning` is what the guess `affirms` of the facts, or else denies."""

    guess: str
    confidence: float
    kind: str
    others: Mapping[str, float] = field(default_factory=dict)
    meaning: Meaning | None = None
    affirms: bool = True

    @classmethod
    def best_of(
        cls, chances: Mapping[str, float], kind: str, meanings: Mapping[str, Meaning] | None = None
    ) -> Self:
        guess = max(chances, key=chances.__getitem__)
        others = {text: chance for text, chance in chances.items() if text != guess}
        return cls(guess, chances[guess], kind, others, meanings[guess] if meanings else None)

    def answer(self, objection: Objection | None, source: Literal["pixels", "header"] = "pixels") -> Answer:
        ranked = sorted(self.others.items(), key=lambda other: -other[1])[:_ALTERNATIVES]
        alternatives = tuple(Candidate(text, round(p, 4)) for text, p in ranked if p >= _LEAST_ALTERNATIVE)
        cause, reason = objection or (None, None)
        text = None if objection else self.guess
        return Answer(text, self.guess, round(self.confidence, 4), alternatives, reason, cause, source)
