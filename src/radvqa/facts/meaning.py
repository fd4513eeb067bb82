"""A statement about an image, as the leaves that it allows on each axis that it speaks of."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from radvqa.facts.vocabulary import VALUES, loose_leaves

Meaning = Mapping[str, frozenset[str]]


def both(first: Meaning, second: Meaning) -> Meaning:
    shared = {axis: first[axis] & second[axis] for axis in first.keys() & second.keys()}
    return {**first, **second, **shared}


def meaning_of(names: Iterable[str], *, loosely: bool = False) -> Meaning:
    """That all the named values hold."""
    return _meaning_of(frozenset(names), loosely)


@lru_cache(maxsize=1024)
def _meaning_of(names: frozenset[str], loosely: bool) -> Meaning:
    meaning: Meaning = {}
    for name in sorted(names):
        meaning = both(meaning, {VALUES[name].axis: loose_leaves(name) if loosely else VALUES[name].leaves})
    return meaning
