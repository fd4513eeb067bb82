"""Train a model like the bundled one, from question-answer datasets and folders of labelled images."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from radvqa.training.default.settings import AnswerSettings, EncoderSettings

    defaults = vars(EncoderSettings()) | vars(AnswerSettings())

    def option(name: str, text: str) -> None:
        default = defaults[name.replace("-", "_")]
        parser.add_argument(f"--{name}", type=type(default), default=default, help=f"{text} (%(default)s)")

    option("epochs", "of the image encoder")
    option("rate", "the learning rate of its top block")
    option("batch-size", "images a step")
    option("small-share", "the share of the epochs that show smaller pictures")
    option("answer-epochs", "of the free-form head")
    option("image-model", "a DINOv2 model, by hub name or folder")
    option("text-model", "a MiniLM model, by hub name or folder")
    parser.add_argument(
        "--start", type=Path, metavar="DIR", help="a model whose image encoder to train on from"
    )
    parser.add_argument(
        "--stages", type=Path, metavar="DIR", help="where steps are kept (default: OUT.stages)"
    )
    parser.add_argument(
        "--question-split",
        action="store_true",
        help="leave out the test images of VQA-RAD's question-generation split, in order to be scored on it",
    )


def run(args: argparse.Namespace) -> None:
    from radvqa.sources import open_sources
    from radvqa.sources.opening import without_question_test
    from radvqa.training.default.recipe import train_default
    from radvqa.training.default.settings import AnswerSettings, EncoderSettings

    def chosen(settings: type) -> dict[str, Any]:
        return {field.name: getattr(args, field.name) for field in fields(settings) if field.name in args}

    encoding, answering = EncoderSettings(**chosen(EncoderSettings)), AnswerSettings(**chosen(AnswerSettings))
    sources = open_sources(args.datasets, seed=args.seed)
    split_options = next((source.split_options for source in sources if source.split_options), {})
    train_default(
        without_question_test(sources) if args.question_split else sources, args.out, encoding, answering,
        stages_folder=args.stages, start=args.start, device=args.device,
        question_split=args.question_split, split_options=split_options,
    )  # fmt: skip
    print(f"Wrote {args.out}")
