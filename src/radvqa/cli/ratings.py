"""`radvqa ratings`"""

import argparse
import json
import sys
from dataclasses import asdict
from typing import get_args

from radvqa.cli.serve import add_database_option
from radvqa.errors import DataError
from radvqa.evaluation.text import aligned
from radvqa.metrics.agreement import MEASURES
from radvqa.server.database import Database
from radvqa.server.studies import Studies
from radvqa.server.study_results import Results, TableName, as_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", nargs="?", help="its name; all of them unless given")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one object a study")
    output.add_argument("--csv", choices=get_args(TableName), help="print this table as CSV")
    add_database_option(parser)


def run(args: argparse.Namespace) -> None:
    studies = Studies(Database(args.database)) if args.database.is_file() else None
    ids = {study["name"]: study["id"] for study in studies.summaries()} if studies else {}
    if studies is None or not ids:
        raise DataError(f"{args.database}: holds no rating study; start one on the Rate page of radvqa serve")
    if args.study is not None and args.study not in ids:
        raise DataError(f"no study is named {args.study!r}; there are: {', '.join(ids)}")
    chosen = [studies.read(study) for name, study in ids.items() if args.study in (None, name)]
    if args.csv:
        sys.stdout.buffer.write(as_csv(chosen, args.csv))
    elif args.json:
        print("\n".join(json.dumps(asdict(study.results())) for study in chosen))
    else:
        print("\n\n".join(_describe(study.results()) for study in chosen))


def _describe(results: Results) -> str:
    lines = [
        f"{results.study} (seed {results.seed}). Handed in: {', '.join(results.raters) or 'nobody yet'}."
    ]
    if results.unfinished:
        lines.append(f"Not finished, so not counted: {', '.join(results.unfinished)}.")
    measures = [measure.capitalize() for measure in MEASURES]
    if results.sources:
        rows = [
            [row.source, str(row.questions), *(f"{score:.1f}" for score in (*row.scores.values(), row.score))]
            for row in results.sources
        ]
        lines += ["", "Scores out of 100", *aligned(["Source", "Questions", *measures, "Score"], *rows)]
    if len(results.raters) > 1:
        rows = [[row.source, *(f"{f1:.2f}" for f1 in row.agreement.values())] for row in results.sources]
        lines += ["", "Agreement between raters (F1)", *aligned(["Source", *measures], *rows)]
    elif results.raters:
        lines += ["", "Agreement needs a second rater."]
    return "\n".join(lines)
