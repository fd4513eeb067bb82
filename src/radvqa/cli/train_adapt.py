"""Teach a model the questions and answers of your own table."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from radvqa.cli.dataset_options import add_column_options, named_columns
from radvqa.errors import DataError, ModelError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_column_options(parser)
    parser.add_argument(
        "--base", type=Path, metavar="DIR", help="the model to adapt (default: the bundled one)"
    )
    parser.add_argument(
        "--json", action="store_true", help="print the report as JSON, with scores as fractions"
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.training.adapt.recipe import adapt

    if len(args.datasets) > 1:
        raise DataError("adapt takes one table; join the rows into one")
    if args.device != "cpu":
        raise ModelError("adapt runs on the CPU; leave out --device")
    report = adapt(
        args.datasets[0],
        args.out,
        base=args.base,
        patient_column=args.patient_column,
        seed=args.seed,
        columns=named_columns(args),
    )
    print(json.dumps(asdict(report)) if args.json else "\n".join([*report.lines(), f"Wrote {args.out}"]))
