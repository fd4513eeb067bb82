"""Fills a template's slots with phrases for values, and keeps account of what the question then means.

| Slot | Becomes |
|---|---|
| `{a}` | all that is asked, as a noun phrase: "an axial chest CT" |
| `{bare}` | the same without its article |
| `{is}` | the same as a predicate: "axial and of the chest" |
| `{name}`, `{modifier}`, `{tail}` | the one asked value, as that part of speech |
| `{options}`, `{list}` | the options of a choice, joined by "or", or as a list |
| `{a_options}`, `{the_options}`, `{modifier_options}` | as noun phrases, with "the", or as modifiers |
| `{image}`, `{scan}` | the image, with and without "this"; the first of them states the premises |
| `{asks NAME}`, `{given NAME}` | nothing: they declare a value that the template spells out |
"""

from collections.abc import Sequence
from random import Random

from radvqa.facts.vocabulary import VALUES
from radvqa.training.wordings.phrases import synonyms

_WORD_ORDER = ("plane", "contrast", "weighting", "organ", "region", "modality")
_AFTER_THE_NOUN = {
    "plane": "in [the {} plane|{} view|{} orientation|the {} projection]",
    "weighting": "[with|using] [a {} sequence|{} technique]",
    "region": "[of|of|of|through|showing] the {}",
    "organ": "of the {}",
}
_GENERIC_NOUN = {"plane": "<plane_noun>", "weighting": "<weighting_noun>"}
# Beside a modality, people name these regions after their main organ.
_ORGAN_FOR_REGION = {"head": ("brain", 0.5), "chest": ("lung", 0.08)}
_LISTS = (
    ("", ", ", ""),
    ("", " / ", ""),
    ("", "/", ""),
    ("", "; ", ""),
    ("{}) ", " ", "ABCD"),
    ("({}) ", " ", "abcd"),
    ("{}. ", " ", "ABCD"),
    ("{}: ", ", ", "ABCD"),
    ("{}) ", ", ", "1234"),
)


class Slots:
    def __init__(self, asked: Sequence[str], on_offer: Sequence[str], random: Random) -> None:
        self.asked = list(asked)
        self.premises: list[str] = []
        self._on_offer = list(on_offer)
        self._random = random

    def fill(self, slot: str) -> str:
        match slot.split():
            case ["asks", name]:
                self.asked.append(name)
                return ""
            case ["given", name]:
                self.premises.append(name)
                return ""
            case ["image"]:
                return f"<this> {self._state_premises()}" if self._on_offer else "<this_image>"
            case ["scan"]:
                return self._state_premises()
            case ["a"]:
                return f"a {self._noun_phrase(self.asked)}"
            case ["bare"]:
                return self._noun_phrase(self.asked)
            case ["is"]:
                return self._random.choice((" and ", " and ", ", ")).join(map(self._predicate, self.asked))
            case ["name" | "modifier" | "tail" as part]:
                return self._say(self.asked[0], f"{part}s")
        return self._options(slot)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _say(self, name: str, *parts: str) -> str:
        """A phrase from the first of the parts that the value has; commoner phrases come more often."""
        known = synonyms()[name]
        phrases = next(known[part] for part in (*parts, "names", "modifiers") if part in known)
        return phrases[int(len(phrases) * self._random.random() ** 1.6)]

    def _state_premises(self) -> str:
        values, self._on_offer = self._on_offer, []
        self.premises += values
        return self._noun_phrase(values, premise=True)

    def _noun_phrase(self, values: Sequence[str], *, premise: bool = False) -> str:
        noun, rest = self._noun(values)
        before, after = [], []
        for name in sorted(rest, key=lambda name: _WORD_ORDER.index(VALUES[name].fact)):
            fact = VALUES[name].fact
            alias = self._alias(name, premise) if premise or len(values) > 1 else None
            # After a premise's noun, "with contrast" would read as the thing asked.
            trails = self._chance(0.3) and (fact == "region" or not premise)
            if trails:
                after.append(_AFTER_THE_NOUN[fact].replace("{}", alias) if alias else self._tail(name))
            else:
                before.append(alias or self._say(name, "modifiers"))
        if self._chance(0.25):
            self._random.shuffle(before)
        return " ".join([*before, noun, *reversed(after)])

    def _noun(self, values: Sequence[str]) -> tuple[str, list[str]]:
        """The head of a noun phrase, and the values that it leaves unsaid."""
        for key in _compounds(values):
            rest = [name for name in values if name not in key.split("+")]
            if all(VALUES[name].fact != "modality" for name in rest) and self._chance(0.35):
                return self._say(key, "nouns"), rest
        for name in sorted(values, key=lambda name: VALUES[name].fact != "modality"):
            if "nouns" in synonyms()[name]:
                noun = (
                    self._say(name, "nouns")
                    if self._chance(0.85)
                    else f"{self._say(name, 'modifiers')} <picture>"
                )
                return noun, [other for other in values if other != name]
            if VALUES[name].fact == "weighting" and self._chance(0.25):
                return self._say(name), [other for other in values if other != name]
        facts = [VALUES[name].fact for name in values]
        return next((_GENERIC_NOUN[fact] for fact in facts if fact in _GENERIC_NOUN), "<picture>"), [*values]

    def _alias(self, name: str, premise: bool) -> str | None:
        organ, probability = _ORGAN_FOR_REGION.get(name, (None, 0.0))
        if self._chance(probability):
            return organ
        # A knee is in the leg, so it serves as a premise; but a leg does not confirm a knee.
        within = premise and name in ("arm", "leg", "spine", "head", "abdomen", "chest")
        return f"<within_{name}>" if within and self._chance(0.7 if name in ("arm", "leg") else 0.2) else None

    def _tail(self, name: str) -> str:
        if "tails" in synonyms()[name]:
            return self._say(name, "tails")
        return _AFTER_THE_NOUN[VALUES[name].fact].replace("{}", self._say(name))

    def _predicate(self, name: str) -> str:
        fact = VALUES[name].fact
        if fact == "modality":
            return f"a {self._say(name, 'nouns')}" if self._chance(0.6) else self._say(name)
        if fact in ("region", "organ") or self._chance(0.3):
            return self._tail(name)
        return self._say(name, "modifiers")

    def _options(self, slot: str) -> str:
        options = [self._option(name, slot) for name in self.asked]
        if slot == "list":
            label, separator, marks = self._random.choice(_LISTS)
            return separator.join(label.format(marks[at : at + 1]) + text for at, text in enumerate(options))
        separator = self._random.choice((", ", ", ", ", ", " or "))
        last = self._random.choice((" or ", " or ", " or ", " or ", ", or "))
        return separator.join(options[:-1]) + last + options[-1]

    def _option(self, name: str, slot: str) -> str:
        # "Spine or breast" are regions, so a loose name needs an unmistakable first option beside it.
        loose = "loose" in synonyms()[name] and (VALUES[name].fact != "organ" or name != self.asked[0])
        said = self._say(name, "loose") if loose and self._chance(0.4) else None
        said = "brain" if name == "head" and self._chance(0.3) else said
        match slot:
            case "options" | "list":
                return said or self._say(name, "modifiers" if name == "contrast" else "names")
            case "the_options":
                return f"the {said or self._say(name)}"
            case "modifier_options":
                return said or self._say(name, "modifiers")
            case "a_options":
                return f"a {self._noun_phrase([name])}"
        raise KeyError(f"no slot is called {slot!r}")


def _compounds(values: Sequence[str]) -> list[str]:
    """Keys such as "chest+xray", whose one noun says two of the values."""
    return [key for a in values for b in values if "nouns" in synonyms().get(key := f"{a}+{b}", ())]
