"""The arguments and output that `score` and `evaluate` share."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from radvqa.evaluation.report import Report


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", help="a fetched dataset's name, a folder, or your own table"
    )
    parser.add_argument(
        "--split", choices=("train", "validation", "test", "all"), default="test", help="(default: test)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores as fractions")
    group = parser.add_argument_group("how your own table is split")
    group.add_argument("--patient-column", metavar="NAME", help="keep each patient's images in one split")
    group.add_argument("--split-seed", type=int, metavar="N", help="the --seed that it was trained with")


def print_report(report: Report, args: argparse.Namespace) -> None:
    from radvqa.evaluation.text import format_report

    print(json.dumps(report.to_dict()) if args.json else format_report(report))
