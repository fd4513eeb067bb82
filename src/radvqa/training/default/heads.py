"""The heads that the recipe trains. Their classes come from the ontology."""

from radvqa.model.schema import Head
from radvqa.ontology.concepts import CONCEPTS, descendants, of_kind


def default_heads() -> list[Head]:
    acquisitions = [
        "/".join([concept.id, *(f"contrast:{name}" for name in contrast.split("+"))])
        for concept in CONCEPTS.values()
        for contrast in concept.contrasts
    ]
    heads = [Head("acquisition", "one-of", tuple(sorted(acquisitions)))]
    for kind in ("plane", "part", "organ", "window", "fat", "display"):
        heads.append(
            Head(kind, "one-of", tuple(sorted(c.id for c in of_kind(kind) if not descendants(c.id))))
        )
    # A group has an output of its own, since it can be sure where none of its children is.
    return heads + [
        Head(f"{kind}s", "each-of", tuple(sorted(c.id for c in of_kind(kind))))
        for kind in ("structure", "finding")
    ]
