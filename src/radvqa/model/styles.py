"""A dataset's words for an answer. They are chosen only among those that are true of the likeliest facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Claim, Draft
from radvqa.model.runtime import Floats, softmax
from radvqa.model.schema import Meaning, Schema
from radvqa.ontology.intent import Intent

STYLED = ", styled"  # marks the kinds whose confidence is that of the very words


@dataclass(frozen=True, eq=False)
class Wording:
    """`uses` are the sorts of question that the dataset answers with it."""

    text: str
    meaning: Meaning
    uses: frozenset[str]

    def to_dict(self, schema: Schema) -> dict[str, Any]:
        heads = [head for head in schema.heads if head.name in self.meaning]
        meaning = {head.name: np.array(head.classes)[self.meaning[head.name]].tolist() for head in heads}
        return {"text": self.text, "meaning": meaning, "contexts": sorted(self.uses)}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], schema: Schema) -> Self:
        stored = fields["meaning"]
        meaning = {h.name: np.isin(h.classes, stored[h.name]) for h in schema.heads if h.name in stored}
        return cls(fields["text"], meaning, frozenset(fields["contexts"]))


def use_of(intent: Intent) -> str:
    """Datasets do not tell a part from a region."""
    return f"{'region' if intent.topic == 'part' else intent.topic} {intent.form}"


def style_inputs(question: Floats, beliefs: Beliefs, embedding: Floats) -> Floats:
    return np.concatenate([8 * question, beliefs.vector, [1.0], 4 * embedding / np.linalg.norm(embedding)])


def fitting(wordings: Sequence[Wording], use: str, classes: Mapping[str, int]) -> NDArray[np.bool_]:
    return np.array(
        [use in w.uses and all(mask[classes[head]] for head, mask in w.meaning.items()) for w in wordings],
        bool,
    )


@dataclass(frozen=True)
class Style:
    """`weights` score each wording from `style_inputs`."""

    wordings: list[Wording]
    weights: Floats

    def reword(self, draft: Draft, intent: Intent, beliefs: Beliefs, inputs: Floats) -> Draft:
        if not self.wordings:
            return draft
        use = use_of(intent)
        chosen = beliefs.schema.meaning(draft.statement if intent.form == "choice" else ())
        fits = fitting(self.wordings, use, beliefs.given(chosen).likeliest_classes())
        # A choice is answered with the option itself, never with something narrower.
        fits &= [
            all(head in w.meaning and (mask <= w.meaning[head]).all() for head, mask in chosen.items())
            for w in self.wordings
        ]
        if not fits.any():
            return draft
        usage = softmax(np.where(fits, self.weights @ inputs, -np.inf))
        wording = self.wordings[usage.argmax()]
        others = {
            other.text: beliefs.probability(other.meaning) * (float(share) if fit else 1)
            for other, fit, share in zip(self.wordings, fits, usage, strict=True)
            if fit or (use in other.uses and _exclude_each_other(wording.meaning, other.meaning))
        }
        # A dataset may answer "which part of the body" with an organ system, which is harder to tell.
        kind = use.split()[0]
        kind = "organ" if kind == "region" and "organ" in wording.meaning else kind
        # The answer must be true, and be in these very words.
        confidence = others.pop(wording.text)
        claims = (Claim(kind + STYLED, confidence),)
        return replace(draft, guess=wording.text, confidence=confidence, claims=claims, others=others)


def _exclude_each_other(first: Meaning, second: Meaning) -> bool:
    return any(head in second and not (mask & second[head]).any() for head, mask in first.items())
