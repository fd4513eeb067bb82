"""Concepts in sentences."""

from collections.abc import Sequence

from radvqa.ontology.concepts import CONCEPTS


def with_article(concept: str) -> str:
    """ "A pleural effusion", but "hydrocephalus"."""
    entry = CONCEPTS[concept]
    return f"{'an' if entry.text[0] in 'aeiou' else 'a'} {entry.text}" if entry.countable else entry.text


def listed(texts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
