"""A dataset's words for an answer. They are chosen only among those that are true of the likeliest facts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from radvqa.facts.intent import FACT_TOPICS, Intent
from radvqa.facts.meaning import Meaning
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Draft
from radvqa.model.questions import Question
from radvqa.model.runtime import Floats, softmax

STYLED = ", styled"  # marks the kinds whose confidence is that of the very words


@dataclass(frozen=True)
class Wording:
    """`contexts` are the sorts of question that the dataset answers with it."""

    text: str
    meaning: Meaning
    contexts: frozenset[str]

    def to_dict(self) -> dict[str, Any]:
        meaning = {axis: sorted(leaves) for axis, leaves in self.meaning.items()}
        return {"text": self.text, "meaning": meaning, "contexts": sorted(self.contexts)}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        meaning = {axis: frozenset(leaves) for axis, leaves in fields["meaning"].items()}
        return cls(fields["text"], meaning, frozenset(fields["contexts"]))


def context_of(intent: Intent) -> str:
    return f"{intent.topic} {intent.form}"


def style_features(question: Question, beliefs: Beliefs) -> Floats:
    return np.concatenate([8 * question.vector, beliefs.vector, [1.0]])


def fitting(wordings: list[Wording], context: str, leaves: dict[str, str]) -> NDArray[np.bool_]:
    return np.array(
        [
            context in wording.contexts
            and all(leaves[axis] in held for axis, held in wording.meaning.items())
            for wording in wordings
        ],
        dtype=bool,
    )


@dataclass(frozen=True)
class Style:
    """`weights` score each wording from `style_features`."""

    wordings: list[Wording]
    weights: Floats

    def reword(self, draft: Draft, question: Question, beliefs: Beliefs) -> Draft:
        intent = question.intent
        if intent.form == "yes/no" or draft.meaning is None or not self.wordings:
            return draft
        chosen = draft.meaning if intent.form == "choice" else {}
        fits = fitting(self.wordings, context_of(intent), beliefs.given(chosen).likeliest_leaves())
        # A choice is answered with the option itself, never with something narrower.
        fits &= [
            all(held <= w.meaning.get(axis, set()) for axis, held in chosen.items()) for w in self.wordings
        ]
        if not fits.any():
            return draft
        usage = softmax(np.where(fits, self.weights @ style_features(question, beliefs), -np.inf))
        wording = self.wordings[usage.argmax()]
        others = {
            other.text: beliefs.probability(other.meaning) * (share if fit else 1)
            for other, fit, share in zip(self.wordings, fits, usage, strict=True)
            if fit
            or (context_of(intent) in other.contexts and _exclude_each_other(wording.meaning, other.meaning))
        }
        # A dataset may answer "which part of the body" with an organ system, which is harder to tell.
        kind = "organ" if draft.kind == "region" and "organ" in wording.meaning else draft.kind
        kind += STYLED if kind in FACT_TOPICS else ""
        # The answer must be true, and be in these very words.
        confidence = float(others.pop(wording.text))
        return Draft(
            wording.text, confidence, kind, {t: float(p) for t, p in others.items()}, wording.meaning
        )


def _exclude_each_other(first: Meaning, second: Meaning) -> bool:
    return any(axis in second and not leaves & second[axis] for axis, leaves in first.items())
