"""Put a dataset's questions to a model, and score what it says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from tqdm import tqdm

from radvqa.datasets import Dataset, Example, by_image
from radvqa.errors import QuestionError
from radvqa.evaluation.report import Report, score_answers
from radvqa.evaluation.runs import run_answer
from radvqa.images import read_image
from radvqa.metrics.challenge import is_correct
from radvqa.protocols import VqaModel
from radvqa.results import Answer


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
    """`records` are in the dataset's order."""

    records: list[Record]
    report: Report


def evaluate(
    model: VqaModel,
    dataset: Dataset,
    split: str = "test",
    *,
    withhold_image: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Score the model's guesses on a split, in the dataset's wording if the model has that style."""
    style = dataset.name if dataset.name in model.styles else None
    examples = dataset.examples(split)
    records = answer_all(model, examples, style=style, withhold_image=withhold_image, progress=progress)
    guesses = [run_answer(record.answer.guess) for record in records]
    report = score_answers(dataset, split, guesses, answered=[record.answered for record in records])
    notes = list(report.notes)
    if seen := _fitted_splits(model, dataset, split):
        notes.append(
            f"The model was fitted on this dataset's {' and '.join(seen)}: these scores are inflated."
        )
    if withhold_image:
        notes.append("The images were withheld from the model.")
    return Evaluation(records, replace(report, notes=tuple(notes)))


def answer_all(
    model: VqaModel,
    examples: Sequence[Example],
    *,
    style: str | None = None,
    withhold_image: bool = False,
    progress: bool = False,
) -> list[Record]:
    """A record for each example, in order. Each image is read once, and its questions are asked in a row."""
    places = by_image(examples)
    answers = {}
    for image in tqdm(places, unit="image", leave=False, disable=None if progress else True):
        ask = model.ask_withheld if withhold_image else partial(model.ask, read_image(image))
        for place in places[image]:
            try:
                answers[place] = ask(examples[place].question, style=style)
            except QuestionError as error:
                raise QuestionError(f"a question about {image}: {error}") from None
    return [Record(example, answers[place]) for place, example in enumerate(examples)]


def _fitted_splits(model: VqaModel, dataset: Dataset, split: str) -> list[str]:
    fitted = model.manifest.trained_on.get("datasets", {}).get(dataset.name, ())
    return [f"{name} split" for name in fitted if split in (name, "all")]
