"""`radvqa fetch`: download a public dataset from its publisher."""

import argparse
import sys
from pathlib import Path

from radvqa.datasets.sources import SOURCES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", type=str.lower, choices=SOURCES, help=", ".join(SOURCES))
    parser.add_argument(
        "--to",
        metavar="FOLDER",
        type=Path,
        help="make FOLDER/NAME (default: $RADVQA_DATA, or your data folder)",
    )
    parser.add_argument(
        "--mirror", metavar="URL", help="an address that serves the publisher's files by name"
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets.fetching import fetch

    print(f"{args.name} is by {SOURCES[args.name].credit}", file=sys.stderr)
    print(fetch(args.name, args.to, mirror=args.mirror, progress=sys.stderr.isatty()))
