"""`radvqa evaluate`: run a model on a dataset and score it."""

import argparse
from pathlib import Path

from radvqa.cli import dataset_options, evaluate_address, evaluate_questions
from radvqa.cli.paper_options import positive
from radvqa.datasets import Dataset, open_dataset
from radvqa.datasets.opening import table_name
from radvqa.errors import DataError, ModelError
from radvqa.loading import load
from radvqa.protocols import Ability, VqaModel
from radvqa.tables import JSON_SUFFIXES, WORKBOOK_SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dataset_options.add_dataset_options(parser)
    parser.add_argument(
        "--model",
        metavar="DIR|URL",
        help="a trained model, or an OpenAI-compatible address to send the images to (default: bundled)",
    )
    parser.add_argument(
        "--task",
        choices=("answer", "generate"),
        help="what to score (default: answers, if the model gives any)",
    )
    parser.add_argument("--run", metavar="OUT", type=Path, help="also write the guesses as a run file")
    blind = parser.add_mutually_exclusive_group()
    blind.add_argument("--withhold-image", action="store_true", help="answer from the question alone")
    blind.add_argument(
        "--audit",
        action="store_true",
        help="also score with no image and another's, and count contradictions",
    )
    parser.add_argument(
        "--audit-images",
        metavar="N",
        type=positive,
        default=100,
        help="look for contradictions on this many images (default: %(default)s)",
    )
    parser.add_argument("--beam", metavar="K", type=int, help="beam width, for a model that decodes its text")
    evaluate_address.add_arguments(parser)
    evaluate_questions.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if evaluate_address.is_address(args.model):
        dataset = open_dataset(args.dataset, **dataset_options.given_options(args))
        with evaluate_address.connected(args, dataset) as remote:
            _evaluate(remote, dataset, args)
    else:
        evaluate_address.refuse_options(args)
        model = load(args.model)
        _evaluate(model, _open_as_trained(model, args), args)


def _evaluate(model: VqaModel, dataset: Dataset, args: argparse.Namespace) -> None:
    if args.beam is not None:
        _set_beam(model, args.beam)
    if args.task == "answer" and Ability.ASK not in model.abilities:
        raise ModelError(f"{args.model}: this model only asks questions")
    if args.task == "generate" or Ability.ASK not in model.abilities:
        if args.run or args.withhold_image or args.audit or args.per_question:
            raise ModelError(
                "--run, --per-question, --audit and --withhold-image are for scoring answers, "
                "not generated questions"
            )
        evaluate_questions.run(args, model, dataset)
    else:
        _evaluate_answers(model, dataset, args)


def _evaluate_answers(model: VqaModel, dataset: Dataset, args: argparse.Namespace) -> None:
    from radvqa.evaluation.answers import evaluate
    from radvqa.evaluation.audit import audit
    from radvqa.evaluation.marks import write_per_question
    from radvqa.evaluation.runs import run_text

    if args.report:
        raise ModelError("--report is for generated questions; add --task generate")
    if args.run and args.run.suffix.lower() in (*JSON_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise DataError(f"{args.run}: a run is plain text; name it like run.txt")
    if args.run and args.per_question and args.run.resolve() == args.per_question.resolve():
        raise DataError("--run and --per-question need a file each")
    maker = (model.manifest.fingerprint, args.withhold_image, model.beam_width)
    run_file = args.run and dataset_options.checked_output(args.run, args, *maker)
    table = dataset_options.per_question_output(args, *maker)
    result = evaluate(model, dataset, args.split, withhold_image=args.withhold_image, progress=True)
    examples, guesses = dataset.examples(args.split), [record.answer.guess for record in result.records]
    if run_file:
        run_file.write(run_text(examples, guesses))
    if table:
        write_per_question(table, examples, guesses, result.answered)
    found = audit(model, dataset, result, images=args.audit_images, progress=True) if args.audit else None
    dataset_options.print_report(result.report, args, found, calibrated=model.calibrated)


def _set_beam(model: VqaModel, width: int) -> None:
    if Ability.BEAM_SEARCH not in model.abilities:
        raise ModelError("--beam is for a model that decodes its answers word by word, as paper-vqa does")
    if width < 1:
        raise ModelError("--beam must be at least 1")
    model.beam_width = width


def _open_as_trained(model: VqaModel, args: argparse.Namespace) -> Dataset:
    """Split a table as the model's training did: any other split would test on training rows."""
    given, trained_on = dataset_options.given_options(args), model.manifest.trained_on
    name, stored = table_name(args.dataset), trained_on.get("split_options")
    if not stored or name not in trained_on.get("datasets", {}):
        return open_dataset(args.dataset, **given)
    # A model that does not say was trained before images were compared.
    stored = {"by_content": False} | stored
    if any(stored.get(option) != value for option, value in given.items() if option != "columns"):
        raise DataError(
            f"the model was fitted on {name} split with {stored}; "
            "leave out --split-seed, --split-by-name and --patient-column to split it the same way"
        )
    return open_dataset(args.dataset, **stored | given)
