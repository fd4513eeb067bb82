"""`radvqa score`: score anyone's run, as the VQA-Med challenge did and as today's papers do."""

import argparse
from dataclasses import replace
from pathlib import Path

from radvqa.cli.dataset_options import add_dataset_options, given_options, per_question_output, print_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_options(parser)
    parser.add_argument(
        "run", metavar="RUN", type=Path, help="image|answer lines, a table, or a harness's result file"
    )
    parser.add_argument(
        "--against", metavar="OTHER_RUN", type=Path, help="compare two runs, question by question"
    )
    parser.add_argument("--prediction-column", metavar="NAME", help="the run's column of the model's answers")
    parser.add_argument("--against-column", metavar="NAME", help="the same, for OTHER_RUN")


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset
    from radvqa.evaluation.marks import write_per_question
    from radvqa.evaluation.report import score_answers
    from radvqa.evaluation.runs import open_run

    table = per_question_output(args, args.run.resolve(), args.prediction_column)
    dataset = open_dataset(args.dataset, **given_options(args), require_images=False)
    examples = dataset.examples(args.split)
    runs = {"run": open_run(args.run, examples, args.prediction_column)}
    if args.against:
        runs["other_run"] = open_run(args.against, examples, args.against_column)
    answers = runs["run"].answers
    report = score_answers(dataset, args.split, answers, against=args.against and runs["other_run"].answers)
    columns, notes = dict(report.columns), list(report.notes)
    for key, one in runs.items():
        name = key.replace("_", " ")
        if one.columns:
            columns[key] = one.columns
            notes.append(
                f"Scored the {name}'s column {one.columns['prediction']}, matched by {one.matched_by}."
            )
        if empty := one.answers.count(""):
            notes.append(f"The {name} has no answer to {empty:,} of the questions, which count as wrong.")
    if table:
        write_per_question(table, examples, answers)
    print_report(replace(report, columns=columns, notes=tuple(notes)), args)
