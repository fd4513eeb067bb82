"""The reasons not to answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from radvqa.facts.intent import FACT_TOPICS, OUT_OF_SCOPE, Intent
from radvqa.facts.meaning import meaning_of
from radvqa.facts.vocabulary import VALUES
from radvqa.images import Header
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Draft, Objection
from radvqa.model.fact_answers import IMPLAUSIBLE, premises_of
from radvqa.model.free_form import asks_if_normal
from radvqa.model.questions import Question
from radvqa.results import Cause

NOT_RADIOLOGY = (Cause.NOT_RADIOLOGY, "not a radiology image, as far as the model can tell")
_CLEAR_QUESTION = 0.6
_CONTRADICTED_HEADER = 0.05
_SURE_SCENE = 0.5
_SURE_YES_OR_NO = 0.75  # a coin is already 50% sure


def scene_of(beliefs: Beliefs) -> tuple[str, str, str]:
    """The sort of image: its modality, plane and region."""
    modality, plane, region = (beliefs.likeliest(fact).name for fact in ("modality", "plane", "region"))
    return modality, plane, region


def lesson_of(intent: Intent, beliefs: Beliefs) -> str:
    """A sort of question about a sort of image. What is taught of one does not carry over to another."""
    return " ".join([*scene_of(beliefs), intent.topic, intent.form])


def words_of(text: str) -> list[str]:
    """A lone letter or digit can name a side or a number, except those of "a", "I", "it's" and "x-ray"."""
    return [word for word in re.findall(r"\w+", text) if word not in ("a", "i", "s", "x")]


def weigh_header(beliefs: Beliefs, header: Header) -> tuple[Beliefs, dict[str, Objection]]:
    """The beliefs given what the header states, and, by axis, where the pixels confidently say otherwise."""
    conflicts: dict[str, Objection] = {}
    for value in (VALUES[name] for name in (header.modality, header.plane) if name):
        if beliefs.of(value.name, loosely=True) < _CONTRADICTED_HEADER:
            reason = f"conflict: the header says {value.text}, but {_looks(beliefs, value.fact)}"
            conflicts[value.axis] = (Cause.HEADER_CONFLICT, reason)
        else:
            beliefs = beliefs.given(meaning_of([value.name]))
    return beliefs, conflicts


def scope_objection(question: Question) -> Objection | None:
    if question.intent.topic == OUT_OF_SCOPE:
        return Cause.OUT_OF_SCOPE, "out of scope: the model answers only questions about what an image shows"
    if question.clarity < _CLEAR_QUESTION:
        return Cause.CANNOT_TELL, "cannot tell what is being asked: try one short question"
    return None


def premise_objection(intent: Intent, beliefs: Beliefs) -> Objection | None:
    for name in sorted(premises_of(intent)):
        value, chance = VALUES[name], beliefs.of(name, loosely=True)
        if chance < IMPLAUSIBLE:
            fact = "modality" if value.fact == "weighting" and beliefs.of("mri") < 0.5 else value.fact
            reason = f'false premise: the question assumes "{value.text}", but {_looks(beliefs, fact)}'
            return Cause.FALSE_PREMISE, reason
        if chance < 0.5:
            return Cause.UNSURE, f'unsure whether the question is right to assume "{value.text}"'
    options = sorted(intent.asked) if intent.form == "choice" else []
    if options and sum(beliefs.of(name, loosely=True) for name in options) < IMPLAUSIBLE:
        seen = _looks(beliefs, VALUES[options[0]].fact)
        return Cause.FALSE_PREMISE, f"false premise: none of the options fits, as {seen}"
    return None


def _looks(beliefs: Beliefs, fact: str) -> str:
    link = {"plane": "", "weighting": "", "contrast": "like one ", "region": "like the "}.get(fact, "like ")
    return f"the image looks {link}{beliefs.likeliest(fact).text}"


@dataclass(frozen=True)
class Limits:
    """What the model was shown to do well on validation data.

    `thresholds` has the least confidence for each kind of question; a kind that is missing is never answered.
    `taught_words` has, for each lesson, the words of the free-form questions that it was trained on.
    """

    thresholds: Mapping[str, float]
    taught_words: Mapping[str, Sequence[str]]
    plain_words: Sequence[str]

    def kind_objection(self, draft: Draft) -> Objection | None:
        if draft.kind in self.thresholds:
            return None
        subject = "this kind of question" if draft.meaning is None else f"the {draft.kind}"
        return Cause.CANNOT_TELL, f"cannot tell: the model is not reliable on {subject}"

    def standing_objection(self, question: Question, beliefs: Beliefs, draft: Draft) -> Objection | None:
        """What no confidence overcomes: the free-form head is sure of things that it was never taught."""
        if question.intent.topic in FACT_TOPICS:
            return None
        if _calls_it_normal(question, draft.guess):
            return Cause.CANNOT_TELL, "cannot tell: finding nothing is no evidence that nothing is there"
        taught = self.taught_words.get(lesson_of(question.intent, beliefs))
        if taught is None or beliefs.of(*scene_of(beliefs)) < _SURE_SCENE:
            return (
                Cause.CANNOT_TELL,
                "cannot tell: the model was not taught such questions on this sort of image",
            )
        unknown = next(
            (word for word in words_of(question.text) if word not in (*taught, *self.plain_words)), None
        )
        if unknown:
            return (
                Cause.CANNOT_TELL,
                f'cannot tell: the model was not taught "{unknown}" on this sort of image',
            )
        return None

    def confidence_objection(self, draft: Draft) -> Objection | None:
        if unreliable := self.kind_objection(draft):
            return unreliable
        threshold = self.thresholds[draft.kind]
        if draft.guess in ("yes", "no"):
            threshold = max(threshold, _SURE_YES_OR_NO)
        if draft.confidence >= threshold:
            return None
        return Cause.UNSURE, f"unsure: no answer reaches the {threshold:.0%} confidence that is needed"


def _calls_it_normal(question: Question, guess: str) -> bool:
    if question.intent.topic == "normality":
        return guess == ("yes" if asks_if_normal(question.text) else "no")
    return question.intent.topic in ("finding", "diagnosis") and guess in ("no", "none", "normal", "nothing")
