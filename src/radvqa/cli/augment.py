"""`radvqa augment`: a dataset's training questions and images, augmented as Sarrouti et al. do."""

import argparse
from pathlib import Path

from radvqa.cli import paper_options
from radvqa.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a fetched name, folder or table")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write questions.csv and images/ (default: print counts only)"
    )
    parser.add_argument(
        "--split", choices=("train", "all"), default="train", help="'all' is for a table that has no test set"
    )
    parser.add_argument("--seed", type=int, default=0, help="decides how a table is split")
    paper_options.add_neighbours_option(parser)
    paper_options.add_data_options(parser)


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset
    from radvqa.evaluation.questions import split_for_asking
    from radvqa.papers.vqg.augmentation import augment, count_table, unaugmented
    from radvqa.papers.vqg.writing import write_augmented

    if args.out and args.out.exists() and any(args.out.iterdir()):
        raise DataError(f"{args.out}: is not empty; choose a new folder")
    dataset = split_for_asking(open_dataset(args.dataset, **paper_options.split_options(args)))
    examples = dataset.examples(args.split)
    vectors = paper_options.vector_source(args).load(example.question for example in examples)
    questions = augment(examples, vectors, args.k)
    if args.out:
        write_augmented(questions, args.out)
    print(count_table(unaugmented(examples), questions))
