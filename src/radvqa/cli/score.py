"""`radvqa score`: score anyone's run as the VQA-Med challenge did."""

import argparse
from pathlib import Path

from radvqa.cli.dataset_options import add_dataset_options, print_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_options(parser)
    parser.add_argument("run", metavar="RUN", type=Path, help="one image|answer line a question")
    parser.add_argument(
        "--against", metavar="OTHER_RUN", type=Path, help="compare two runs, question by question"
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset
    from radvqa.evaluation.report import score_answers
    from radvqa.evaluation.runs import read_run

    dataset = open_dataset(
        args.dataset, patient_column=args.patient_column, seed=args.split_seed or 0, require_images=False
    )
    examples = dataset.examples(args.split)
    answers = read_run(args.run, examples)
    against = None if args.against is None else read_run(args.against, examples)
    print_report(score_answers(dataset, args.split, answers, against=against), args)
