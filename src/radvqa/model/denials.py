"""Which answers of a user's table say that nothing is wrong. They need more evidence than others."""

from collections.abc import Iterable

from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import FACT_TOPICS
from radvqa.ontology.reading import read_question
from radvqa.ontology.words import words_of

_YES = {"yes", "y", "true", "1"}
_NO = {"no", "n", "false", "0"}
_NEGATIVE = {"no", "non", "not", "none", "nothing", "without", "absent", "negative"}
_NORMAL = {"normal", "unremarkable", "healthy", "intact", "benign", "clear", "nad", "wnl", "nonfractured"}
_PRESENCE = {"there", "any", "have", "has", "show", "shows", "evidence", "sign", "signs", "present", "seen"}


def is_denial(wordings: Iterable[str], answer: str) -> bool:
    """Such as "normal", "no fracture", or "no" to "Is there a fracture?". In doubt, it is one."""
    return any(_denies(wording, words_of(answer)) for wording in wordings)


def _denies(question: str, said: list[str]) -> bool:
    intent, asked = read_question(question), set(words_of(question))
    if not intent.unclear and intent.topic in (*FACT_TOPICS, "in-view", "list", "count"):
        return False
    if len(said) != 1 or said[0] not in _YES | _NO:
        return not (_NORMAL | _NEGATIVE).isdisjoint(said)
    kinds = {kind_of(concept) for term in (*intent.asked, *intent.premises) for concept in term.concepts}
    # A question that the grammar cannot read may well be about a finding that it does not know.
    about_disease = (
        intent.topic in ("finding", "diagnosis", "size")
        or kinds & {"finding", "structure"}
        or asked & (_PRESENCE | _NORMAL)
    )
    if said[0] in _YES:
        return bool(about_disease and asked & (_NORMAL | _NEGATIVE))
    plainly_asks_if_normal = asked & _NORMAL and not asked & (_NEGATIVE | _PRESENCE)
    return bool(about_disease and not plainly_asks_if_normal)
