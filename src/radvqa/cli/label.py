"""`radvqa label`: one row for each image or series."""

import argparse
from pathlib import Path

from radvqa.batch.labelling import COLUMNS, LabelJob, label_rows
from radvqa.batch.outputs import replacing
from radvqa.batch.report import count_labels, write_report
from radvqa.batch.tables import writer_for
from radvqa.cli.batch_options import add_batch_options, conclude, running
from radvqa.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a .csv, .jsonl or .parquet file"
    )
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="also write counts and thumbnails")
    add_batch_options(parser)


def run(args: argparse.Namespace) -> int:
    write = writer_for(args.out)
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise DataError(f"{args.report}: the report's name must end in .html")
    with running(args, LabelJob, [path for path in (args.out, args.report) if path]) as batch:
        batch.survey()
        batch.judge()
        journal = batch.journal
        with replacing(args.out, journal) as path:
            write(path, COLUMNS, label_rows(journal))
        if args.report:
            with replacing(args.report, journal) as path:
                write_report(path, batch)
        remarks = [
            f"  {remark}: {count:,}" for remark, count in count_labels(journal)["remarks"].most_common()
        ]
        return conclude(
            batch, [f"Images and series labelled in {args.out}: {journal.count_results()[0]:,}", *remarks], 10
        )
