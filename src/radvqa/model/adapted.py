"""A default model that also answers the questions of a user's table, each with a linear head."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radvqa.images import ImageSource, as_scan
from radvqa.manifest import Manifest
from radvqa.model import policy
from radvqa.model.beliefs import Beliefs
from radvqa.model.context import Context
from radvqa.model.default import Model
from radvqa.model.draft import Draft, Objection, cannot_tell
from radvqa.model.encoder import Features
from radvqa.model.questions import Question, parse
from radvqa.model.rewordings import QuestionIndex
from radvqa.model.runtime import Floats, softmax
from radvqa.model.scope import Rule
from radvqa.model.table_questions import TableQuestion, read_questions
from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import Intent, Term
from radvqa.results import Answer, Point

_CANDIDATES = 4
_KIND = "adapted"


def head_inputs(features: Features) -> Floats:
    """The embedding, then how each quarter of the picture differs from the whole, then the patches' peaks.

    Each of the three parts has length 1. A head reads the first, or all.
    """
    side = round(len(features.patches) ** 0.5)
    grid = features.patches.reshape(side, side, -1) - features.patches.mean(0)
    quarters = [part.mean((0, 1)) for half in np.array_split(grid, 2) for part in np.array_split(half, 2, 1)]
    return np.concatenate([unit(features.embedding), unit(np.ravel(quarters)), unit(grid.max((0, 1)))])


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def head_scores(inputs: Floats, weights: Floats) -> Floats:
    """The last row of `weights` is the bias."""
    scores: Floats = inputs[..., : len(weights) - 1] @ weights[:-1] + weights[-1]
    return scores


def likeness(inputs: Floats, prototypes: Floats) -> Floats:
    nearest: Floats = (inputs[..., : prototypes.shape[1]] @ prototypes.T).max(-1)
    return nearest


@dataclass(frozen=True, eq=False)
class AdaptedHead:
    """Answers one question of the table."""

    question: TableQuestion

    def chances(self, features: Features | None) -> Floats:
        question = self.question
        if features is None or question.weights is None:
            # One more, for the answers that the table happens not to have.
            return np.array([count / (sum(question.counts) + 1) for count in question.counts])
        return softmax(head_scores(head_inputs(features), question.weights) / question.temperature)

    def draft(self, features: Features | None) -> Draft:
        chances = self.chances(features)
        leading = np.argsort(-chances, kind="stable")[:_CANDIDATES]
        return Draft.best_of({self.question.answers[i]: float(chances[i]) for i in leading}, _KIND)

    def answer(self, asked: Question, context: Context) -> Answer:
        draft = self.draft(context.features)
        draft = replace(draft, objection=self._objection(draft.guess, context))
        scope = replace(context.scope, rules=[Rule(_KIND, self.question.thresholds.get(draft.guess))])
        # The table's question may be anything, so the grammar's doubts about it do not count.
        intent = Intent(_KIND, "yes/no", premises=tuple(_modalities(asked) - self._own_modalities))
        return draft.answer(policy.objection_to(draft, replace(context, scope=scope), intent))

    @cached_property
    def _own_modalities(self) -> set[Term]:
        return {term for wording in self.question.wordings for term in _modalities(parse(wording))}

    def _objection(self, guess: str, context: Context) -> Objection | None:
        question, features = self.question, context.features
        if question.refusal or question.prototypes is None:
            return cannot_tell(str(question.refusal))
        unlike = "the image is unlike those that the table has for this question"
        # Without the header, as when the head was fitted.
        beliefs = Beliefs.from_logits(context.beliefs.schema, features.outputs)
        for kind, concepts in question.familiar.items():
            if (seen := beliefs.likeliest(kind)).id not in concepts and sum(map(beliefs.of, concepts)) < 0.5:
                return cannot_tell(f"{unlike} (its {kind} looks like {seen.text})")
        if likeness(unit(features.embedding), question.prototypes) < question.least_likeness:
            return cannot_tell(unlike)
        if guess not in question.thresholds:
            return cannot_tell("the table has too little evidence that this answer can be trusted")
        return None


def _modalities(question: Question) -> set[Term]:
    """Of premises only these are checked: in a new question, "femoral head" can pass for a region."""
    return {term for term in question.intent.premises if kind_of(min(term.concepts)) == "modality"}


class AdaptedModel(Model):
    """Other questions, marked points, other datasets' styles, labels and generating are the base model's."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        super().__init__(folder, manifest, threads)
        questions = read_questions(folder, manifest.settings["adapted"])
        self.heads, self._index = [AdaptedHead(each) for each in questions], QuestionIndex(questions)

    def head_for(
        self, question: str, style: str | None = None, at: Point | None = None
    ) -> AdaptedHead | None:
        number = self._index.find(self._parse(question, style, at))
        is_the_tables = at is None and style in (None, self.manifest.settings["adapted"]["table"])
        return self.heads[number] if is_the_tables and number is not None else None

    def ask(
        self, image: ImageSource, question: str, *, style: str | None = None, at: Point | None = None
    ) -> Answer:
        if head := self.head_for(question, style, at):
            return head.answer(parse(question), self.pipeline.look(as_scan(image)))
        return super().ask(image, question, style=style, at=at)

    def ask_withheld(self, question: str, *, style: str | None = None) -> Answer:
        if head := self.head_for(question, style):
            return head.draft(None).answer(cannot_tell("the image was withheld"))
        return super().ask_withheld(question, style=style)

    def explain(self, image: ImageSource, question: str) -> NDArray[np.float32]:
        if not (head := self.head_for(question)):
            return super().explain(image, question)
        features = self.pipeline.encoder.features(as_scan(image))
        guess = head.chances(features).argmax()
        return self._occluder.evidence(features, lambda seen: float(head.chances(seen)[guess]))
