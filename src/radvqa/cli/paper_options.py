"""The options that `augment` and the two papers' recipes share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radvqa.cli.dataset_options import add_column_options, named_columns
from radvqa.errors import DataError

if TYPE_CHECKING:
    from radvqa.papers.word_vectors import VectorSource
    from radvqa.training.loop import History


def _within(kind: type[float], low: float, high: float, rule: str) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) < high:
            raise argparse.ArgumentTypeError(f"must be {rule}")
        return kind(text)

    return number


positive = _within(int, 1, math.inf, "1 or more")
weight = _within(float, 0, math.inf, "0 or more")
share = _within(float, 0, 1, "at least 0 and under 1")


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add_column_options(parser)
    parser.add_argument(
        "--word-vectors",
        type=Path,
        metavar="FILE",
        help="a word2vec file: binary if named .bin, else text (default: computed from a hub text encoder)",
    )
    parser.add_argument(
        "--word-limit", type=positive, metavar="N", help="read the file's first N words (default: 500000)"
    )


def add_neighbours_option(
    parser: argparse.ArgumentParser, group: argparse._ActionsContainer | None = None
) -> None:
    """`group` holds the options that exclude -k."""
    (group or parser).add_argument(
        "-k", type=positive, default=20, help="substitutes for each word (default: 20)"
    )
    parser.add_argument(
        "--own-words", action="store_true", help="take substitutes only from the questions' own words"
    )


def add_training_options(parser: argparse.ArgumentParser, epochs: int) -> None:
    add_data_options(parser)
    parser.add_argument("--epochs", type=positive, default=epochs, help="at most (default: %(default)s)")
    parser.add_argument("--patience", type=positive, help="stop after this many epochs with no better loss")
    parser.add_argument("--batch", type=positive, help="questions a batch")
    parser.add_argument("--dropout", type=share)


def training_settings(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    """Those that were given. The recipe's Settings holds the defaults."""
    names = ("epochs", "patience", "batch", "dropout", "seed", "device", *others)
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def open_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"seed": args.seed, "patient_column": args.patient_column, "columns": named_columns(args)}


def vector_source(args: argparse.Namespace) -> VectorSource:
    from radvqa.papers.word_vectors import WORD_LIMIT, VectorSource

    if args.word_limit and not args.word_vectors:
        raise DataError("--word-limit is for the file that --word-vectors names")
    return VectorSource(args.word_vectors, args.word_limit or WORD_LIMIT, getattr(args, "own_words", False))


def print_outcome(out: Path, history: History) -> None:
    epochs = len(history.validation)
    best = epochs - history.epochs_since_best
    print(f"Wrote {out}: epoch {best} of {epochs}, with a validation loss of {min(history.validation):.3f}")
