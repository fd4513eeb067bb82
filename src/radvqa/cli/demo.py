"""`radvqa demo`"""

import argparse

from radvqa.cli.ask import describe
from radvqa.images import read_image
from radvqa.loading import load
from radvqa.samples import samples

_QUESTIONS = (
    "What kind of scan is this?",
    "Describe this image",
    "Which part of the body is shown?",
    "Where is the liver?",
    "Is this an ultrasound?",
    "How should this be treated?",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pixels-only", action="store_true", help="hide the DICOM headers from the model")


def run(args: argparse.Namespace) -> None:
    model = load()
    for number, sample in enumerate(samples()):
        scan = read_image(sample.path)
        print(f"== {sample.title}: {sample.path}")
        # The later questions need showing only once.
        for question in _QUESTIONS[: 3 if number else None]:
            print(describe(question, model.ask(scan.picture if args.pixels_only else scan, question)))
        print()
    print('For research and teaching, not diagnosis. Now try: radvqa ask IMAGE "What is this?"')
