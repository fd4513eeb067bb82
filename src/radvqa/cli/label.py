"""`radvqa label`: one row for each image or series."""

import argparse
from pathlib import Path

from radvqa.batch.labelling import COLUMNS, FILE_COLUMNS, LabelJob, file_rows, label_rows
from radvqa.batch.outputs import replacing
from radvqa.batch.report import count_labels, write_report
from radvqa.batch.tables import writer_for
from radvqa.batch.tags import ReadTags, tag_columns
from radvqa.cli.batch_options import add_batch_options, conclude, running, tell
from radvqa.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a .csv, .jsonl or .parquet file"
    )
    parser.add_argument(
        "--files", type=Path, metavar="FILE", help="also write a table of which files belong to which row"
    )
    parser.add_argument(
        "--tags",
        action="append",
        metavar="TAG,...",
        help="DICOM tags to add as columns, such as SeriesDescription,SliceThickness",
    )
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="also write counts and thumbnails")
    parser.add_argument(
        "--keep-text", action="store_true", help="do not black out text in the report's thumbnails"
    )
    add_batch_options(parser)


def run(args: argparse.Namespace) -> int:
    write, write_files = writer_for(args.out), args.files and writer_for(args.files)
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise DataError(f"{args.report}: the report's name must end in .html")
    tags = tag_columns(args.tags) if args.tags else {}
    with running(args, LabelJob, [path for path in (args.out, args.files, args.report) if path]) as batch:
        batch.judge()
        journal = batch.journal
        count = journal.count_results()[0]
        if keywords := batch.carry_over("tags", None if args.tags is None else list(tags)):
            if not tags:
                tags = tag_columns(keywords)
                tell(f"Using the last run's --tags {','.join(tags)}")
            for units in batch.read_headers("Reading tags", ReadTags(tags), journal.result_files(), count):
                journal.save_tags(units)
        with replacing(args.out, journal) as path:
            write(path, {**COLUMNS, **tags}, label_rows(journal))
        if args.files:
            with replacing(args.files, journal) as path:
                write_files(path, FILE_COLUMNS, file_rows(journal))
        remarks = count_labels(journal)["remarks"]
        lines = [f"Images and series labelled in {args.out}: {count:,}"]
        lines += [f"  {remark}: {times:,}" for remark, times in remarks.most_common()]
        if args.report:
            with replacing(args.report, journal) as path:
                redacted = write_report(path, batch, args.keep_text)
            if not args.keep_text:
                lines.append(f"Thumbnails with text blacked out in {args.report}: {redacted:,}")
        return conclude(batch, lines, 10)
