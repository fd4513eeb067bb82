"""A source's credit, quirks and words, and the short notation in which they are written."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from radvqa.errors import DataError
from radvqa.ontology.concepts import CONCEPTS
from radvqa.ontology.intent import Term

OWN_FILE = "source.toml"
_DECLARED = Path(__file__).parent / "declared"


@dataclass(frozen=True)
class Declaration:
    """`words` give the meaning of labels and answers, `notes` of a dataset's remarks on an image, and
    `outlines` of the grey values in the mask.png beside it. Meanings are in the notation of `terms_of`.
    """

    credit: str = ""
    licence: str = ""
    every_image: str = ""
    absent_unless_named: str = ""
    words: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    outlines: Mapping[str, str] = field(default_factory=dict)
    distrusted: Sequence[str] = ()
    names_diagnoses: bool = False
    splits_share_images: bool = False
    sides_are_the_pictures: bool = False


def declaration_of(name: str, folder: Path | None = None) -> Declaration:
    """The folder's own source.toml, else ours for a public source of that name, else an empty one."""
    for path in (folder and folder / OWN_FILE, _DECLARED / f"{name}.toml"):
        if path and path.is_file():
            try:
                return Declaration(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
            except (ValueError, TypeError) as error:
                raise DataError(f"{path}: {error}") from None
    return Declaration()


@cache
def terms_of(notation: str) -> tuple[Term, ...]:
    """From "ct iv|oral !cta": all must hold, a bar means either, and "!" means not."""
    return tuple(
        Term(frozenset(map(concept_named, word.lstrip("!").split("|"))), word.startswith("!"))
        for word in notation.split()
    )


@cache
def concept_named(name: str) -> str:
    """The kind may be left out where only one has the name."""
    found = [concept.id for concept in CONCEPTS.values() if name in (concept.id, concept.name)]
    if len(found) != 1:
        raise DataError(
            f"{name!r} could be {' or '.join(found)}" if found else f"{name!r} is no known concept"
        )
    return found[0]
