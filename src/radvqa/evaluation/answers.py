"""Put a dataset's questions to a model, and score what it says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from radvqa.datasets import Dataset, Example, by_image, check_images
from radvqa.errors import ImageError, QuestionError
from radvqa.evaluation.report import Report, score_answers
from radvqa.evaluation.runs import run_answer
from radvqa.images import Scan, read_image
from radvqa.metrics.challenge import is_correct
from radvqa.protocols import REMOTE, Ability, VqaModel
from radvqa.results import Answer, Cause

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Record:
    """One question, and what the model said."""

    example: Example
    answer: Answer

    @property
    def correct(self) -> bool:
        """Whether the guess is right, declined or not."""
        return is_correct(run_answer(self.answer.guess), self.example.answers)

    @property
    def answered(self) -> bool:
        return self.answer.text is not None


@dataclass(frozen=True)
class Evaluation:
    """`records` are in the dataset's order. `answered` is None for a model at an address."""

    records: list[Record]
    report: Report
    answered: list[bool] | None = None


def evaluate(
    model: VqaModel,
    dataset: Dataset,
    split: str = "test",
    *,
    withhold_image: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Score the model's guesses on a split, in the dataset's wording if the model has that style."""
    examples = dataset.examples(split)
    if not withhold_image:
        check_images(examples)
    style = style_for(model, dataset)
    records = answer_all(model, examples, style=style, withhold_image=withhold_image, progress=progress)
    # A chat model's reply says nothing of how sure it is, so none counts as confident.
    answered = None if model.manifest.kind == REMOTE else [record.answered for record in records]
    report = score_answers(dataset, split, [record.answer.guess for record in records], answered=answered)
    notes = list(report.notes)
    if seen := _fitted_splits(model, dataset, split):
        notes.append(
            f"The model was fitted on this dataset's {' and '.join(seen)}: these scores are inflated."
        )
    if withhold_image:
        notes.append("The images were withheld from the model.")
    elif Ability.POINT not in model.abilities and (marked := sum(bool(one.mark) for one in examples)):
        notes.append(f"The model cannot be shown a marked spot, so {marked:,} such questions count as wrong.")
    if not model.calibrated:
        notes.append("The model is uncalibrated: none of its answers counts as confident.")
    return Evaluation(records, replace(report, notes=tuple(notes)), answered)


def style_for(model: VqaModel, dataset: Dataset) -> str | None:
    return dataset.name if dataset.name in model.styles else None


def answer_all(
    model: VqaModel,
    examples: Sequence[Example],
    *,
    style: str | None = None,
    withhold_image: bool = False,
    progress: bool = False,
    read: Callable[[Path], Scan] | None = None,
) -> list[Record]:
    """A record for each example, in order. Each image is read once, and its questions are asked in a row."""
    places = by_image(examples)

    def answer(image: Path) -> dict[int, Answer]:
        scan = None if withhold_image else (read or read_image)(image)
        try:
            return {place: _ask(model, scan, examples[place], style) for place in places[image]}
        except (QuestionError, ImageError) as error:
            raise type(error)(f"a question about {image}: {error}") from None

    answers: dict[int, Answer] = {}
    for found in for_each_image(model, answer, list(places), progress):
        answers |= found
    return [Record(example, answers[place]) for place, example in enumerate(examples)]


def _ask(model: VqaModel, scan: Scan | None, example: Example, style: str | None) -> Answer:
    if scan is None:
        return model.ask_withheld(example.question, style=style)
    if example.mark is None:
        return model.ask(scan, example.question, style=style)
    if Ability.POINT in model.abilities:
        return model.ask(scan, example.question, style=style, at=example.mark)
    return Answer(None, "", 0.0, reason=str(Ability.POINT.refusal()), cause=Cause.OUT_OF_SCOPE)


def for_each_image(
    model: VqaModel, work: Callable[[Path], _Result], images: Sequence[Path], progress: bool
) -> list[_Result]:
    """The results in any order, with as many images under way as the model takes."""
    shown = partial(tqdm, total=len(images), unit="image", leave=False, disable=None if progress else True)
    if model.concurrency == 1:
        return list(shown(map(work, images)))
    # Unlike an executor's threads, these do not hold up an error or Ctrl-C until a slow reply comes.
    with ThreadPool(model.concurrency) as pool:
        return list(shown(pool.imap_unordered(work, images)))


def _fitted_splits(model: VqaModel, dataset: Dataset, split: str) -> list[str]:
    fitted = model.manifest.trained_on.get("datasets", {}).get(dataset.name, ())
    return [f"{name} split" for name in fitted if split in (name, "all")]
