"""Which concepts can stand beside an answer as wrong options."""

from itertools import product

from radvqa.ontology.concepts import CONCEPTS, Concept, kind_of, lineage, primary


def are_nested(one: str, other: str) -> bool:
    return one in lineage(other) or other in lineage(one)


def overlap(one: str, other: str) -> bool:
    """Whether what is the one can rightly be called the other."""
    return are_nested(one, other) or _related(one, other, "overlaps")


def are_both_defensible(one: str, other: str) -> bool:
    """Whether a student could defend either answer for one picture."""
    return overlap(one, other) or _related(one, other, "confused_with")


def _related(one: str, other: str, relation: str) -> bool:
    return any(
        ours in getattr(CONCEPTS[theirs], relation) or theirs in getattr(CONCEPTS[ours], relation)
        for ours, theirs in product(lineage(one), lineage(other))
        if kind_of(one) == kind_of(ours) and kind_of(other) == kind_of(theirs)
    )


def kinship(one: str, other: str) -> int:
    """Higher for values that are more alike, so that the one is a better wrong option for the other."""
    ours, theirs = ({CONCEPTS[concept].family, *lineage(concept)} - {None} for concept in (one, other))
    return 2 * len(ours & theirs) + (one in CONCEPTS[other].borders and other in CONCEPTS[one].borders)


def wrong_values(answer: str) -> list[Concept]:
    """The other answers to an open question about a fact that cannot be right too, the most alike first."""
    values = [value for value in primary(kind_of(answer)) if value.name != "other"]
    wrong = [value for value in values if not are_both_defensible(value.id, answer)]
    return sorted(wrong, key=lambda value: -kinship(value.id, answer))
