"""Yes or no to several things at once. Yes and no each need their own evidence; the rest is doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

from radvqa.model.draft import Claim, Draft, Objection
from radvqa.ontology.intent import Intent
from radvqa.results import Point


@dataclass(frozen=True)
class Ground:
    """What one of the two answers would rest on. "It", `verb` and `detail` follow the yes or no."""

    claims: tuple[Claim, ...] = ()
    points: tuple[Point, ...] = ()
    detail: str = ""
    objection: Objection | None = None
    doubt: str | None = None
    verb: str = "shows"

    @property
    def strength(self) -> float:
        return 0.0 if self.objection else min((claim.support for claim in self.claims), default=1.0)


@dataclass(frozen=True)
class Verdict:
    chance: float
    yes: Ground
    no: Ground

    def turned(self, negated: bool = True) -> "Verdict":
        return Verdict(1 - self.chance, self.no, self.yes) if negated else self


def all_of(verdicts: Sequence[Verdict]) -> Verdict:
    """One sure no is enough, and a yes needs every one."""
    grounds = [verdict.yes for verdict in verdicts]
    weakest = min(grounds, key=lambda ground: ground.strength)
    yes = replace(
        weakest,
        claims=tuple(claim for ground in grounds for claim in ground.claims),
        points=tuple(point for ground in grounds for point in ground.points),
        detail=" and ".join(dict.fromkeys(ground.detail for ground in grounds if ground.detail)),
    )
    no = max((verdict.no for verdict in verdicts), key=lambda ground: ground.strength)
    return Verdict(prod(verdict.chance for verdict in verdicts), yes, no)


def any_of(verdicts: Sequence[Verdict]) -> Verdict:
    return all_of([verdict.turned() for verdict in verdicts]).turned()


def combined(intent: Intent, verdicts: Sequence[Verdict]) -> Verdict:
    """From a verdict on each of the question's terms, taken without its polarity."""
    polar = [verdict.turned(term.negated) for term, verdict in zip(intent.asked, verdicts, strict=True)]
    return (any_of if intent.either else all_of)(polar)


def yes_or_no(intent: Intent, verdict: Verdict) -> Draft:
    holds = verdict.chance > 0.5
    ground, confidence = (verdict.yes, verdict.chance) if holds else (verdict.no, 1 - verdict.chance)
    word, other = ("yes", "no") if holds != intent.negated else ("no", "yes")
    return Draft(
        f"{word}, it {ground.verb} {ground.detail}" if ground.detail else word,
        confidence,
        ground.claims,
        {other: 1 - confidence},
        intent.asked,
        holds,
        ground.points,
        ground.objection,
        ground.doubt,
    )


def choice(texts: Sequence[str], verdicts: Sequence[Verdict]) -> Draft:
    """Among things that can hold together, naming one denies the others."""
    alone = {
        text: all_of([verdict.turned(other != place) for other, verdict in enumerate(verdicts)])
        for place, text in enumerate(texts)
    }
    outcomes = {
        **alone,
        "both" if len(texts) == 2 else "all of them": all_of(verdicts),
        "neither" if len(texts) == 2 else "none of them": any_of(verdicts).turned(),
    }
    guess = max(outcomes, key=lambda text: outcomes[text].chance)
    best = outcomes.pop(guess)
    others = {text: verdict.chance for text, verdict in outcomes.items()}
    return Draft(
        guess, best.chance, best.yes.claims, others, points=best.yes.points, objection=best.yes.objection
    )
