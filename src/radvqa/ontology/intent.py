"""What a question asks, apart from its wording."""

from dataclasses import dataclass

from radvqa.results import Form

# Kinds of concept of which an image has one. Each is also the topic of a question about it.
FACTS = ("modality", "weighting", "contrast", "window", "fat", "plane", "region", "part", "organ")
FACT_TOPICS = (
    *FACTS,
    "contrast-route",  # Which kind of contrast? "contrast" asks whether there is any
)
CONTENT_TOPICS = (
    "in-view",  # Is the liver visible? Is the spine in this image? Which is shown, the liver or the lung?
    "list",  # Which organs are in view?
    "where",  # Where is the spleen? Where is the lesion?
    "side",  # Which side is the effusion on? Is the liver on the right?
    "at",  # What is this structure?
    "finding",  # Is there an effusion? What is abnormal? Is this normal?
    "describe",  # Describe this image. What is this?
)
# What only the free-form head has a guess at.
FREE_TOPICS = (
    "diagnosis",  # Which disease is this? Is it pneumonia?
    "anatomy",  # Which organ is on the left? Which organs belong to the digestive system?
    "position",  # Is the mass above the kidney?
    "size",
    "count",
    "appearance",  # density, shape, texture
    "knowledge",  # What does this organ do?
)
OUT_OF_SCOPE = "out-of-scope"


@dataclass(frozen=True)
class Term:
    """A phrase that names any of `concepts`, as "mass" names several findings, with its own polarity.

    `side` is "left" or "right" where the phrase gives one: the patient's.
    """

    concepts: frozenset[str]
    negated: bool = False
    side: str | None = None


@dataclass(frozen=True)
class Intent:
    """A question's meaning.

    A yes/no question is answered "yes" where all of `asked` hold, or, with `either`, any of them. `negated`
    then turns yes and no around ("Is it wrong to call this an axial CT?"). For a choice, `asked` are the
    options; for "where" and "side", the one thing. `premises` are taken for granted ("...in this MRI?").
    `tissue` narrows "list" and "at". `unclear` says why the question must be declined, such as a word that
    is not accounted for; the other fields are then the best reading, for the guess.
    """

    topic: str
    form: Form
    asked: tuple[Term, ...] = ()
    premises: tuple[Term, ...] = ()
    either: bool = False
    negated: bool = False
    tissue: str | None = None
    unclear: str | None = None
