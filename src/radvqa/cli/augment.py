"""`radvqa augment`: a dataset's training questions and images, augmented as Sarrouti et al. do."""

import argparse
import sys
from pathlib import Path

from radvqa.cli import paper_options
from radvqa.errors import DataError
from radvqa.files import is_litter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a fetched name, folder or table")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write questions.csv and images/ (default: print counts only)"
    )
    parser.add_argument(
        "--split", choices=("train", "all"), default="train", help="'all' is for a table that has no test set"
    )
    parser.add_argument("--seed", type=int, default=0, help="decides how a table is split")
    parser.add_argument("--keep-text", action="store_true", help="do not black out text in the pictures")
    parser.add_argument(
        "--show-flagged",
        action="store_true",
        help="also write the images whose header suggests a burned-in name",
    )
    paper_options.add_neighbours_option(parser)
    paper_options.add_data_options(parser)


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import check_images, open_dataset
    from radvqa.evaluation.questions import split_for_asking
    from radvqa.papers.vqg.augmentation import augment, count_table, unaugmented
    from radvqa.papers.vqg.writing import write_augmented

    if args.out and args.out.exists() and not all(is_litter(path.name) for path in args.out.iterdir()):
        raise DataError(f"{args.out}: is not empty; choose a new folder")
    dataset = split_for_asking(open_dataset(args.dataset, **paper_options.open_options(args)))
    examples = dataset.examples(args.split)
    if args.out:
        check_images(examples)
    vectors = paper_options.vector_source(args).load(example.question for example in examples)
    questions = augment(examples, vectors, args.k)
    if args.out:
        flagged, redacted = write_augmented(
            questions, args.out, keep_text=args.keep_text, show_flagged=args.show_flagged
        )
        examples = [example for example in examples if example.image not in flagged]
        questions = [question for question in questions if question.image not in flagged]
        if flagged:
            print(f"Images left out since they may show a name: {len(flagged):,}", file=sys.stderr)
        if not args.keep_text:
            print(f"Images with text blacked out: {redacted:,}", file=sys.stderr)
    print(count_table(unaugmented(examples), questions))
