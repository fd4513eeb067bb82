"""What a question asks, apart from its wording."""

from dataclasses import dataclass

from radvqa.facts.vocabulary import FACTS
from radvqa.results import Form

# Which kind of contrast (IV, oral, both), where "contrast" asks whether there is any.
CONTRAST_ROUTE = "contrast-route"
FACT_TOPICS = (*FACTS, CONTRAST_ROUTE)
FREE_TOPICS = (
    "diagnosis",  # What is wrong? Which disease?
    "normality",  # Is this, or an organ in it, normal?
    "finding",  # Is there a pneumothorax?
    "anatomy",  # Is the liver in view? Which organ is on the left?
    "position",  # Where is it? Which side?
    "size",
    "count",
    "appearance",  # density, shape, texture
    "knowledge",  # What does this organ do?
)
OUT_OF_SCOPE = "out-of-scope"
TOPICS = (*FACT_TOPICS, *FREE_TOPICS, OUT_OF_SCOPE)
FORMS: tuple[Form, ...] = ("open", "yes/no", "choice")


@dataclass(frozen=True)
class Intent:
    """A question's meaning, in names from `vocabulary.VALUES`.

    `asked` are the values that a yes/no question about facts needs all to hold ("Is this an axial CT?"), or
    the options of a choice. `premises` are taken for granted ("...in this MRI?"). `negated` turns yes and no
    around ("Is this something other than a CT?").
    """

    topic: str
    form: Form
    asked: frozenset[str] = frozenset()
    premises: frozenset[str] = frozenset()
    negated: bool = False
