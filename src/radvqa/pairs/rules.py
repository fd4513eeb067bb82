"""What the fields of a pair must keep to."""

from __future__ import annotations

import math
import re

from radvqa.errors import DataError
from radvqa.results import MAX_QUESTION_CHARACTERS

MAX_NOTE_CHARACTERS = 4_000  # of a history or an explanation

# Control characters and lone surrogates, which XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def require(condition: object, rule: str) -> None:
    if not condition:
        raise DataError(rule)


def require_text(name: str, text: object, limit: int = MAX_QUESTION_CHARACTERS) -> None:
    if not isinstance(text, str) or not text.strip() or len(text) > limit:
        raise DataError(f"{name} must be text of 1 to {limit:,} characters")
    if _UNPRINTABLE.search(text):
        raise DataError(f"{name} holds a control character")


def are_numbers(values: object, count: int) -> bool:
    return (
        isinstance(values, tuple)
        and len(values) == count
        and all(isinstance(value, int | float) and math.isfinite(value) for value in values)
    )


def are_fractions(values: tuple[float, ...], count: int) -> bool:
    return are_numbers(values, count) and all(0 <= value <= 1 for value in values)
