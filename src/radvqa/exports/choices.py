"""The options that a quiz offers: the answer, and wrong ones of the same kind that cannot also be right."""

import random
from collections.abc import Iterable, Iterator
from functools import lru_cache

from radvqa.facts.vocabulary import VALUES, Value, primary_values
from radvqa.known import asks_diagnosis, may_be_same, other_diagnoses
from radvqa.pairs import PairRecord, Status

WRONG_OPTIONS = 3

# The vocabulary keeps these apart, but a student could defend either for one picture.
_NEIGHBOURS = [
    set(group.split())
    for group in (
        *("xray mammogram", "xray angiogram venogram fluoroscopy swallow upper-gi small-bowel enema"),
        *("angiogram cta mra", "t2 flair", "t2 stir", "t2 t2star", "dwi adc"),
        *("coronal frontal ap", "coronal frontal pa", "sagittal lateral", "oblique mlo"),
        *("longitudinal sagittal", "longitudinal coronal"),
        *("head neck", "neck spine", "chest spine", "chest breast", "chest abdomen", "abdomen pelvis spine"),
        *("pelvis leg limb", "chest arm"),
        *("brain face-neck", "face-neck spinal", "spinal musculoskeletal", "lungs heart vascular"),
        *("gastrointestinal genitourinary", "brain vascular"),
    )
]
# Wrong options come from the same group first: "lateral" is a better one for "frontal" than "axial" is.
_PROJECTIONS = {"frontal", "ap", "pa", "lateral", "oblique", "cc", "mlo"}


def with_choices(records: list[PairRecord]) -> Iterator[tuple[PairRecord, tuple[str, ...]]]:
    """Each pair with its options, the answer among them; or with none, where the answer must be typed."""
    checked = (r for r in records if r.status is Status.ACCEPTED and asks_diagnosis(r.question))
    diagnoses = tuple({r.answer.casefold(): r.answer for r in checked if r.answer}.values())
    for record in records:
        options = _options(record, record.answer, diagnoses) if record.answer else ()
        yield record, options if len(options) > 1 else ()


def _options(record: PairRecord, answer: str, diagnoses: tuple[str, ...]) -> tuple[str, ...]:
    if answer.casefold() in ("yes", "no"):
        return tuple(
            answer if word == answer.casefold() else _cased_like(word, answer) for word in ("yes", "no")
        )
    if record.options:
        options = _own_options(answer, record.options)
        if record.form == "choice":
            return options
    else:
        wrong = record.distractors
        if not wrong and asks_diagnosis(record.question):
            wrong = other_diagnoses(answer, diagnoses, seed=record.id)
        # A question that a person rewrote may no longer be about the fact: several values could be right.
        as_generated = record.model_answer is not None or record.answered_by == "model"
        about_fact = as_generated and record.category in ("modality", "plane", "organ")
        options = (answer, *_wrong_options(answer, wrong, about_fact))
    return _shuffled(options, record.id)


def _own_options(answer: str, options: tuple[str, ...]) -> tuple[str, ...]:
    """Those that the question or a person names, with the answer in place of any that is right too."""
    named = answer.casefold() in (option.casefold() for option in options)

    def right(option: str) -> bool:
        if _values(option) and _values(answer):
            return any(one.leaves & other.leaves for one, other in _same_axis(answer, option))
        return option.casefold() == answer.casefold() if named else may_be_same(option, answer)

    return _distinct([*(answer if right(option) else option for option in options), answer])


@lru_cache(4096)
def _wrong_options(answer: str, given: tuple[str, ...], about_fact: bool) -> tuple[str, ...]:
    candidates = list(given)
    for value in _values(answer)[:1] if about_fact else ():
        siblings = [sibling for sibling in primary_values(value.fact) if sibling.name != "other-sequence"]
        siblings.sort(key=lambda sibling: (sibling.name in _PROJECTIONS) != (value.name in _PROJECTIONS))
        candidates += [sibling.text for sibling in siblings]
    return _distinct(option for option in candidates if _surely_wrong(option, answer))[:WRONG_OPTIONS]


def _surely_wrong(option: str, answer: str) -> bool:
    if not (_values(option) and _values(answer)):
        return not may_be_same(option, answer)
    comparable = _same_axis(answer, option)
    return bool(comparable) and not any(
        one.leaves & other.leaves or any({one.name, other.name} <= group for group in _NEIGHBOURS)
        for one, other in comparable
    )


def _same_axis(text: str, other_text: str) -> list[tuple[Value, Value]]:
    return [(one, other) for one in _values(text) for other in _values(other_text) if one.axis == other.axis]


@lru_cache(4096)
def _values(text: str) -> list[Value]:
    return [value for value in VALUES.values() if text.casefold() in (value.name, value.text.casefold())]


def _distinct(options: Iterable[str]) -> tuple[str, ...]:
    return tuple({option.casefold(): option for option in options}.values())


def _cased_like(word: str, model: str) -> str:
    return word.upper() if model.isupper() else word.title() if model.istitle() else word


def _shuffled(options: tuple[str, ...], seed: str) -> tuple[str, ...]:
    return tuple(random.Random(seed).sample(options, len(options)))
