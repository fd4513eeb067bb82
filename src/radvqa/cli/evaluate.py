"""`radvqa evaluate`: run a model on a dataset and score it."""

import argparse
import os
from pathlib import Path

from radvqa.cli import evaluate_questions
from radvqa.cli.dataset_options import add_dataset_options, print_report
from radvqa.datasets import NAMES, Dataset, open_dataset
from radvqa.errors import DataError, ModelError
from radvqa.loading import load
from radvqa.protocols import Ability, VqaModel
from radvqa.tables import JSON_SUFFIXES, WORKBOOK_SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_options(parser)
    parser.add_argument(
        "--model", metavar="DIR", type=Path, help="a trained model (default: the bundled one)"
    )
    parser.add_argument(
        "--task",
        choices=("answer", "generate"),
        help="what to score (default: answers, if the model gives any)",
    )
    parser.add_argument("--run", metavar="OUT", type=Path, help="also write the guesses as a run file")
    parser.add_argument("--withhold-image", action="store_true", help="answer from the question alone")
    parser.add_argument("--beam", metavar="K", type=int, help="beam width, for a model that decodes its text")
    evaluate_questions.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    model = load(args.model)
    if args.beam is not None:
        _set_beam(model, args.beam)
    dataset = _open_as_trained(model, args)
    if args.task == "answer" and Ability.ASK not in model.abilities:
        raise ModelError(f"{args.model}: this model only asks questions")
    if args.task == "generate" or Ability.ASK not in model.abilities:
        if args.run or args.withhold_image:
            raise ModelError("--run and --withhold-image are for scoring answers, not generated questions")
        evaluate_questions.run(args, model, dataset)
    else:
        _evaluate_answers(model, dataset, args)


def _evaluate_answers(model: VqaModel, dataset: Dataset, args: argparse.Namespace) -> None:
    from radvqa.evaluation.answers import evaluate
    from radvqa.evaluation.runs import write_run

    if args.report:
        raise ModelError("--report is for generated questions; add --task generate")
    if args.run:
        _check_output(args.run, dataset, args.split)
    result = evaluate(model, dataset, args.split, withhold_image=args.withhold_image, progress=True)
    if args.run:
        write_run(args.run, dataset.examples(args.split), [record.answer.guess for record in result.records])
    print_report(result.report, args)


def _set_beam(model: VqaModel, width: int) -> None:
    if Ability.BEAM_SEARCH not in model.abilities:
        raise ModelError("--beam is for a model that decodes its answers word by word, as paper-vqa does")
    if width < 1:
        raise ModelError("--beam must be at least 1")
    model.beam_width = width


def _open_as_trained(model: VqaModel, args: argparse.Namespace) -> Dataset:
    """Split a table as the model's training did: any other split would test on training rows."""
    given = {"patient_column": args.patient_column, "seed": args.split_seed}
    given = {name: value for name, value in given.items() if value is not None}
    dataset = open_dataset(args.dataset, **given)
    trained_on = model.manifest.trained_on
    stored = trained_on.get("split_options")
    if not stored or dataset.name in NAMES or dataset.name not in trained_on.get("datasets", {}):
        return dataset
    if any(stored.get(name) != value for name, value in given.items()):
        raise DataError(
            f"the model was fitted on {dataset.name} split with {stored}; "
            "leave out --split-seed and --patient-column to split it the same way"
        )
    return open_dataset(args.dataset, **stored)


def _check_output(path: Path, dataset: Dataset, split: str) -> None:
    """Fail before the long part, and write over nothing but a run on the same questions."""
    from radvqa.evaluation.runs import read_run

    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise DataError(f"{path}: cannot write a file there")
    if path.exists() and path.name == dataset.name:
        raise DataError(f"{path}: is named like the dataset's table, and would be overwritten")
    if path.suffix.lower() in (*JSON_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise DataError(f"{path}: a run is plain text; name it like run.txt")
    if path.exists():
        examples = dataset.examples(split)
        try:
            read_run(path, examples)
        except DataError:
            raise DataError(
                f"{path}: exists, and is no run on these questions; choose another name"
            ) from None
