"""The arguments and output that `score` and `evaluate` share."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radvqa.errors import DataError

if TYPE_CHECKING:
    from radvqa.evaluation.audit import Audit
    from radvqa.evaluation.outputs import Output
    from radvqa.evaluation.report import Report


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", help="a fetched dataset's name, a folder, or your own table"
    )
    parser.add_argument(
        "--split", choices=("train", "validation", "test", "all"), default="test", help="(default: test)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores as fractions")
    parser.add_argument(
        "--per-question", metavar="OUT", type=Path, help="write each question's scores, as .csv or .jsonl"
    )
    group = parser.add_argument_group("your own table")
    add_column_options(group)
    group.add_argument("--split-seed", type=int, metavar="N", help="the --seed that it was trained with")
    group.add_argument(
        "--split-by-name", action="store_true", help="split without reading images to find one patient's"
    )


def add_column_options(parser: argparse._ActionsContainer) -> None:
    for role, holds in (("image", "images"), ("question", "questions"), ("answer", "right answers")):
        parser.add_argument(f"--{role}-column", metavar="NAME", help=f"the table's column of {holds}")
    parser.add_argument("--patient-column", metavar="NAME", help="keep each patient's images in one split")


def named_columns(args: argparse.Namespace) -> dict[str, str]:
    named = {"image": args.image_column, "question": args.question_column, "answer": args.answer_column}
    return {role: heading for role, heading in named.items() if heading}


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `open_dataset` that the user gave."""
    options = {
        "patient_column": args.patient_column,
        "seed": args.split_seed,
        "columns": named_columns(args) or None,
        "by_content": False if args.split_by_name else None,
    }
    return {name: value for name, value in options.items() if value is not None}


def checked_output(path: Path, args: argparse.Namespace, *maker: object) -> Output:
    """A file that only the same `maker`, on the same questions, may write again."""
    from radvqa.evaluation.outputs import Output

    output = Output(path, repr((Path(args.dataset).resolve(), args.split, given_options(args), maker)))
    output.check()
    return output


def per_question_output(args: argparse.Namespace, *maker: object) -> Output | None:
    if args.per_question is None:
        return None
    if args.per_question.suffix.lower() not in (".csv", ".jsonl"):
        raise DataError(f"{args.per_question}: the name must end in .csv or .jsonl")
    return checked_output(args.per_question, args, "per question", *maker)


def print_report(
    report: Report, args: argparse.Namespace, audit: Audit | None = None, **more: object
) -> None:
    """`more` are further keys of the JSON."""
    from radvqa.evaluation.text import format_audit, format_report

    if args.json:
        print(json.dumps(report.to_dict() | more | ({"audit": audit.to_dict()} if audit else {})))
    else:
        print(format_report(report) + (f"\n\n{format_audit(audit)}" if audit else ""))
