"""Rows that describe a picture in full: how it was taken, its parts, and points on all that was seen."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from radvqa.errors import DataError
from radvqa.ontology.concepts import implied, lineage, of_kind
from radvqa.ontology.intent import Term
from radvqa.sources.declaration import concept_named, terms_of
from radvqa.sources.record import Points

FIELDS = frozenset({"modality", "plane", "technique", "parts", "structures", "findings"})
_SHORT = {
    "mr": "mri", "xr": "xray", "us": "ultrasound", "angio": "angiogram", "fluoro": "fluoroscopy",
    "mammo": "mammogram", "ax": "axial", "sag": "sagittal", "cor": "coronal", "front": "frontal",
    "lat": "lateral", "obl": "oblique|mlo", "gd": "gadolinium", "nogd": "none", "noiv": "!iv",
    "gre": "t2star", "fs": "suppressed", "nofs": "unsuppressed", "lung": "window:lung",
    "brain": "window:brain", "-": "", "marked": "", "panels": "", "name": "",
}  # fmt: skip
_UNCLEAR, _OTHER_FINDING = "unclear", "other"


class Description(NamedTuple):
    """`presumed` gives way to whatever else is known of the image."""

    stated: tuple[Term, ...]
    presumed: tuple[Term, ...]
    points: Points


@cache
def our_rows(source: str) -> dict[str, dict[str, Any]]:
    """This project's model-labelled descriptions of a public source's images, by id."""
    path = Path(__file__).parent / "labels" / f"{source}.jsonl"
    rows = map(json.loads, path.read_bytes().splitlines()) if path.is_file() else ()
    return {row["id"]: row for row in rows}


def describe(row: Mapping[str, Any]) -> Description:
    words = [row.get("modality", "-"), row.get("plane", "-"), *row.get("technique", ())]
    stated = [term for word in words for term in terms_of(_SHORT.get(word.lower(), word.lower()))]
    parts = [concept_named(f"part:{name.lower()}") for name in row.get("parts", ()) if name != _UNCLEAR]
    presumed = [*terms_of("!doppler")] if "technique" in row else []
    if parts:
        stated.append(Term(frozenset(parts)))
        presumed.append(Term(frozenset(parts[:1])))
        if implied(parts).isdisjoint({"region:abdomen", "region:pelvis", "region:chest"}):
            presumed += terms_of("!oral")
    points: dict[str, tuple[tuple[float, float], ...]] = {}
    for kind in ("structure", "finding"):
        if f"{kind}s" in row:
            seen = {_concept(kind, name): places for name, places in row[f"{kind}s"].items()}
            maybe = [_concept(kind, name) for name in row.get(f"maybe_{kind}s", ())]
            points |= {concept: tuple(map(checked_point, places)) for concept, places in seen.items()}
            stated += [*(Term(frozenset([concept])) for concept in seen), _unseen(kind, [*seen, *maybe])]
    return Description(tuple(stated), tuple(presumed), points)


def checked_point(place: tuple[float, float]) -> tuple[float, float]:
    x, y = map(float, place)
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise DataError(f"({x}, {y}) is not a place as fractions from 0 to 1")
    return x, y


def _concept(kind: str, name: str) -> str:
    return concept_named(f"{kind}:{'abnormality' if name == _OTHER_FINDING else name.lower()}")


def _unseen(kind: str, named: list[str]) -> Term:
    """What is in neither list is absent. But a group that is named by itself may hide any group below it."""
    possible = implied(named)
    absent = (c for c in of_kind(kind) if not (c.group and set(lineage(c.id)).intersection(named)))
    return Term(frozenset(c.id for c in absent) - possible, negated=True)
