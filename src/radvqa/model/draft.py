"""An answer before the decision whether to give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from radvqa.ontology.intent import Term
from radvqa.results import Answer, Candidate, Cause, Point

_ALTERNATIVES, _LEAST_ALTERNATIVE = 3, 0.005

Objection = tuple[Cause, str]


class Claim(NamedTuple):
    """Something that an answer rests on. `support` must reach the threshold for its `kind` and `about`."""

    kind: str
    support: float
    about: str | None = None


@dataclass(frozen=True)
class Draft:
    """It is given only if all its `claims` pass, and its answerer has no `objection` of its own.

    `doubt` says why it may fall short. `statement` is what the guess `affirms` of the image, or else denies.
    """

    guess: str
    confidence: float
    claims: tuple[Claim, ...]
    others: Mapping[str, float] = field(default_factory=dict)
    statement: tuple[Term, ...] = ()
    affirms: bool = True
    points: tuple[Point, ...] = ()
    objection: Objection | None = None
    doubt: str | None = None

    @classmethod
    def best_of(
        cls, chances: Mapping[str, float], kind: str, statements: Mapping[str, tuple[Term, ...]] | None = None
    ) -> Self:
        guess = max(chances, key=chances.__getitem__)
        others = {text: chance for text, chance in chances.items() if text != guess}
        statement = statements[guess] if statements else ()
        return cls(guess, chances[guess], (Claim(kind, chances[guess]),), others, statement)

    def answer(self, objection: Objection | None, source: Literal["pixels", "header"] = "pixels") -> Answer:
        ranked = sorted(self.others.items(), key=lambda other: -other[1])[:_ALTERNATIVES]
        alternatives = tuple(Candidate(text, round(p, 4)) for text, p in ranked if p >= _LEAST_ALTERNATIVE)
        cause, reason = objection or (None, None)
        text, points = (None, ()) if objection else (self.guess, self.points)
        return Answer(
            text, self.guess, round(self.confidence, 4), alternatives, reason, cause, source, points
        )


def cannot_tell(reason: str) -> Objection:
    return Cause.CANNOT_TELL, f"cannot tell: {reason}"
