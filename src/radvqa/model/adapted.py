"""What `radvqa train adapt` adds to a model: a linear head for each question of a user's table."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from radvqa.errors import ModelError
from radvqa.facts.intent import Intent
from radvqa.facts.vocabulary import VALUES
from radvqa.images import Header
from radvqa.model import declining
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Draft, Objection
from radvqa.model.questions import Question
from radvqa.model.rewordings import Gist, gist_of
from radvqa.model.runtime import Floats, softmax
from radvqa.model.seeing import Sight
from radvqa.results import Answer, Cause

if TYPE_CHECKING:
    from radvqa.model.default import Model

FORMAT_VERSION = 1
LESSONS, WEIGHTS = "adapted.json", "adapted.safetensors"
_LEAST_EXAMPLES = 3  # of an answer, before it is given
_CANDIDATES = 4
_CLEAR_REWORDING = 0.9
_KIND = "adapted"


@dataclass(frozen=True)
class Lesson:
    """One question of the table. `counts` are the training images of each answer, the commonest first.

    It has either a `threshold`, or a `refusal` that says why it is never answered. `familiar` lists, by fact,
    the values that the base model saw in its images; `least_likeness` is to the nearest of its prototypes.
    """

    wordings: list[str]
    answers: list[str]
    counts: list[int]
    temperature: float = 1.0
    threshold: float | None = None
    refusal: str | None = None
    familiar: dict[str, list[str]] = field(default_factory=dict)
    least_likeness: float = 1.0


def features_of(sight: Sight) -> Floats:
    """The embedding, then how each quarter of the picture differs from the whole, then the patches' peaks.

    Each of the three parts has length 1. A head reads the first, or all.
    """
    side = round(len(sight.patches) ** 0.5)
    grid = sight.patches.reshape(side, side, -1) - sight.patches.mean(0)
    quarters = [part.mean((0, 1)) for half in np.array_split(grid, 2) for part in np.array_split(half, 2, 1)]
    return np.concatenate([unit(sight.embedding), unit(np.ravel(quarters)), unit(grid.max((0, 1)))])


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def head_scores(features: Floats, weights: Floats) -> Floats:
    """The last row of `weights` is the bias."""
    scores: Floats = features[..., : len(weights) - 1] @ weights[:-1] + weights[-1]
    return scores


def likeness(features: Floats, prototypes: Floats) -> Floats:
    nearest: Floats = (features[..., : prototypes.shape[1]] @ prototypes.T).max(-1)
    return nearest


class LessonIndex:
    """Finds the table's question that a wording means."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._exact = {text: index for index, lesson in enumerate(lessons) for text in lesson.wordings}
        self._by_gist: dict[Gist, set[int]] = defaultdict(set)
        for text, index in self._exact.items():
            form, terms = gist_of(text)
            closed = {answer.lower().rstrip(".") for answer in lessons[index].answers[:2]} <= {"yes", "no"}
            if terms:
                self._by_gist[Gist(form or ("yes/no" if closed else "open"), terms)].add(index)
        self._lessons = lessons

    def find(self, question: Question) -> int | None:
        if question.text in self._exact:
            return self._exact[question.text]
        form, terms = gist_of(question.text)
        found = self._only(*([Gist(form, terms)] if form else [Gist("open", terms), Gist("yes/no", terms)]))
        return self._plain_fact(question) if found is None else found

    def _only(self, *gists: Gist) -> int | None:
        found = {index for gist in gists for index in self._by_gist.get(gist, ())}
        return found.pop() if len(found) == 1 else None

    def _plain_fact(self, question: Question) -> int | None:
        """The base model knows many more ways to ask for these three. A head that only declines gets none."""
        intent = question.intent
        if intent.topic not in ("modality", "plane", "region") or intent.form != "open":
            return None
        found = self._only(gist_of(f"what {intent.topic}?"))
        usable = found is not None and self._lessons[found].threshold and question.clarity >= _CLEAR_REWORDING
        return found if usable else None


@dataclass(frozen=True, eq=False)
class QuestionHead:
    """Answers one question of the table. Without `weights` it knows only the commonest answer."""

    model: "Model"
    lesson: Lesson
    weights: Floats | None
    prototypes: Floats | None

    def answer(self, sight: Sight, header: Header, question: Question) -> Answer:
        draft, beliefs = self.draft(sight), self.model.beliefs(sight)
        if not self.model.is_radiology(sight, header):
            return draft.answer(declining.NOT_RADIOLOGY)
        if self.lesson.threshold is None:
            return draft.answer((Cause.CANNOT_TELL, f"cannot tell: {self.lesson.refusal}"))
        return draft.answer(
            _contradiction(question.intent, beliefs, header)
            or self._strangeness(sight, beliefs)
            or declining.Limits({_KIND: self.lesson.threshold}, {}, ()).confidence_objection(draft)
            or self._rarity(draft)
        )

    def draft(self, sight: Sight | None) -> Draft:
        chances = self._chances(sight)
        leading = np.argsort(-chances, kind="stable")[:_CANDIDATES]
        return Draft.best_of({self.lesson.answers[index]: float(chances[index]) for index in leading}, _KIND)

    def support_for(self, sight: Sight) -> Callable[[Sight], float]:
        """The probability that another sight gives to the guess made from this one."""
        guess = self._chances(sight).argmax()
        return lambda seen: float(self._chances(seen)[guess])

    def _chances(self, sight: Sight | None) -> Floats:
        if sight is None or self.weights is None:
            # One more, for the answers that the table happens not to have.
            return np.array([count / (sum(self.lesson.counts) + 1) for count in self.lesson.counts])
        return softmax(head_scores(features_of(sight), self.weights) / self.lesson.temperature)

    def _strangeness(self, sight: Sight, beliefs: Beliefs) -> Objection | None:
        reason = "cannot tell: the image is unlike those that the table has for this question"
        for fact, names in self.lesson.familiar.items():
            if (seen := beliefs.likeliest(fact)).name not in names and sum(map(beliefs.of, names)) < 0.5:
                return Cause.CANNOT_TELL, f"{reason} (its {fact} looks like {seen.text})"
        if (
            self.prototypes is None
            or likeness(unit(sight.embedding), self.prototypes) < self.lesson.least_likeness
        ):
            return Cause.CANNOT_TELL, reason
        return None

    def _rarity(self, draft: Draft) -> Objection | None:
        if self.lesson.counts[self.lesson.answers.index(draft.guess)] >= _LEAST_EXAMPLES:
            return None
        return Cause.UNSURE, f"unsure: the table has the best guess for fewer than {_LEAST_EXAMPLES} images"


class AdaptedHead:
    def __init__(self, model: "Model") -> None:
        settings = model.manifest.settings["adapted"]
        if settings["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{model.folder}: adapted by a newer radvqa; upgrade")
        self._table = settings["table"]
        self.lessons = [Lesson(**fields) for fields in json.loads((model.folder / LESSONS).read_bytes())]
        self._index = LessonIndex(self.lessons)
        arrays = {name: array.astype(np.float32) for name, array in load_file(model.folder / WEIGHTS).items()}
        self.heads = [
            QuestionHead(model, lesson, arrays.get(f"{number}/weights"), arrays.get(f"{number}/prototypes"))
            for number, lesson in enumerate(self.lessons)
        ]

    def find(self, question: Question, style: str | None = None) -> QuestionHead | None:
        """None if the table has no such question, or if another dataset's words are wanted."""
        number = self._index.find(question) if style in (None, self._table) else None
        return None if number is None else self.heads[number]


def _contradiction(intent: Intent, beliefs: Beliefs, header: Header) -> Objection | None:
    """Of premises only a modality is checked: in new questions, "femoral head" can pass for a region."""
    beliefs, conflicts = declining.weigh_header(beliefs, header)
    asked = {VALUES[name].axis for name in intent.asked} | {
        value.axis for value in VALUES.values() if value.fact == intent.topic
    }
    premises = frozenset(name for name in intent.premises if VALUES[name].fact == "modality")
    return next(
        (conflict for axis, conflict in conflicts.items() if axis in asked), None
    ) or declining.premise_objection(replace(intent, premises=premises, form="yes/no"), beliefs)
