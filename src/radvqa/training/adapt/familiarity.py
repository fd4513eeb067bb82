"""A summary of a question's images, by which a picture of another sort is told apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from radvqa.model.adapted import unit
from radvqa.model.beliefs import Beliefs
from radvqa.model.runtime import Floats

_IMAGES_A_PROTOTYPE, _MOST_PROTOTYPES, _ROUNDS = 5, 64, 8
_LEAST_IMAGES, _LEAST_SHARE = 2, 0.01


def prototypes_of(embeddings: Floats) -> Floats:
    """Spherical k-means. A lone image makes no prototype: it may be a stray, and would be stored as it is."""
    count = int(np.clip(len(embeddings) // _IMAGES_A_PROTOTYPE, 1, _MOST_PROTOTYPES))
    centres = embeddings[np.random.default_rng(0).choice(len(embeddings), count, replace=False)]
    for _ in range(_ROUNDS):
        members = (embeddings @ centres.T).argmax(1) == np.arange(len(centres))[:, None]
        centres = unit(members[members.sum(1) >= min(_LEAST_IMAGES, len(embeddings))] @ embeddings)
    return centres


def familiar_concepts(beliefs: Sequence[Beliefs]) -> dict[str, list[str]]:
    """By kind, those that the base model sees in more than a stray few of the images."""
    least = max(_LEAST_IMAGES, _LEAST_SHARE * len(beliefs))
    familiar = {}
    for kind in ("modality", "region", "plane"):
        counts = Counter(each.likeliest(kind).id for each in beliefs)
        familiar[kind] = sorted(concept for concept, count in counts.items() if count >= least)
    return familiar
