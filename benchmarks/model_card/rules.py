"""Fill in and mark the questions of held_out/student.toml, which explains the notation, and tricky.toml."""

import re
from dataclasses import dataclass
from statistics import mean

from benchmarks.model_card.anatomy import names_structure
from benchmarks.model_card.findings import names_finding, points_at_finding
from benchmarks.model_card.meanings import first_word, mentions
from benchmarks.model_card.truth import Picture, all_of, any_of, in_group, wordings

_SLOT = re.compile(r"\{(a )?(\w+)\}")
_TAKES_AN = re.compile(r"[aeio]|u(?!ter)|x|mr|l-spine", re.IGNORECASE)
_UNNAMED = ("finding:other", "part:whole-body")
_DESCRIBED = ("modality", "plane", "sequence", "contrast", "window", "fat", "part", "structure", "finding")
_OFF_CENTRE = 0.08
_TRIES = 3000


@dataclass(frozen=True)
class Case:
    """A question about a picture. `slots` hold labels; `at` is the point on `slots["structure"]`, if any."""

    picture: Picture
    rule: str
    slots: dict
    question: str = ""
    at: tuple | None = None

    def holds(self, condition):
        return any_of(all_of(map(self._literal, clause.split("&"))) for clause in condition.split("|"))

    def _literal(self, text):
        name = text.strip().lstrip("!")
        if name == "abnormality":
            holds = bool(set(self.picture.of("finding")) - {"finding:hardware"})
        else:
            label = self.slots.get(name, name)
            # People differ on whether a picture is "of" a part that is not its main one.
            holds = (
                None
                if name in self.slots and label in self.picture.of("part")[1:]
                else self.picture.holds(label)
            )
        return holds if holds is None or "!" not in text else not holds

    @property
    def expected(self):
        """What the rule needs to know, or None if this picture cannot be marked by it."""
        picture = self.picture
        match self.rule.split():
            case ["yes", "if", *condition]:
                return {True: "yes", False: "no"}.get(self.holds(" ".join(condition)))
            case ["names", *kinds]:
                return all(map(picture.of, kinds)) or None
            case ["lists", group]:
                return any(_is_in(label, group) for label in picture.of("structure")) or None
            case ["side", "of", slot]:
                upright = set(picture.of("plane")) & {"plane:ax", "plane:cor", "plane:front"}
                if not (upright and in_group(self.slots[slot], "one-sided")):
                    return None
                x = mean(x for x, _ in picture.points[self.slots[slot]]) - 0.5
                return None if abs(x) < _OFF_CENTRE else "left" if x > 0 else "right"
        return True

    def mark(self, answer):
        """Whether an answer that was not declined is right."""
        picture, text = self.picture, answer.text
        match self.rule.split():
            case ["yes", "if", *_]:
                return first_word(text) == self.expected
            case ["names", *kinds]:
                return all(picture.is_named_by(text, kind) for kind in kinds)
            case ["lists", group]:
                named = {label for mention in mentions(text, ["structure"]) for label in mention}
                return picture.is_named_by(text, "structure") and any(_is_in(label, group) for label in named)
            case ["describes"]:
                said = True in picture.verdicts(text, "modality", "part")
                return said and False not in picture.verdicts(text, *_DESCRIBED)
            case ["locates", "structure"]:
                labels = [self.slots["structure"]]
                return bool(answer.points) and all(picture.is_on(point, labels) for point in answer.points)
            case ["locates", slot]:
                return points_at_finding(answer, picture, [self.slots[slot]] if slot in self.slots else None)
            case ["side", "of", _]:
                return re.findall(r"\b(?:left|right)\b", text.lower())[:1] == [self.expected]
            case ["marked"]:
                return names_structure(answer, self.slots["structure"])
            case ["abnormality"]:
                return names_finding(answer, picture)
            case ["decline"]:
                return False
        raise ValueError(f"unknown rule: {self.rule}")


def _is_in(label, group):
    return group == "structures" or in_group(label, group)


def draw_cases(group, template, pictures, absent_from, chance, count):
    """Up to `count` cases. A yes/no rule gets each answer in turn, where its pictures allow both."""
    rule, condition = group["right"], group.get("on", "structure" if group["right"] == "marked" else None)
    names = {name for _, name in _SLOT.findall(template)} | ({"structure"} if rule == "marked" else set())

    def draw(wanted):
        for _ in range(_TRIES):
            picture = chance.choice(pictures)
            slots = {
                name: _value(name.rstrip("2"), picture, pictures, absent_from, chance)
                for name in sorted(names)
            }
            case = Case(picture, rule, slots)
            distinct = len(set(slots.values()) - {None, *_UNNAMED}) == len(slots)
            if distinct and (not condition or case.holds(condition)) and case.expected in wanted:
                at = chance.choice(picture.points[slots["structure"]]) if rule == "marked" else None
                question = _SLOT.sub(
                    lambda slot, slots=slots: _said(slots[slot[2]], slot[1], chance), template
                )
                return Case(picture, rule, slots, question, at)
        return None

    if not rule.startswith("yes if"):
        turns = [(True, "left", "right")]
    else:
        turns = [("yes",)] if rule == f"yes if {condition}" else [("yes",), ("no",)]
    return list(filter(None, (draw(turns[number % len(turns)]) for number in range(count))))


def _value(kind, picture, pictures, absent_from, chance):
    """As often true of the picture as not. False values are as common as they are among the pictures."""
    if chance.random() < 0.5:
        values = picture.of(kind)[: 1 if kind == "part" else None]
    else:
        values = absent_from(picture) if kind == "structure" else chance.choice(pictures).of(kind)
    return chance.choice(values) if values else None


def _said(label, with_article, chance):
    words = chance.choice(wordings(label))
    if not with_article or in_group(label, "uncounted"):
        return words
    return f"{'an' if _TAKES_AN.match(words) else 'a'} {words}"
