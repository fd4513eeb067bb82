"""What a dataset's answers to questions about facts say of the image."""

from radvqa.datasets import Example
from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import FACT_TOPICS, Term
from radvqa.ontology.naming import terms_named
from radvqa.ontology.reading import read_question
from radvqa.sources.declaration import Declaration, terms_of

# The kinds that an answer may be of, in the order in which an ambiguous word is taken.
_TECHNIQUE = ("modality", "weighting", "contrast", "plane", "fat", "region")
_KINDS = {"organ": ("organ", "region", "part"), "region": ("region", "part", "organ"), "window": ("window",)}


def answer_terms(answer: str, topic: str, declaration: Declaration) -> tuple[Term, ...]:
    """The declared meaning, else what the grammar makes of it. Several organs are a list of candidates."""
    if answer.lower() in declaration.words:
        return terms_of(declaration.words[answer.lower()])
    kinds = _KINDS.get("region" if topic == "part" else topic, _TECHNIQUE)
    found = []
    for term in terms_named(answer):
        senses = (frozenset(c for c in term.concepts if kind_of(c) == kind) for kind in kinds)
        found += [Term(own, term.negated) for own in filter(None, senses)][:1]
    if topic == "organ" and found:
        first = kind_of(min(found[0].concepts))
        return (Term(frozenset(c for term in found for c in term.concepts if kind_of(c) == first)),)
    return tuple(found)


def stated_by(example: Example, declaration: Declaration) -> tuple[Term, ...]:
    """Where a source's notes or words are declared, only those count: its other rows are too loose."""
    answer = example.answers[0].lower() if example.answers else ""
    if declaration.words or declaration.notes:
        return terms_of(declaration.words.get(answer, ""))
    intent = read_question(example.question)
    if (
        intent.unclear
        or intent.either
        or example.mark
        or intent.topic not in (*FACT_TOPICS, "in-view", "finding")
    ):
        return ()
    if intent.form != "yes/no":
        return answer_terms(answer, intent.topic, declaration) if intent.topic in FACT_TOPICS else ()
    if answer == ("no" if intent.negated else "yes"):
        return intent.asked
    [only, *more] = intent.asked or [None]
    denied = only and not (more or only.side) and answer in ("yes", "no")
    return (Term(only.concepts, not only.negated),) if only and denied else ()
