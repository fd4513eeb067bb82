"""Rules of meaning that the grammar and the labeller of dataset questions share."""

import re
from collections.abc import Collection, Iterable

from radvqa.facts.vocabulary import VALUES
from radvqa.results import Form

_MOST_SPECIFIC_FIRST = ("weighting", "contrast", "plane", "modality", "region", "organ")
_AUXILIARY = re.compile(
    r"(is|are|am|was|were|do|does|did|can|could|has|have|will|would|should)\b(?! you (name|tell|write|give))"
)


def form_of(question: str) -> Form:
    """A guess from the surface of a question in lower case."""
    if " or " in question:
        return "choice"
    return "yes/no" if _AUXILIARY.match(question) else "open"


def topic_of(values: Iterable[str]) -> str:
    """The topic of a yes/no question that asks for all these values."""
    return min((VALUES[name].fact for name in values), key=_MOST_SPECIFIC_FIRST.index)


def compatible(values: Collection[str]) -> bool:
    """Whether one image could have all these values."""
    return all(
        frozenset.intersection(*(VALUES[name].leaves for name in values if VALUES[name].axis == axis))
        for axis in {VALUES[name].axis for name in values}
    )
