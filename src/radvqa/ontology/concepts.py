"""Every concept that a question or a label can name. The entries are data, and their order means nothing."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Concept:
    """`id` is "kind:name". Where a concept holds, so does its `parent`. A `group` only gathers its children.

    People use those that it is `confused_with` loosely for it, so they are no ground for a confident "no".
    It means nothing on an image of which none of `applies_to` holds; an empty one allows all images.
    A structure's `tissue` is organ, bone, vessel or muscle, and its `side` left, right, midline or paired.

    A synonym may name other concepts too, as "mass" does. `loose` names hold only where a question is about
    its kind ("lung", of windows). `subtypes` are narrower, so seeing the concept is no "yes" to them. A
    finding always lies in its `sites`, may be said to be in what it is `beside`, and may be nothing but a
    structure that it `enlarges`.

    For a quiz: what it `overlaps` can be right as well, and so can, on a projection, what is `superimposed`
    on it. Those of one `family` are good wrong options for each other. What is `basic`, any beginner knows.
    """

    id: str
    text: str
    parent: str | None = None
    group: bool = False
    countable: bool = True
    synonyms: tuple[str, ...] = ()
    confused_with: tuple[str, ...] = ()
    applies_to: tuple[str, ...] = ()
    borders: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    tissue: str | None = None
    side: str | None = None
    loose: tuple[str, ...] = ()
    subtypes: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    enlarges: str | None = None
    overlaps: tuple[str, ...] = ()
    superimposed: tuple[str, ...] = ()
    family: str | None = None
    basic: bool = False

    @property
    def kind(self) -> str:
        return kind_of(self.id)

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]


def kind_of(concept: str) -> str:
    return concept.partition(":")[0]


def _concept(kind: str, name: str, fields: dict[str, Any]) -> Concept:
    """An entry may name another of its own kind without the kind."""

    def qualified(other: str) -> str:
        return other if ":" in other else f"{kind}:{other}"

    fields = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    for key in fields.keys() & {"confused_with", "applies_to", "borders", "overlaps", "superimposed"}:
        fields[key] = tuple(map(qualified, fields[key]))
    if "parent" in fields:
        fields["parent"] = qualified(fields["parent"])
    return Concept(qualified(name), **fields)


CONCEPTS: dict[str, Concept] = {
    f"{kind}:{name}": _concept(kind, name, fields)
    for path in sorted((Path(__file__).parent / "entries").glob("*.toml"))
    for kind, entries in tomllib.loads(path.read_text(encoding="utf-8")).items()
    for name, fields in entries.items()
}


def of_kind(kind: str) -> list[Concept]:
    return [concept for concept in CONCEPTS.values() if concept.kind == kind]


@cache
def lineage(concept: str) -> tuple[str, ...]:
    """The concept, then its parent, and so on up."""
    parent = CONCEPTS[concept].parent
    return (concept, *lineage(parent)) if parent else (concept,)


def implied(concepts: Iterable[str]) -> frozenset[str]:
    return frozenset(above for concept in concepts for above in lineage(concept))


def descendants(concept: str) -> list[str]:
    return [other for other in CONCEPTS if concept in lineage(other)[1:]]


@cache
def primary(kind: str) -> tuple[Concept, ...]:
    """The coarsest concepts of a kind, which are the answers to an open question about it."""

    def is_value(concept: str) -> bool:
        return kind_of(concept) == kind and not CONCEPTS[concept].group

    return tuple(c for c in of_kind(kind) if [*filter(is_value, lineage(c.id))] == [c.id])
