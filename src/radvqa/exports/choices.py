"""The options that a quiz offers: the answer, and wrong ones of the same kind that cannot also be right."""

import random
from collections.abc import Iterable, Iterator
from functools import lru_cache

from radvqa.known import asks_diagnosis
from radvqa.known.wrong_options import WRONG_OPTIONS, Finding, Pool
from radvqa.ontology.concepts import CONCEPTS, Concept
from radvqa.ontology.diagnoses import same_or_broader
from radvqa.ontology.options import are_both_defensible, are_nested, wrong_values
from radvqa.pairs import PairRecord, Status
from radvqa.pairs.edits import same_words, yes_or_no

# The kinds of concept that a question of each category asks for, the likeliest first.
_KINDS = {
    "modality": ("modality", "weighting", "contrast", "window", "fat"),
    "plane": ("plane",),
    "organ": ("region", "part", "organ"),
}


def with_choices(records: list[PairRecord]) -> Iterator[tuple[PairRecord, tuple[str, ...]]]:
    """Each pair with its options, the answer among them; or with none, where the answer must be typed."""
    checked = (r for r in records if r.status is Status.ACCEPTED and asks_diagnosis(r.question))
    pool = Pool(_finding(record, record.answer) for record in checked if record.answer)
    for record in records:
        options = _options(record, record.answer, pool) if record.answer else ()
        yield record, options if len(options) > 1 else ()


def _options(record: PairRecord, answer: str, pool: Pool) -> tuple[str, ...]:
    if said := yes_or_no(answer):
        return tuple(answer if word == said else _written_like(word, answer) for word in ("yes", "no"))
    if record.options:
        options = _own_options(answer, record.options)
        if record.form == "choice":
            return options
    elif asks_diagnosis(record.question):
        seed = record.case or record.id
        options = (answer, *pool.wrong_options(_finding(record, answer), seed, record.distractors))
    else:
        # A question that a person rewrote may no longer be about the fact: several values could be right.
        as_generated = record.question_by == "model"
        options = (answer, *_wrong_options(answer, record.distractors, record.category, as_generated))
    options = _distinct(options)
    return tuple(random.Random(record.id).sample(options, len(options)))


def _finding(record: PairRecord, answer: str) -> Finding:
    return Finding(answer, record.image.part, record.image.modality)


def _own_options(answer: str, options: tuple[str, ...]) -> tuple[str, ...]:
    """Those that the question or a person names, with the answer in place of any that is right too."""
    named = any(same_words(option, answer) for option in options)

    def right(option: str) -> bool:
        if _concepts(option) and _concepts(answer):
            return any(are_nested(one, other) for one, other in _comparable(answer, option))
        return same_words(option, answer) if named else same_or_broader(option, answer)

    return _distinct([*(answer if right(option) else option for option in options), answer])


@lru_cache(4096)
def _wrong_options(answer: str, given: tuple[str, ...], category: str, fill: bool) -> tuple[str, ...]:
    candidates, kinds = list(given), _KINDS.get(category, ()) if fill else ()
    for concept in [concept for kind in kinds for concept in _concepts(answer) if concept.kind == kind][:1]:
        candidates += [value.text for value in wrong_values(concept.id)]
    wrong = (option for option in candidates if _surely_wrong(option, answer, category))
    return _distinct(wrong)[:WRONG_OPTIONS]


def _surely_wrong(option: str, answer: str, category: str) -> bool:
    if not (_concepts(option) and _concepts(answer)):
        return not same_or_broader(option, answer)
    comparable = _comparable(answer, option)
    if category == "anatomy":
        # An arrow's tip is in one structure only, and its neighbours are the options worth offering.
        return not any(are_nested(*both) for both in comparable)
    return bool(comparable) and not any(are_both_defensible(*both) for both in comparable)


def _comparable(text: str, other_text: str) -> list[tuple[str, str]]:
    return [
        (one.id, other.id)
        for one in _concepts(text)
        for other in _concepts(other_text)
        if one.kind == other.kind
    ]


@lru_cache(4096)
def _concepts(text: str) -> list[Concept]:
    return [c for c in CONCEPTS.values() if any(same_words(text, name) for name in (c.name, c.text))]


def _distinct(options: Iterable[str]) -> tuple[str, ...]:
    return tuple({option.casefold(): option for option in options}.values())


def _written_like(word: str, model: str) -> str:
    """With its capitals and its final stop."""
    word += model[len(model.rstrip(".!? ")) :]
    return word.upper() if model.isupper() else word.title() if model.istitle() else word
