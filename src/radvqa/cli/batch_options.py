"""What `label` and `generate` share: their options, and how a run ends."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from radvqa.batch.engine import Resources, Run, start_run
from radvqa.batch.job import Job, fingerprint
from radvqa.cli.image_options import add_image_options
from radvqa.manifest import BUNDLED, read_manifest

SOME_FILES_FAILED = 3
_NAMED = 3


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="files, folders, zip files or a DICOMDIR"
    )
    parser.add_argument(
        "--per-file", action="store_true", help="take each DICOM file alone, not as part of its series"
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a trained model (default: the bundled one)"
    )
    parser.add_argument(
        "--drop-missing",
        action="store_true",
        help="on a rerun, drop the rows of a folder that has been emptied",
    )
    add_image_options(parser)
    group = parser.add_argument_group("where the work is done")
    where = group.add_mutually_exclusive_group()
    where.add_argument("--workers", type=positive, metavar="N", help="processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://HOST:8786")
    group.add_argument(
        "--timeout",
        type=seconds,
        default=Resources.timeout,
        metavar="SECONDS",
        help="the longest that reading one file may take (default: %(default)s)",
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError("must be above 0, and a day at most")
    return float(text)


@contextmanager
def running(
    args: argparse.Namespace, kind: type[Job], outputs: Sequence[Path], **options: Any
) -> Iterator[Run]:
    """A run whose files are listed and surveyed."""
    job = kind(
        model=args.model and str(args.model.resolve()),
        fingerprint=fingerprint(read_manifest(args.model or BUNDLED)),
        **{name: getattr(args, name) for name in ("per_file", "slice", "axis", "window")},
        **options,
    )
    try:
        resources = Resources(args.workers, args.scheduler, args.timeout)
        with start_run(job, args.paths, outputs, resources) as run:
            run.survey(args.drop_missing)
            yield run
    except KeyboardInterrupt:
        if outputs:
            tell("Stopped. The same command resumes.")
        raise


def conclude(run: Run, lines: Sequence[str], most_errors: int | None) -> int:
    """Print the summary, and return the exit status."""
    journal = run.journal
    errors = journal.count_results()[1]
    for line in lines:
        tell(line)
    if run.kept:
        tell(f"Kept from an earlier run: {run.kept:,}")
    if run.gone:
        tell(f"Dropped, files that are gone since the last run: {run.gone:,}")
    for what, count, names in (
        ("not images", journal.count_strays(), journal.strays(_NAMED)),
        ("radvqa's own exports", len(run.exports), run.exports[:_NAMED]),
    ):
        if count:
            tell(f"Passed over, {what}: {count:,} ({', '.join(names)}{', ...' * (count > _NAMED)})")
    if errors:
        tell(f"Could not be read: {errors:,}")
        for result in islice(journal.results(only_errors=True), most_errors):
            tell(f"  {result.shown}: {result.error}")
    return SOME_FILES_FAILED if errors else 0


def tell(line: str) -> None:
    print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """A file's name can hold codes that a terminal would obey, or letters that it cannot show."""
    text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
