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
from radvqa.model.adapted import AdaptedHead, Lesson, QuestionHead
from radvqa.model.default import Model
from radvqa.training.adapt.grouping import answer_key
from radvqa.training.adapt.looking import Look

_LISTED_QUESTIONS = 15


@dataclass(frozen=True)
class QuestionResult:
    """`before` and `after` count the right guesses among the `tested`."""

    question: str
    training_images: int
    tested: int
    before: int
    after: int
    threshold: float | None
    refusal: str | None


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
            lines += [
                result.question,
                f"  {result.training_images:,} training images; of {result.tested:,} tested, "
                f"{result.before:,} right before and {result.after:,} after; {verdict}",
            ]
        if len(self.questions) > _LISTED_QUESTIONS:
            lines.append(f"... and {len(self.questions) - _LISTED_QUESTIONS:,} more; --json lists all")
        return [*lines, "", *(f"Note: {note}" for note in self.notes)]


def compare(base: Model, adapted: Model, dataset: Dataset, looks: Mapping[Path, Look]) -> Report:
    """Asks both models as a user would, so the figures are those of the folder that was written."""
    test, head = dataset.examples("test"), AdaptedHead(adapted)
    style = dataset.name if dataset.name in base.styles else None
    old, new = (answer_all(model, test, style=style, progress=True) for model in (base, adapted))
    own = {answer_key(answer) for lesson in head.lessons for answer in lesson.answers}

    def marks(guesses: Sequence[str]) -> NDArray[np.int_]:
        rows = zip(guesses, test, strict=True)
        return np.array([_is_right(guess, example.answers, own) for guess, example in rows], int)

    baseline = BlindBaseline(dataset.examples("train"))
    blind = marks([baseline.answer(example.question) for example in test])
    before, after = (marks([record.answer.guess for record in records]) for records in (old, new))
    clusters = cluster_numbers(test)
    answered = np.array([record.answered for record in new])
    places: dict[QuestionHead | None, list[int]] = defaultdict(list)
    for place, example in enumerate(test):
        places[head.find(adapted.questions.read(example.question))].append(place)

    def result(lesson: Lesson, rows: list[int]) -> QuestionResult:
        counts = (sum(lesson.counts), len(rows), int(before[rows].sum()), int(after[rows].sum()))
        return QuestionResult(min(lesson.wordings, key=len), *counts, lesson.threshold, lesson.refusal)

    questions = [result(each.lesson, places[each]) for each in head.heads]
    notes = [*_lesson_notes(head.lessons, len(places[None])), *_image_notes(dataset, new, looks)]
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


def _is_right(guess: str, accepted: Sequence[str], own: set[str]) -> bool:
    """By the challenge's rule, except that it may not take one of the table's answers for another."""
    if answer_key(guess) in own:
        return answer_key(guess) in map(answer_key, accepted)
    return is_correct(guess, accepted)


def _lesson_notes(lessons: Sequence[Lesson], unmatched: int) -> list[str]:
    refusals = Counter(lesson.refusal for lesson in lessons if lesson.refusal)
    notes = [
        f"{count:,} of {len(lessons):,} questions will always be declined: {refusal}."
        for refusal, count in refusals.most_common()
    ]
    if unmatched:
        notes.append(
            f"{unmatched:,} test questions are not in the training rows, and went to the base model."
        )
    if any(len(set(map(normalise, lesson.answers))) < len(lesson.answers) for lesson in lessons):
        notes.append("'radvqa evaluate' may score higher: it takes some of these answers for one another.")
    return notes


def _image_notes(dataset: Dataset, records: Sequence[Record], looks: Mapping[Path, Look]) -> list[str]:
    notes = []
    trained = {looks[example.image].digest for example in dataset.examples("train")}
    if copies := {
        record.example.image for record in records if looks[record.example.image].digest in trained
    }:
        notes.append(f"{len(copies):,} test images are copies of training images: the scores are inflated.")
    if others := sum(not look.is_radiology for look in looks.values()):
        notes.append(
            f"{others:,} of {len(looks):,} images do not look like radiology; such are always declined."
        )
    if not any(example.group for example in dataset.examples("all")):
        notes.append("If a patient has several images, give --patient-column, or the scores are inflated.")
    return notes
