"""What a person's edit of a question or an answer amounts to."""

import re
from difflib import SequenceMatcher, get_close_matches

from radvqa.tables import tidy

_NEGATION = re.compile(r"\b(?:not|no|never|except|least|absent|missing|without|cannot)\b|n['\u2019]t\b")
_LEAST_LIKENESS = 0.6


def same_words(one: str, other: str) -> bool:
    """Whether two answers differ at most in spacing, letter case and a final stop."""
    return _bare(one) == _bare(other)


def yes_or_no(answer: str) -> str | None:
    return word if (word := _bare(answer)) in ("yes", "no") else None


def is_small_edit(old: str, new: str) -> bool:
    """Whether a question is mostly as it was, and not turned into its opposite."""
    old, new = _bare(old), _bare(new)
    if bool(_NEGATION.search(old)) != bool(_NEGATION.search(new)):
        return False
    return old in new or SequenceMatcher(None, old, new, autojunk=False).ratio() >= _LEAST_LIKENESS


def choice_after_edit(
    options: tuple[str, ...], old_question: str, question: str, answer: str | None
) -> tuple[str, ...]:
    """The options of a choice question, or none if it no longer names them all or its answer is another."""
    named_before = [option for option in options if _letters(option) in _letters(old_question)]
    if not all(_letters(option) in _letters(question) for option in named_before):
        return ()
    if not named_before and not is_small_edit(old_question, question):
        return ()
    if answer is None:
        return options
    spellings = [_letters(option) for option in options]
    # A cutoff this high keeps "T1-weighted" apart from "T2-weighted".
    meant = get_close_matches(_letters(answer), spellings, 1, cutoff=0.92)
    return tuple(answer if _letters(option) in meant else option for option in options) if meant else ()


def _bare(text: str) -> str:
    return tidy(text).casefold().rstrip(".!? ")


def _letters(text: str) -> str:
    return re.sub(r"[\s.,-]", "", _bare(text))
