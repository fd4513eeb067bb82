"""What the heads should say of each training image, and how it may be drawn and changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from radvqa.model.schema import Head
from radvqa.ontology.concepts import lineage
from radvqa.sources import Record
from radvqa.sources.declaration import terms_of

# Each trait holds where an image surely is any one of these.
_TRAITS = {
    "mirrorable": "sagittal|lateral head|region:neck|region:pelvis|limb|region:breast|c-spine ultrasound",
    "any_way_up": "limb|region:breast ultrasound",
    "film": "xray",
    "reversible": "nuclear|angiogram|fluoroscopy",  # shown both as black on white and as white on black
}
_PARTLY_LABELLED, _BOXED, _COMMON_CLASS, _MOST_REPEATS = 0.25, 0.4, 150, 4


@dataclass(frozen=True)
class Targets:
    """`labels` has, by head, each image's allowed classes (one-of) or truths (each-of).

    `points` has, by each-of head, rows of image, class, x and y. `draws` is how often an epoch shows each.
    """

    labels: dict[str, NDArray[np.int8]]
    points: dict[str, NDArray[np.float32]]
    traits: dict[str, NDArray[np.bool_]]
    draws: NDArray[np.float32]


def targets_of(records: Sequence[Record], heads: Sequence[Head]) -> Targets:
    labels = {
        head.name: np.array(
            [(head.allowed if head.kind == "one-of" else head.truths)(r.labels) for r in records], np.int8
        )
        for head in heads
    }
    points = {head.name: _points(records, head) for head in heads if head.kind == "each-of"}
    one_of = [head for head in heads if head.kind == "one-of"]
    traits = {
        trait: np.logical_or.reduce(
            [
                ~labels[head.name][:, ~mask].any(1)
                for term in terms_of(notation)
                for head in one_of
                if (mask := head.mask(term)) is not None
            ]
        )
        for trait, notation in _TRAITS.items()
    }
    return Targets(labels, points, traits, _draws(records, labels))


def _points(records: Sequence[Record], head: Head) -> NDArray[np.float32]:
    rows = [
        (image, head.places[above], x, y)
        for image, record in enumerate(records)
        for concept, places in sorted(record.points.items())
        for above in lineage(concept)
        if above in head.places
        for x, y in places
    ]
    return np.array(rows, np.float32).reshape(-1, 4)


def _draws(records: Sequence[Record], labels: dict[str, NDArray[np.int8]]) -> NDArray[np.float32]:
    """Fully described images teach the most for their cost, and rare kinds of image need repeating."""
    described = (labels["structures"] >= 0).any(1)
    if not described.any():
        return np.ones(len(records), np.float32)
    draws = np.where(described, 1, [_BOXED if record.points else _PARTLY_LABELLED for record in records])
    repeats = np.ones(len(records))
    for name in ("acquisition", "part"):
        kinds = [row.tobytes() for row in labels[name]]
        counts = Counter(kinds)
        rarity = np.sqrt([_COMMON_CLASS / counts[kind] for kind in kinds])
        repeats = np.maximum(repeats, np.where(labels[name].sum(1) <= 2, rarity, 1))
    result: NDArray[np.float32] = (draws * np.minimum(repeats, _MOST_REPEATS)).astype(np.float32)
    return result
