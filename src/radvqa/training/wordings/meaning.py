"""Rules of meaning that the grammar and the labeller of dataset questions share."""

from collections.abc import Collection, Iterable

from radvqa.facts.vocabulary import VALUES

_MOST_SPECIFIC_FIRST = ("weighting", "contrast", "plane", "modality", "region", "organ")


def topic_of(values: Iterable[str]) -> str:
    """The topic of a yes/no question that asks for all these values."""
    return min((VALUES[name].fact for name in values), key=_MOST_SPECIFIC_FIRST.index)


def compatible(values: Collection[str]) -> bool:
    """Whether one image could have all these values."""
    return all(
        frozenset.intersection(*(VALUES[name].leaves for name in values if VALUES[name].axis == axis))
        for axis in {VALUES[name].axis for name in values}
    )
