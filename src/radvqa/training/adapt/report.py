"""Accuracy on a table's test split, before and after adapting."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radvqa.datasets import Dataset, cluster_numbers
from radvqa.evaluation.answers import Record, answer_all
from radvqa.evaluation.baseline import BlindBaseline
from radvqa.metrics.challenge import is_correct, normalise
from radvqa.metrics.intervals import Estimate, mean_difference, mean_score
from radvqa.model.adapted import AdaptedHead, AdaptedModel
from radvqa.model.default import Model
from radvqa.model.denials import is_denial
from radvqa.model.table_questions import TableQuestion
from radvqa.training.adapt.encoding import EncodedImage
from radvqa.training.adapt.grouping import answer_key

_LISTED_QUESTIONS, _LISTED_ANSWERS = 15, 5


@dataclass(frozen=True)
class QuestionResult:
    """`before` and `after` count the right guesses among the `tested`.

    `threshold` is the lowest of its answers'. `never_given` are those that failed where others passed.
    """

    question: str
    training_images: int
    tested: int
    before: int
    after: int
    threshold: float | None
    refusal: str | None
    never_given: list[str]


@dataclass(frozen=True)
class Report:
    """Accuracies are of guesses, declined or not, but for `when_answered`."""

    images: dict[str, int]
    split_by: str
    tested: int
    without_image: Estimate
    before: Estimate
    after: Estimate
    gain: Estimate
    answered: Estimate
    when_answered: Estimate | None
    questions: list[QuestionResult]
    notes: list[str]

    def lines(self) -> list[str]:
        sizes = ", ".join(f"{count:,} {split}" for split, count in self.images.items())
        scores = {
            "without the image": self.without_image,
            "before": self.before,
            "after": self.after,
            "after less before": self.gain,
            "not declined": self.answered,
            "accuracy of those": self.when_answered,
        }
        lines = [f"Images, split by {self.split_by}: {sizes}", ""]
        lines.append(f"Accuracy on {self.tested:,} test questions (95% intervals)")
        lines += [
            f"  {name:<18}{s.value:>7.1%} [{s.low:.1%}, {s.high:.1%}]" for name, s in scores.items() if s
        ]
        lines.append("")
        for result in self.questions[:_LISTED_QUESTIONS]:
            verdict = f"answered when {result.threshold:.0%} sure" if result.threshold else "always declined"
            if result.never_given:
                verdict += f"; {len(result.never_given):,} of its answers never given"
            lines += [
                result.question,
                f"  {result.training_images:,} training images; of {result.tested:,} tested, "
                f"{result.before:,} right before and {result.after:,} after; {verdict}",
            ]
        if len(self.questions) > _LISTED_QUESTIONS:
            lines.append(f"... and {len(self.questions) - _LISTED_QUESTIONS:,} more; --json lists all")
        return [*lines, "", *(f"Note: {note}" for note in self.notes)]


def compare(
    base: Model, adapted: AdaptedModel, dataset: Dataset, images: Mapping[Path, EncodedImage]
) -> Report:
    """Asks both models as a user would, so the figures are those of the folder that was written."""
    test, fitted = dataset.examples("test"), [head.question for head in adapted.heads]
    style = dataset.name if dataset.name in base.styles else None
    old, new = (answer_all(model, test, style=style, progress=True) for model in (base, adapted))
    own = {answer_key(answer) for question in fitted for answer in question.answers}

    def marks(guesses: Sequence[str]) -> NDArray[np.int_]:
        rows = zip(guesses, test, strict=True)
        return np.array([_is_right(guess, example.answers, own) for guess, example in rows], int)

    baseline = BlindBaseline(dataset.examples("train"))
    blind = marks([baseline.answer(example.question) for example in test])
    before, after = (marks([record.answer.guess for record in records]) for records in (old, new))
    clusters = cluster_numbers(test)
    answered = np.array([record.answered for record in new])
    places: dict[AdaptedHead | None, list[int]] = defaultdict(list)
    for place, example in enumerate(test):
        places[adapted.head_for(example.question, at=example.mark)].append(place)

    def result(question: TableQuestion, rows: list[int]) -> QuestionResult:
        counts = (sum(question.counts), len(rows), int(before[rows].sum()), int(after[rows].sum()))
        verdict = min(question.thresholds.values(), default=None), question.refusal, _never_given(question)
        return QuestionResult(min(question.wordings, key=len), *counts, *verdict)

    questions = [result(head.question, places[head]) for head in adapted.heads]
    notes = [*_question_notes(fitted, len(places[None])), *_image_notes(dataset, new, images)]
    if worse := sum(each.after < each.before for each in questions):
        notes.append(f"On {worse:,} questions the base model did better; leave their rows out to keep it.")
    return Report(
        {split: len({example.image for example in rows}) for split, rows in dataset.splits.items()},
        "patient" if any(example.group for example in test) else "image",
        len(test),
        without_image=mean_score(blind, clusters),
        before=mean_score(before, clusters),
        after=mean_score(after, clusters),
        gain=mean_difference(after - before, clusters),
        answered=mean_score(answered, clusters),
        when_answered=mean_score(after[answered], clusters[answered]) if answered.any() else None,
        questions=questions,
        notes=notes,
    )


def _never_given(question: TableQuestion) -> list[str]:
    return [
        answer for answer in question.answers if question.thresholds and answer not in question.thresholds
    ]


def _is_right(guess: str, accepted: Sequence[str], own: set[str]) -> bool:
    """By the challenge's rule, except that it may not take one of the table's answers for another."""
    if answer_key(guess) in own:
        return answer_key(guess) in map(answer_key, accepted)
    return is_correct(guess, accepted)


def _question_notes(questions: Sequence[TableQuestion], unmatched: int) -> list[str]:
    refusals = Counter(question.refusal for question in questions if question.refusal)
    notes = [
        f"{count:,} of {len(questions):,} questions will always be declined: {refusal}."
        for refusal, count in refusals.most_common()
    ]
    if denials := sorted(
        {a for each in questions for a in _never_given(each) if is_denial(each.wordings, a)}
    ):
        named = ", ".join(f'"{answer}"' for answer in denials[:_LISTED_ANSWERS])
        notes.append(f"To say that nothing is wrong takes more evidence than the table has: {named}.")
    if unmatched:
        notes.append(
            f"{unmatched:,} test questions are not in the training rows, and went to the base model."
        )
    if any(len(set(map(normalise, each.answers))) < len(each.answers) for each in questions):
        notes.append("'radvqa evaluate' may score higher: it takes some of these answers for one another.")
    return notes


def _image_notes(
    dataset: Dataset, records: Sequence[Record], images: Mapping[Path, EncodedImage]
) -> list[str]:
    notes = []
    trained = {images[example.image].digest for example in dataset.examples("train")}
    if copies := {
        record.example.image for record in records if images[record.example.image].digest in trained
    }:
        notes.append(f"{len(copies):,} test images are copies of training images: the scores are inflated.")
    if others := sum(not image.is_radiology for image in images.values()):
        notes.append(
            f"{others:,} of {len(images):,} images do not look like radiology; such are always declined."
        )
    if not all(example.group for example in dataset.examples("all")):
        notes.append(
            "Only DICOM identifiers and near duplicates show which images are of one patient. If you "
            "know more, give --patient-column."
        )
    return notes
