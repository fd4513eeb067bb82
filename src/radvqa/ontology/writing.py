"""Concepts in sentences, and the questions that are written about them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from radvqa.ontology.concepts import CONCEPTS
from radvqa.ontology.grammar.templates import expand
from radvqa.results import LEVELS, Form


def with_article(concept: str) -> str:
    """As in "a pleural effusion", but "hydrocephalus"."""
    entry = CONCEPTS[concept]
    return f"{'an' if entry.text[0] in 'aeiou' else 'a'} {entry.text}" if entry.countable else entry.text


def listed(texts: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


@dataclass(frozen=True)
class Template:
    """A kind of question. Without a `topic`, it has that of the concepts that fill it.

    `worth` is how much it teaches: by default, at the basic level and at the advanced. `negated` options are
    asked for their absence. `typical` ranks those that are most like the questions of published datasets.
    """

    name: str
    category: str
    worth: Sequence[float]
    wordings: str
    topic: str | None = None
    form: Form = "open"
    negated: bool = False
    typical: int = 0

    def worth_at(self, level: str | None) -> float:
        return self.worth[(None, *LEVELS).index(level)]

    def questions(self, concepts: Sequence[str] = ()) -> list[str]:
        """Every wording, the plainest first."""
        names = [CONCEPTS[concept].text for concept in concepts]
        first = with_article(concepts[0]) if concepts else ""
        return [each.format(*names, a=first, options=listed(names, "or")) for each in expand(self.wordings)]


@cache
def templates() -> dict[str, Template]:
    tables = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
    return {name: Template(name, **table) for name, table in tables.items()}
