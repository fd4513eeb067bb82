"""The question-answering system of Allaouzi et al. (2019): DenseNet-121, LSTMs, answers word by word."""

import argparse
from pathlib import Path

from radvqa.cli import paper_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paper_options.add_training_options(parser, epochs=100)
    parser.add_argument(
        "--xrv-weights",
        type=Path,
        metavar="FILE",
        help="a DenseNet-121 from torchxrayvision, such as its CheXpert one (default: ImageNet's)",
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset, split_options
    from radvqa.papers.encoders import DENSENET, ImageEncoder
    from radvqa.papers.vqa.recipe import train_paper_vqa
    from radvqa.papers.vqa.training import Settings

    split, source = paper_options.open_options(args), paper_options.vector_source(args)
    datasets = [open_dataset(name, **split) for name in args.datasets]
    weights = args.xrv_weights
    encoder = ImageEncoder.from_torchxrayvision(weights) if weights else ImageEncoder.from_hub(DENSENET)
    settings = Settings(**paper_options.training_settings(args))
    paper_options.print_outcome(
        args.out, train_paper_vqa(datasets, args.out, settings, encoder, source, split_options(datasets))
    )
