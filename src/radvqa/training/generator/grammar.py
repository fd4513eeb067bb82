"""The project's own questions, expanded from the TOML files beside this one.

A family has a `category`, a `weight` within it, a condition `when`, and `templates`: one a line, or the name
of some under `[shared]`. In a template, `[a|b]` is either text, `{image}` is "image" or the modality's name,
and `{}` is one of the family's `each` or, in a question about the fact `topic`, of its `values`.
"""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import permutations, product
from typing import Any, NamedTuple

from radvqa.facts.vocabulary import VALUES, loose_leaves
from radvqa.model.generating.sentences import Sentence, condition_meaning
from radvqa.results import Form

_IMAGE_NAMES = {"": "image", "ct": "CT", "mri": "MRI", "xray": "radiograph", "ultrasound": "ultrasound"}


class Entry(NamedTuple):
    sentence: Sentence
    family: int
    weight: float


def read_grammar() -> list[Entry]:
    """A wording can occur in several families, under other conditions."""
    families = []
    for name in ("facts", "anatomy", "findings"):
        tables = tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))
        for family in tables["family"]:
            templates = tables.get("shared", {}).get(family["templates"], family["templates"])
            families.append({**family, "templates": templates.splitlines()})
    return [
        Entry(sentence, number, family.get("weight", 1))
        for number, family in enumerate(families)
        for sentence in _sentences(family)
        if all(condition_meaning(sentence.when).values())
    ]


def _sentences(family: dict[str, Any]) -> Iterator[Sentence]:
    for template in family["templates"]:
        for wording, modality in _wordings(template):
            when = f"{family.get('when', '')} {modality}".strip()
            if "topic" in family:
                yield from _about_fact(family, wording, when)
                continue
            options = tuple(family.get("options", ()))
            form: Form = "choice" if options else "yes/no" if re.match("Is|Are|Does", wording) else "open"
            for item in family.get("each", [""]):
                text, subject = wording.format(item), item or family.get("subject", template)
                yield Sentence(text, family["category"], form, subject, when, options=options)


def _wordings(template: str) -> Iterator[tuple[str, str]]:
    """Each with the modality that it names, if any."""
    parts = [part.split("|") for part in re.split(r"\[(.*?)\]", template)]
    for wording in map("".join, product(*parts)):
        for modality in _IMAGE_NAMES if "{image}" in wording else [""]:
            yield wording.replace("{image}", _IMAGE_NAMES[modality]), modality


def _about_fact(family: dict[str, Any], wording: str, when: str) -> Iterator[Sentence]:
    values, category, topic = family.get("values", {}), family["category"], family["topic"]
    if "{}" not in wording:
        yield Sentence(wording, category, "open", topic, when, tuple(values))
        return
    for names in permutations(values, wording.count("{}")):
        text = re.sub(r"\ba (?=[aeio]|upper|AP)", "an ", wording.format(*map(values.get, names)))
        if len(names) == 1:
            yield Sentence(text, category, "yes/no", topic, when, names)
        elif not any(loose_leaves(one) & VALUES[other].leaves for one, other in (names, names[::-1])):
            options = tuple(VALUES[name].text for name in names)
            yield Sentence(
                text, category, "choice", topic, f"{when} {'|'.join(names)}".strip(), names, options
            )
