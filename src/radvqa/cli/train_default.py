"""Rebuild the bundled model from the public datasets."""

import argparse
from dataclasses import fields


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from radvqa.training.default.settings import Settings

    def option(name: str, text: str) -> None:
        default = getattr(Settings, name.replace("-", "_"))
        parser.add_argument(f"--{name}", type=type(default), default=default, help=f"{text} (%(default)s)")

    option("epochs", "of the image encoder")
    option("rate", "the learning rate of its top block")
    option("batch-size", "images a step")
    parser.add_argument(
        "--teachers",
        nargs="*",
        default=Settings.teachers,
        help="DINOv2 or SigLIP models to learn from; give none for a quicker run",
    )
    option("teacher-epochs", "of each teacher")
    option("question-epochs", "of the question encoder")
    option("questions-an-epoch", "generated wordings")
    option("generator-epochs", "of the question generator")
    option("image-model", "a DINOv2 model, by hub name or folder")
    option("text-model", "a MiniLM model, by hub name or folder")
    parser.add_argument(
        "--question-split",
        action="store_true",
        help="leave out the test images of VQA-RAD's question-generation split, in order to be scored on it",
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.datasets import open_dataset, split_options
    from radvqa.datasets.leaks import without_question_test
    from radvqa.training.default.recipe import train_default
    from radvqa.training.default.settings import Settings

    chosen = {field.name: getattr(args, field.name) for field in fields(Settings) if field.name in args}
    settings = Settings(**{**chosen, "teachers": tuple(args.teachers)})
    datasets = [open_dataset(name, seed=args.seed) for name in args.datasets]
    options = split_options(datasets)
    if args.question_split:
        datasets = without_question_test(datasets)
    train_default(
        datasets, args.out, settings, args.device,
        question_split=args.question_split, split_options=options,
    )  # fmt: skip
    print(f"Wrote {args.out}")
