"""What the fields of a pair must keep to."""

from __future__ import annotations

import re

from radvqa.errors import DataError
from radvqa.results import MAX_QUESTION_CHARACTERS

# Control characters and lone surrogates, which XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def require(condition: object, rule: str) -> None:
    if not condition:
        raise DataError(rule)


def require_text(name: str, text: object) -> None:
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_QUESTION_CHARACTERS:
        raise DataError(f"{name} must be text of 1 to {MAX_QUESTION_CHARACTERS} characters")
    if _UNPRINTABLE.search(text):
        raise DataError(f"{name} holds a control character")
