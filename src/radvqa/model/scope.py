"""The validated scope: a model folder's table of what it may answer, and from what confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from radvqa.model.beliefs import Beliefs


@dataclass(frozen=True)
class Rule:
    """Answers of a `kind` need `threshold`, and with None are never given.

    An exception has `when`, concepts that must hold of the image ("!" before one that must not), or `about`,
    the concept that is answered.
    """

    kind: str
    threshold: float | None
    when: Sequence[str] = ()
    about: str | None = None

    def fits(self, beliefs: Beliefs) -> bool:
        return all((beliefs.of(name.lstrip("!")) > 0.5) != name.startswith("!") for name in self.when)


@dataclass(frozen=True)
class Scope:
    """A kind of answer that has no rule is never given. Where several rules fit, the strictest holds.

    `least_radiology` is the logit below which a picture is no radiology image. `taught_words` has the words
    that the free-form head learned, by sort of question and image; `plain_words` are those that name nothing.
    """

    rules: Sequence[Rule] = ()
    least_radiology: float = 0.0
    taught_words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    plain_words: Sequence[str] = ()

    @cached_property
    def _by_subject(self) -> dict[tuple[str, str | None], list[Rule]]:
        rules: dict[tuple[str, str | None], list[Rule]] = {}
        for rule in self.rules:
            rules.setdefault((rule.kind, rule.about), []).append(rule)
        return rules

    def threshold(self, kind: str, beliefs: Beliefs, about: str | None = None) -> float | None:
        rules = [r for key in {None, about} for r in self._by_subject.get((kind, key), ()) if r.fits(beliefs)]
        thresholds = [rule.threshold for rule in rules if rule.threshold is not None]
        return max(thresholds) if rules and len(thresholds) == len(rules) else None
