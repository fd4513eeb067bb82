"""`radvqa generate`: questions, with answers, about each image."""

import argparse
from collections import Counter
from pathlib import Path

from radvqa.batch.engine import Run
from radvqa.batch.journal import Journal
from radvqa.batch.outputs import replacing
from radvqa.batch.questioning import COLUMNS, GenerateJob, images_of, pair_rows, records_of, write_pairs_file
from radvqa.batch.tables import writer_for
from radvqa.cli.batch_options import add_batch_options, conclude, printable, running, tell
from radvqa.errors import DataError
from radvqa.known import Known, read_known
from radvqa.pairs import PairRecord
from radvqa.results import CATEGORIES, LEVELS, percent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PAIRS.jsonl",
        help="a pairs file for `export`, or a plain .csv or .parquet table (default: print the pairs)",
    )
    parser.add_argument(
        "-n",
        type=_count,
        default=5,
        help="questions for each image (default: 5); 0 for only those of --known",
    )
    parser.add_argument("--category", type=str.lower, choices=CATEGORIES, help="ask only about this")
    parser.add_argument("--level", type=str.lower, choices=LEVELS, help="prefer easier or harder questions")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other questions (default: 0)")
    parser.add_argument("--known", type=Path, metavar="TABLE", help="your own table of files and diagnoses")
    add_batch_options(parser)


def run(args: argparse.Namespace) -> int:
    write = args.out and writer_for(args.out)
    outputs = [args.out] if args.out else []
    options = {name: getattr(args, name) for name in ("n", "category", "seed", "level")}
    with running(args, GenerateJob, outputs, **options) as batch:
        journal = batch.journal
        known = _known(args, batch)
        # A finding may show in the slice that the table names, and not in the middle one of its series.
        journal.set_apart(known.diagnoses if known else ())
        batch.judge()
        known = known and known.among(images_of(journal))
        if args.out is None:
            _print_pairs(journal, known)
        else:
            with replacing(args.out, journal) as path:
                if args.out.suffix.lower() == ".jsonl":
                    write_pairs_file(path, journal, known)
                else:
                    write(path, COLUMNS, pair_rows(journal, known))
        return conclude(batch, _summary(journal, known, args.out), most_errors=None)


def _count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("must be 0 or more")
    return int(text)


def _known(args: argparse.Namespace, batch: Run) -> Known | None:
    """The table of --known, or else the last run's, whose diagnoses a rerun must not drop."""
    stored = batch.carry_over("known", args.known and str(args.known.resolve()))
    table = args.known or (stored and Path(stored))
    if table and not args.known:
        if not table.exists():
            raise DataError(
                f"{args.out} has diagnoses from {table}, which is gone; give --known, or choose another --out"
            )
        tell(f"Using the last run's --known {table}")
    if not table and not args.n:
        raise DataError("-n 0 gives only your own questions, so it needs --known")
    known = read_known(table, batch.journal.images()) if table else None
    for note in known.notes() if known else ():
        tell(f"{table}: {note}")
    return known


def _print_pairs(journal: Journal, known: Known | None) -> None:
    for result in journal.results():
        if records := records_of(result, known):
            print(printable(result.shown))
            for record in records:
                mark = " (at {:.2f},{:.2f})".format(*record.mark) if record.mark else ""
                print(f"  {printable(record.question)}{mark}\n      {printable(_answer(record))}")


def _answer(record: PairRecord) -> str:
    said = record.model_answer
    if record.answer is None:
        return "needs a person" + (f": {said.reason}" if said and said.reason else "")
    return f"{record.answer} ({percent(said.confidence) if said else 'from your table'})"


def _summary(journal: Journal, known: Known | None, out: Path | None) -> list[str]:
    counts: Counter[str] = Counter()
    for result in journal.results():
        records = records_of(result, known)
        counts["pairs"] += len(records)
        counts["pairs that need a person to answer"] += sum(record.answer is None for record in records)
        counts["images with no question"] += bool(result.value and not records)
    head = (
        f"Pairs{f' in {out}' if out else ''}: {counts.pop('pairs'):,}; images: {journal.count_results()[0]:,}"
    )
    lines = [head, *(f"  {name}: {count:,}" for name, count in counts.items() if count)]
    if out and out.suffix.lower() == ".csv":
        # Said now, before someone spends an evening correcting it.
        lines.append("This table cannot be exported. For a quiz or a dataset, use --out NAME.jsonl")
    return lines
