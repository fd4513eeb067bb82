"""One question about one image, with its answer and what people have decided about it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from radvqa.errors import DataError
from radvqa.pairs.edits import choice_after_edit, is_small_edit, same_words, yes_or_no
from radvqa.pairs.image import ImageRef, digest, image_ref
from radvqa.pairs.rules import MAX_NOTE_CHARACTERS, are_fractions, require, require_text
from radvqa.results import ANSWER_FIELDS, CATEGORIES, Answer, Form, Labels, Pair, Point
from radvqa.tables import tidy

if TYPE_CHECKING:
    from radvqa.images import Scan

FORMAT_VERSION = 2
Author = Literal["model", "known", "person"]
_AUTHORS, _FORMS = get_args(Author), get_args(Form)
_CATEGORY_RULE = f"category must be one of {', '.join(CATEGORIES)}"


class Status(StrEnum):
    NEEDS_PERSON = "needs-person"
    CONFIDENT = "confident"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class PairRecord:
    """A question about an image. `answer` is the one that counts; `model_answer` is what `model` said.

    A quiz draws an arrow at `mark`, and shows `history` before the question and `explanation` after the
    answer. Pairs of one `case` that ask the same make one card. `extra` keeps the fields of its line that
    this release does not know.

    A record that breaks a rule cannot be made: it raises DataError. Change one with `reviewed`.
    """

    id: str
    image: ImageRef
    question: str
    category: str = "other"
    form: Form = "open"
    options: tuple[str, ...] = ()
    distractors: tuple[str, ...] = ()
    answer: str | None = None
    answered_by: Author | None = None
    status: Status = Status.NEEDS_PERSON
    model_answer: Answer | None = None
    model: str | None = None
    mark: Point | None = None
    history: str | None = None
    explanation: str | None = None
    case: str | None = None
    question_by: Author = "model"
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        require_text("id", self.id)
        require_text("question", self.question)
        for text in self.options + self.distractors:
            require_text("an option", text)
        for name, label in (("model", self.model), ("case", self.case)):
            if label is not None:
                require_text(name, label)
        for name, note in (("history", self.history), ("explanation", self.explanation)):
            if note is not None:
                require_text(name, note, MAX_NOTE_CHARACTERS)
        for point in self.points + (() if self.mark is None else (self.mark,)):
            require(are_fractions(point, 2), "a mark or point is x and y, as fractions from 0 to 1")
        require(self.question_by in _AUTHORS, "question_by must be model, known or person")
        require(self.category in CATEGORIES, _CATEGORY_RULE)
        require(self.form in _FORMS, "form must be open, yes/no or choice")
        if self.answer is None:
            require(
                self.status in (Status.NEEDS_PERSON, Status.REJECTED), "a pair needs an answer to be accepted"
            )
        else:
            require_text("answer", self.answer)
            require(
                self.status is not Status.CONFIDENT or self.answered_by == "model",
                "only the model's own answer can be confident",
            )
            require(self.answered_by in _AUTHORS, "answered_by must be model, known or person")

    @property
    def points(self) -> tuple[Point, ...]:
        """Where the answer is in the picture, for as long as it is the one that the model located."""
        said = self.model_answer
        return said.points if said and same_words(said.guess, self.answer or "") else ()

    def reviewed(
        self,
        status: Status | None = None,
        *,
        question: str | None = None,
        answer: str | None = None,
        wrong_options: Sequence[str] | None = None,
        mark: Point | tuple[()] | None = None,
        history: str | None = None,
        explanation: str | None = None,
        category: str | None = None,
    ) -> Self:
        """The pair after a person's decision and edits. None keeps a field; an empty value clears it.

        After an edit of the question, answer or mark, the pair waits for a person unless `status` accepts
        or rejects it. Options stay unless the question became another one. `wrong_options` are for an open
        question: a quiz then offers just these, or with none, takes a typed answer.
        """
        if question is None or tidy(question) == tidy(self.question):
            question = self.question
        else:
            question = tidy(question)
        answer = self.answer if answer is None else tidy(answer) or None
        spot = self.mark if mark is None else mark or None
        if (question, spot) == (self.question, self.mark) and same_words(answer or "", self.answer or ""):
            record = replace(self, answer=answer, status=status or self.status)
        else:
            record = self._edited(status, question, answer, spot)
        if wrong_options is not None and record.form == "open":
            wrong = [tidy(option) for option in wrong_options if option.strip()]
            record = replace(record, options=(answer, *wrong) if answer else tuple(wrong))
        return replace(
            record,
            category=category or self.category,
            history=self.history if history is None else history.strip() or None,
            explanation=self.explanation if explanation is None else explanation.strip() or None,
        )

    def _edited(self, status: Status | None, question: str, answer: str | None, mark: Point | None) -> Self:
        asks_the_same = (question, mark) == (self.question, self.mark)
        options_hold = is_small_edit(self.question, question)
        form: Form = "open"
        options: tuple[str, ...] = ()
        if yes_or_no(answer or "") or (answer is None and self.form == "yes/no" and options_hold):
            form = "yes/no"
        elif self.form == "choice":
            if options := choice_after_edit(self.options, self.question, question, answer):
                form = "choice"
        elif options_hold and self.options:
            options = tuple(option for option in self.options if not same_words(option, self.answer or ""))
            options = (answer, *options) if answer else options
        distractors = self.distractors if options_hold and form == self.form else ()
        return replace(
            self,
            question=question,
            form=form,
            options=options,
            distractors=tuple(option for option in distractors if not same_words(option, answer or "")),
            answer=answer,
            answered_by="person" if answer else None,
            status=status if status in (Status.ACCEPTED, Status.REJECTED) else Status.NEEDS_PERSON,
            model_answer=self.model_answer if asks_the_same else None,
            mark=mark,
            question_by=self.question_by if asks_the_same else "person",
        )

    def to_dict(self, folder: Path | None = None, image: dict[str, Any] | None = None) -> dict[str, Any]:
        """One line of a pairs file that lies in `folder`. With no folder, the image's path is absolute.

        `image` saves work where the image's fields have been worked out already.
        """
        said = self.model_answer
        # Answer.to_dict copies deeply, which would be most of the time of writing a large file.
        model_answer = said and {
            **self.extra.get("model_answer", {}),
            **vars(said),
            "alternatives": [vars(candidate) for candidate in said.alternatives],
        }
        return {
            "format_version": FORMAT_VERSION,
            "id": self.id,
            "question": self.question,
            "answer": self.answer,
            "status": self.status,
            "answered_by": self.answered_by,
            "category": self.category,
            "form": self.form,
            "options": self.options,
            "distractors": self.distractors,
            "mark": self.mark,
            "history": self.history,
            "explanation": self.explanation,
            "case": self.case,
            "question_by": self.question_by,
            **self.extra,
            "image": image or self.image.to_dict(folder),
            "model": self.model,
            "model_answer": model_answer,
        }

    @classmethod
    def from_dict(cls, fields: Any, folder: Path | None = None, image: ImageRef | None = None) -> Self:
        """The reverse of `to_dict`. `image` saves work where the line's image has been read already."""
        try:
            require(isinstance(fields, dict), "not a JSON object")
            require(isinstance(fields["format_version"], int), "format_version must be a whole number")
            if fields["format_version"] not in (1, FORMAT_VERSION):
                raise DataError(f"format {fields['format_version']!r:.20} is unknown to this radvqa; upgrade")
            image = image or ImageRef.from_dict(fields["image"], folder)
            if fields["format_version"] == 1:
                fields = _from_format_1(fields, image)
            options, distractors = fields.get("options", ()), fields.get("distractors", ())
            require(str not in (type(options), type(distractors)), "options and distractors must be lists")
            said = Answer.from_dict(fields["model_answer"]) if fields.get("model_answer") else None
            require(
                said is None or (isinstance(said.guess, str) and math.isfinite(said.confidence)),
                "model_answer needs a guess and a confidence",
            )
            return cls(
                fields["id"],
                image,
                fields["question"],
                fields["category"],
                fields["form"],
                tuple(options),
                tuple(distractors),
                fields["answer"],
                fields["answered_by"],
                Status(fields["status"]),
                said,
                fields.get("model"),
                None if fields.get("mark") is None else tuple(fields["mark"]),
                fields.get("history"),
                fields.get("explanation"),
                fields.get("case"),
                fields.get("question_by", "model"),
                _unknown(fields),
            )
        except KeyError as error:
            raise DataError(f"the field {error} is missing") from None
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise DataError(f"a field has the wrong kind of value ({error!s:.100})") from None


_FIELDS = {*PairRecord.__dataclass_fields__, "format_version"} - {"extra"}


def _unknown(fields: dict[str, Any]) -> dict[str, Any]:
    extra = {name: value for name, value in fields.items() if name not in _FIELDS}
    said = fields.get("model_answer") or {}
    if of_answer := {name: value for name, value in said.items() if name not in ANSWER_FIELDS}:
        extra["model_answer"] = of_answer
    return extra


def _from_format_1(fields: dict[str, Any], image: ImageRef) -> dict[str, Any]:
    """Format 1 did not say who wrote a question. But a rewrite dropped the model's answer and kept the id."""
    if fields.get("model_answer"):
        author = "model"
    elif fields["id"] != pair_id(image, fields["question"]):
        author = "person"
    else:
        author = "known" if fields["answered_by"] == "known" else "model"
    return {"question_by": author, **fields}


def records_for(
    scan: Scan,
    path: str | os.PathLike[str],
    pairs: Iterable[Pair],
    *,
    model: str | None = None,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
    labels: Labels | None = None,
) -> list[PairRecord]:
    """Records of `pairs`. `scan` was read from `path` with `axis` and `window`; `model` is a fingerprint."""
    image = image_ref(scan, path, axis=axis, window=window, labels=labels)
    return [record_for(image, pair, model) for pair in pairs]


def record_for(image: ImageRef, pair: Pair, model: str | None = None) -> PairRecord:
    answer = pair.answer and pair.answer.text
    return PairRecord(
        pair_id(image, pair.question, pair.mark),
        image,
        pair.question,
        pair.category,
        pair.form,
        pair.options,
        pair.distractors,
        answer or None,
        "model" if answer else None,
        Status.CONFIDENT if answer else Status.NEEDS_PERSON,
        pair.answer,
        model,
        pair.mark,
    )


def person_record(image: ImageRef, question: str, answer: str = "", mark: Point | None = None) -> PairRecord:
    """A question that a person adds. It waits to be accepted."""
    record = record_for(image, Pair(tidy(question), "anatomy" if mark else "other", mark=mark))
    return replace(record, question_by="person").reviewed(answer=answer)


def pair_id(image: ImageRef, question: str, mark: Point | None = None) -> str:
    # The letter stops a spreadsheet from reading an id such as 12e345 as a number.
    return "q" + digest(image.key, image.path.name, question, *(mark or ()))
