"""A folder of images with a labels.jsonl."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from radvqa.datasets import SPLITS
from radvqa.datasets.published import name_hash
from radvqa.errors import DataError
from radvqa.ontology.concepts import implied, kind_of, lineage
from radvqa.ontology.intent import Term
from radvqa.sources.declaration import OWN_FILE, Declaration, concept_named, declaration_of, terms_of
from radvqa.sources.described import FIELDS, checked_point, describe, our_rows
from radvqa.sources.record import Record, Source

LABELS = "labels.jsonl"
_HELD_OUT_EVERY = 7


def read_folder(folder: Path) -> Source:
    name = folder.resolve().name
    declaration = declaration_of(name, folder)
    images: dict[str, set[Path]] = {}
    for path in folder.rglob("[!.]*"):
        if path.is_file():
            for key in (path.stem, path.name, path.relative_to(folder).as_posix()):
                images.setdefault(key.lower(), set()).add(path)
    records = []
    for number, line in enumerate((folder / LABELS).read_bytes().splitlines(), 1):
        try:
            if line.strip():
                row = {key.lower(): value for key, value in json.loads(line).items() if value is not None}
                records.append(_record(name, declaration, row, images))
        except (DataError, ValueError, TypeError, AttributeError, KeyError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise DataError(f"{folder / LABELS}, line {number}: {cause}") from None
    return Source(name, declaration, records)


def _record(
    source: str, declaration: Declaration, row: Mapping[str, Any], images: Mapping[str, set[Path]]
) -> Record:
    name = str(row["id"])
    paths = images.get(name.lower(), set())
    if len(paths) != 1:
        raise DataError(f"{len(paths)} files are called {name}, where there must be one")
    patient = str(row["patient"]) if "patient" in row else None
    split = row.get("split") or ("train" if name_hash(patient or name) % _HELD_OUT_EVERY else "validation")
    if split.lower() not in SPLITS:
        raise DataError(f"the split is {split!r}, not one of {', '.join(SPLITS)}")
    described = describe(row if FIELDS & row.keys() else our_rows(source).get(name, {}))
    named = _either_of_a_kind([t for word in row.get("labels", ()) for t in _meaning(word, declaration)])
    boxed: dict[str, tuple[tuple[float, float], ...]] = {}
    for box in row.get("boxes", ()):
        left, top, right, bottom = box["box"]
        centre = checked_point(((left + right) / 2, (top + bottom) / 2))
        for concept in (c for term in _meaning(box["label"], declaration) for c in term.concepts):
            boxed[concept] = (*boxed.get(concept, ()), centre)
    present = implied(c for term in named if not term.negated for c in term.concepts)
    unnamed = frozenset(map(concept_named, declaration.absent_unless_named.split())) - present
    labels = (
        # People drew the boxes, so they come first.
        *(Term(frozenset([concept])) for concept in boxed),
        *described.stated,
        *named,
        *terms_of(declaration.every_image),
        Term(unnamed, negated=True),
        *described.presumed,
    )
    return Record(source, name, min(paths), split.lower(), patient, labels, {**described.points, **boxed})


def _meaning(word: str, declaration: Declaration) -> tuple[Term, ...]:
    word = word.strip().lower()
    try:
        return terms_of(declaration.words.get(word, word.replace(" ", "-")))
    except DataError as error:
        raise DataError(f"{error}; say what it means under [words] in {OWN_FILE}") from None


def _either_of_a_kind(terms: list[Term]) -> list[Term]:
    """A picture that is called both frontal and lateral has panels, and either is right."""
    merged: dict[object, Term] = {}
    for term in terms:
        kinds = {kind_of(lineage(concept)[-1]) for concept in term.concepts}
        key = kinds.pop() if not term.negated and kinds in ({"plane"}, {"region"}) else term
        merged[key] = Term(merged.get(key, term).concepts | term.concepts, term.negated)
    return list(merged.values())
