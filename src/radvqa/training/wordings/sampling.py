"""Draws questions from the families of templates."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from random import Random
from zlib import crc32

from radvqa.facts.intent import OUT_OF_SCOPE, Intent
from radvqa.results import Form
from radvqa.training.wordings import scenes
from radvqa.training.wordings.meaning import form_of, topic_of
from radvqa.training.wordings.phrases import read_data
from radvqa.training.wordings.slips import roughen, tidy
from radvqa.training.wordings.slots import Slots
from radvqa.training.wordings.templates import alternatives, expand

_SHARES = {"facts": 0.55, "free": 0.22, "out_of_scope": 0.23}
_ALWAYS_TRAINED = 2  # A family's first templates are its plainest, which a model must not miss.
_CONJUNCTION = "conjunction"


@dataclass(frozen=True)
class Family:
    """Templates of one meaning.

    The asked values are drawn from one of `pools`: a fact, a list of values or "conjunction". With no pool,
    the templates declare them. With no `topic` it follows from the values, and with no `form` from the
    words. No premise is drawn from the facts in `barred`.
    """

    templates: tuple[str, ...]
    weight: float = 1
    topic: str | None = None
    form: Form | None = None
    pools: tuple[str, ...] = ()
    barred: tuple[str, ...] = ()
    negated: bool = False


@cache
def families(*, held_out: bool) -> tuple[Family, ...]:
    """Their weights add up to one."""
    found: list[Family] = []
    for file, share in _SHARES.items():
        group = []
        for table in read_data(file).values():
            templates = tuple(
                template
                for at, template in enumerate(alternatives(table["templates"]))
                if held_out == (at >= _ALWAYS_TRAINED and crc32(template.encode()) % 9 == 0)
            )
            defaults = {"topic": OUT_OF_SCOPE} if file == "out_of_scope" else {}
            if templates:
                group.append(Family(**{**defaults, **table, "templates": templates}))
        total = sum(family.weight for family in group)
        found += (replace(family, weight=share * family.weight / total) for family in group)
    return tuple(found)


@cache
def _word_lists() -> dict[str, str]:
    return read_data("words")


def sample_questions(count: int, seed: int, *, held_out: bool = False) -> list[tuple[str, Intent]]:
    """With `held_out`, draws from the tenth of the templates that is otherwise never used."""
    random = Random(seed)
    choices = families(held_out=held_out)
    drawn = random.choices(choices, cum_weights=[*accumulate(family.weight for family in choices)], k=count)
    questions = (write_question(family, _draw_template(family, random), random) for family in drawn)
    return [(roughen(text, random), intent) for text, intent in questions]


def _draw_template(family: Family, random: Random) -> str:
    return random.choice(family.templates[:_ALWAYS_TRAINED] if random.random() < 0.08 else family.templates)


def write_question(family: Family, template: str, random: Random) -> tuple[str, Intent]:
    """One question, free of typing slips."""
    asked = _draw_asked(family, random)
    barred = (*family.barred, family.topic or "")
    offers_premises = "{given" not in template and "{asks" not in template and random.random() < 0.65
    slots = Slots(asked, scenes.draw_beside(asked, barred, random) if offers_premises else [], random)

    def say(text: str) -> str:
        return expand(text, _word_lists(), slots.fill, random)

    # Every kind of question gets the same surroundings, so that they tell nothing about its topic.
    opening = say("<opening>") if random.random() < 0.17 else ""
    body = say(template).strip()
    form = family.form or form_of(body.lower())
    closing = say(f"<closing_{form.replace('/', '_')}>") if random.random() < 0.12 else ""
    if closing and body[-1] not in ".?!":
        body += "."
    topic = family.topic or topic_of(slots.asked)
    intent = Intent(topic, form, frozenset(slots.asked), frozenset(slots.premises), family.negated)
    return tidy(f"{opening} {body} {closing}"), intent


def _draw_asked(family: Family, random: Random) -> list[str]:
    if not family.pools:
        return []
    pool = random.choice(family.pools)
    if pool == _CONJUNCTION:
        return scenes.draw_conjunction(random)
    return scenes.draw_options(pool, random) if family.form == "choice" else [scenes.draw_one(pool, random)]
