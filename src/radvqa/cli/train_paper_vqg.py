"""The question generator of Sarrouti et al. (2020): augmentation and a variational auto-encoder."""

import argparse

from radvqa.cli import paper_options
from radvqa.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paper_options.add_training_options(parser, epochs=40)
    augmentation = parser.add_mutually_exclusive_group()
    paper_options.add_neighbours_option(parser, augmentation)
    augmentation.add_argument("--baseline", action="store_true", help="the paper's baseline: no augmentation")
    parser.add_argument(
        "--reconstruction-weight", type=paper_options.weight, metavar="W", help="of the image features' loss"
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset, split_options
    from radvqa.papers.encoders import RESNET, ImageEncoder
    from radvqa.papers.vqg.recipe import Augmentation, train_paper_vqg
    from radvqa.papers.vqg.training import Settings

    if args.baseline and args.own_words:
        raise DataError("--own-words is for augmentation, and --baseline has none")
    split = paper_options.open_options(args)
    datasets = [open_dataset(name, **split) for name in args.datasets]
    augmentation = None if args.baseline else Augmentation(paper_options.vector_source(args), args.k)
    settings = Settings(**paper_options.training_settings(args, "reconstruction_weight"))
    history = train_paper_vqg(
        datasets, args.out, settings, ImageEncoder.from_hub(RESNET), augmentation, split_options(datasets)
    )
    paper_options.print_outcome(args.out, history)
