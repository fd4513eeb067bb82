"""One question about one image, with its answer and what people have decided about it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from radvqa.errors import DataError
from radvqa.facts.intent import FORMS
from radvqa.pairs.image import ImageRef, digest, image_ref
from radvqa.pairs.rules import require, require_text
from radvqa.results import CATEGORIES, Answer, Form, Pair
from radvqa.tables import tidy

if TYPE_CHECKING:
    from radvqa.images import Scan

FORMAT_VERSION = 1
Author = Literal["model", "known", "person"]
_CATEGORY_RULE = f"category must be one of {', '.join(CATEGORIES)}"


class Status(StrEnum):
    NEEDS_PERSON = "needs-person"
    CONFIDENT = "confident"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class PairRecord:
    """A question about an image. `answer` is the one that counts; `model_answer` is what `model` said.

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

    def __post_init__(self) -> None:
        require_text("id", self.id)
        require_text("question", self.question)
        for text in self.options + self.distractors:
            require_text("an option", text)
        if self.model is not None:
            require_text("model", self.model)
        require(self.category in CATEGORIES, _CATEGORY_RULE)
        require(self.form in FORMS, "form must be open, yes/no or choice")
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
            require(
                self.answered_by in ("model", "known", "person"), "answered_by must be model, known or person"
            )

    def reviewed(
        self, status: Status | None = None, *, question: str | None = None, answer: str | None = None
    ) -> Self:
        """The pair after a person's decision and edits. None keeps a field; an empty answer clears it.

        An edit drops what was worked out for the old text, and the pair waits for a person unless `status`
        accepts or rejects it.
        """
        question = (
            self.question if question is None or tidy(question) == tidy(self.question) else tidy(question)
        )
        answer = self.answer if answer is None else tidy(answer) or None
        if question == self.question and tidy(answer or "").casefold() == tidy(self.answer or "").casefold():
            return replace(self, answer=answer, status=status or self.status)
        folded = (answer or "").casefold()
        named = [option.casefold() for option in self.options]
        still_named = question == self.question or all(option in question.casefold() for option in named)
        same_choice = still_named and (answer is None or folded in named)
        form: Form = "yes/no" if folded in ("yes", "no") else "choice" if named and same_choice else "open"
        said = self.model_answer if question == self.question else None
        guessed = said is not None and said.guess.casefold() == folded  # what the distractors were chosen for
        return replace(
            self,
            question=question,
            form=form,
            options=self.options if form == "choice" else (),
            distractors=self.distractors if guessed else (),
            answer=answer,
            answered_by="person" if answer else None,
            status=status if status in (Status.ACCEPTED, Status.REJECTED) else Status.NEEDS_PERSON,
            model_answer=said,
        )

    def to_dict(self, folder: Path | None = None, image: dict[str, Any] | None = None) -> dict[str, Any]:
        """One line of a pairs file that lies in `folder`. With no folder, the image's path is absolute.

        `image` saves work where the image's fields have been worked out already.
        """
        said = self.model_answer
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
            "image": image or self.image.to_dict(folder),
            "model": self.model,
            # Answer.to_dict copies deeply, which would be most of the time of writing a large file.
            "model_answer": said and {**vars(said), "alternatives": [vars(c) for c in said.alternatives]},
        }

    @classmethod
    def from_dict(cls, fields: Any, folder: Path | None = None, image: ImageRef | None = None) -> Self:
        """The reverse of `to_dict`. `image` saves work where the line's image has been read already."""
        try:
            require(isinstance(fields, dict), "not a JSON object")
            require(isinstance(fields["format_version"], int), "format_version must be a whole number")
            if fields["format_version"] != FORMAT_VERSION:
                raise DataError(f"format {fields['format_version']!r:.20} is unknown to this radvqa; upgrade")
            options, distractors = fields.get("options", ()), fields.get("distractors", ())
            require(str not in (type(options), type(distractors)), "options and distractors must be lists")
            said = Answer.from_dict(fields["model_answer"]) if fields.get("model_answer") else None
            require(
                said is None or (isinstance(said.guess, str) and math.isfinite(said.confidence)),
                "model_answer needs a guess and a confidence",
            )
            return cls(
                fields["id"],
                image or ImageRef.from_dict(fields["image"], folder),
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
            )
        except KeyError as error:
            raise DataError(f"the field {error} is missing") from None
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise DataError(f"a field has the wrong kind of value ({error!s:.100})") from None


def records_for(
    scan: Scan,
    path: str | os.PathLike[str],
    pairs: Iterable[Pair],
    *,
    model: str | None = None,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
) -> list[PairRecord]:
    """Records of `pairs`. `scan` was read from `path` with `axis` and `window`; `model` is a fingerprint."""
    image = image_ref(scan, path, axis=axis, window=window)
    return [record_for(image, pair, model) for pair in pairs]


def record_for(image: ImageRef, pair: Pair, model: str | None = None) -> PairRecord:
    answer = pair.answer and pair.answer.text
    return PairRecord(
        pair_id(image, pair.question),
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
    )


def pair_id(image: ImageRef, question: str) -> str:
    # The letter stops a spreadsheet from reading an id such as 12e345 as a number.
    return "q" + digest(image.key, image.path.name, question)
