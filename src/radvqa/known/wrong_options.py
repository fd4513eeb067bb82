"""Wrong options for a diagnosis: of the same part of the body, and never another name for it."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from radvqa.ontology import diagnoses
from radvqa.ontology.concepts import CONCEPTS, lineage, of_kind

WRONG_OPTIONS = 3
_CASES_TRIED = 30  # enough to find three, and a bound on the work for a large table


@dataclass(frozen=True)
class Finding:
    """A diagnosis, with the labels of the image that shows it, where the model gave any."""

    diagnosis: str
    part: str | None = None
    modality: str | None = None

    @property
    def part_name(self) -> str | None:
        """Where the label is a region or is missing, the part under which the diagnosis is listed decides."""
        possible, listed = _parts_within(self.part), diagnoses.parts_of(self.diagnosis)
        return next(iter([name for name in listed if name in possible] or possible or listed), None)


class Pool:
    """The diagnoses of a set of cases, which lend each other wrong options."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        alike: dict[tuple[str | None, str | None], dict[str, str]] = defaultdict(dict)
        for finding in dict.fromkeys(findings):
            spellings = alike[finding.part_name, finding.modality]
            spellings.setdefault(finding.diagnosis.casefold(), finding.diagnosis)
        self._alike = {key: sorted(spellings.values()) for key, spellings in alike.items()}

    def wrong_options(self, finding: Finding, seed: str, given: Iterable[str] = ()) -> tuple[str, ...]:
        """All that are `given`, such as a differential, then others up to three. The same for one seed."""
        answer = finding.diagnosis
        chosen = [option for option in given if not diagnoses.same_or_broader(option, answer)]
        for option in self._candidates(finding, random.Random(seed)):
            if len(chosen) >= WRONG_OPTIONS:
                break
            if not any(diagnoses.may_be_same(option, other) for other in (answer, *chosen)):
                chosen.append(option)
        return tuple(chosen)

    def _candidates(self, finding: Finding, rng: random.Random) -> Iterator[str]:
        part, answer = finding.part_name, finding.diagnosis
        kinds = diagnoses.kinds(answer)

        def nearest_first(names: list[str]) -> list[str]:
            """A tumor among tumors is not found by elimination."""
            return sorted(names, key=lambda name: -len(kinds & diagnoses.kinds(name)) - 2 * rng.random())

        cases = self._alike.get((part, finding.modality), [])
        yield from nearest_first(rng.sample(cases, min(len(cases), _CASES_TRIED)))
        unlisted = not diagnoses.parts_of(answer)
        for name in nearest_first(diagnoses.listed_for(part) if part else []):
            # The list cannot vouch that an answer which it lacks is not one of its own in other words.
            if not (unlisted and diagnoses.share_a_word(name, answer)):
                yield _written_like(name, answer)


@lru_cache(256)
def _parts_within(label: str | None) -> list[str]:
    parts = of_kind("part")
    within = [part.name for part in parts if any(CONCEPTS[above].text == label for above in lineage(part.id))]
    return [part.name for part in parts if part.text == label] or within


def _written_like(option: str, answer: str) -> str:
    """With the answer's capitals, which would otherwise give it away."""
    words = [word for word in answer.split() if len(word) > 4]
    if words and answer.isupper():
        return option.upper()
    if words[1:] and all(word[0].isupper() for word in words):
        return " ".join(word if word in ("of", "the") else _capital(word) for word in option.split())
    return _capital(option) if answer[0].isupper() else option


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
