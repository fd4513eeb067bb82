"""`radvqa export`: a dataset, a quiz or a review sheet from pairs."""

import argparse
from pathlib import Path

from radvqa.errors import DataError
from radvqa.exports import FORMATS, INCLUDES, NothingQualifiesError, export, read_review_sheet
from radvqa.pairs import read_pairs

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    formats = "; ".join(f"{name}: {kind.summary}" for name, kind in FORMATS.items())
    parser.add_argument("pairs", type=Path, metavar="PAIRS", help="a pairs file or a review sheet")
    parser.add_argument("--format", required=True, choices=FORMATS, metavar="F", help=formats)
    parser.add_argument("--out", required=True, type=Path, help="a file; for imagefolder and llava, a folder")
    parser.add_argument("--title", help="of the quiz, deck or dataset")
    parser.add_argument(
        "--include",
        choices=INCLUDES,
        help="only accepted pairs (a quiz's default), or confident ones too (a dataset's default)",
    )
    parser.add_argument("--skip-unreadable", action="store_true", help="leave out missing and changed images")
    parser.add_argument("--keep-text", action="store_true", help="do not black out text in the pictures")
    parser.add_argument(
        "--show-flagged",
        action="store_true",
        help="for csv: also write the pictures that may show a name, so that you can check them",
    )


def run(args: argparse.Namespace) -> None:
    read = read_review_sheet if args.pairs.suffix.lower() in _SHEET_SUFFIXES else read_pairs
    try:
        report = export(
            read(args.pairs),
            args.format,
            args.out,
            title=args.title,
            include=args.include,
            skip_unreadable=args.skip_unreadable,
            show_flagged=args.show_flagged,
            keep_text=args.keep_text,
        )
    except NothingQualifiesError as error:
        raise DataError(f"{error} Accept them in a review sheet (--format csv) or in radvqa serve") from None
    print("\n".join(report.lines()))
