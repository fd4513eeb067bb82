"""One answerer a kind of question. Each gives None where the model has no head for it."""

from collections.abc import Callable

from radvqa.model.answerers import describing, facts, findings, locating, structures
from radvqa.model.context import Context
from radvqa.model.draft import Draft
from radvqa.model.questions import Question
from radvqa.ontology.intent import FACT_TOPICS

ANSWERERS: dict[str, Callable[[Question, Context], Draft | None]] = {
    **dict.fromkeys(FACT_TOPICS, facts.fact),
    "in-view": structures.in_view,
    "list": structures.listing,
    "at": structures.at_point,
    "where": locating.where,
    "side": locating.side,
    "finding": findings.finding,
    "describe": describing.describe,
}
