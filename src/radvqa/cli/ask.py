"""`radvqa ask IMAGE QUESTION...`"""

import argparse
import json
import os
from pathlib import Path

from radvqa.cli.image_options import add_image_options, read_with_options
from radvqa.errors import DataError, ImageError, ModelError, QuestionError
from radvqa.loading import load
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Cause, Point, percent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="DICOM, NIfTI, JPEG, PNG or TIFF")
    parser.add_argument("questions", nargs="+", metavar="QUESTION", help="each in its own quotes")
    parser.add_argument(
        "--at", type=_point, metavar="X,Y", help="a point to ask about, as fractions from the top left"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a question")
    parser.add_argument(
        "--style", metavar="DATASET", help="answer in the words of vqa-med-2019, vqa-rad or slake"
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a model folder (default: the bundled model)"
    )
    parser.add_argument(
        "--explain", type=Path, metavar="OUT.png", help="draw where the evidence lies, a panel a question"
    )
    add_image_options(parser)


def run(args: argparse.Namespace) -> None:
    _check_slips(args.image, args.questions)
    scan = read_with_options(args.image, args)
    model = load(args.model)
    if Ability.ASK not in model.abilities:
        raise ModelError(f"{args.model}: this model writes questions and does not answer them")
    if args.explain:
        _check_explain(args, model)
    answers = [model.ask(scan, question, style=args.style, at=args.at) for question in args.questions]
    for question, answer in zip(args.questions, answers, strict=True):
        print(
            json.dumps({"question": question, **answer.to_dict()})
            if args.json
            else describe(question, answer)
        )
    if args.explain:
        from radvqa.model.overlay import save_panels

        grids = [model.explain(scan, question) for question in args.questions]
        captions = [
            f"{q}\n{answer.text or 'declined'}" for q, answer in zip(args.questions, answers, strict=True)
        ]
        save_panels(scan.picture, grids, captions, args.explain)


def describe(question: str, answer: Answer) -> str:
    if answer.text is not None:
        origin = ", using the header" if answer.source == "header" else ""
        places = "".join(f"; at {x:.2f},{y:.2f}" for x, y in answer.points)
        return f"{question}\n  {answer.text} ({percent(answer.confidence)}{origin}{places})"
    lines = [question, f"  declined, {answer.reason}"]
    if answer.cause is Cause.UNSURE:
        candidates = [
            (answer.guess, answer.confidence),
            *((c.text, c.confidence) for c in answer.alternatives),
        ]
        lines.append(
            "  candidates, not answers: " + "; ".join(f"{text} ({percent(p)})" for text, p in candidates)
        )
    return "\n".join(lines)


def _point(text: str) -> Point:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers, such as 0.8,0.6") from None
    return x, y


def _check_slips(image: Path, questions: list[str]) -> None:
    """Taken at their word, these would get answers to other questions, or about another image."""
    if image.is_dir():
        raise ImageError(f"{image}: this is a folder; name one file in it, or use radvqa label or generate")
    if file := next(filter(os.path.isfile, questions), None):
        raise QuestionError(f"{file}: this is a file, not a question; give one image, then the questions")
    single_words = all(len(question.split()) == 1 for question in questions)
    if single_words and not all(word.endswith("?") for word in questions[:-1]):
        raise QuestionError(f'put each question in quotes, as in "{" ".join(questions)}"')


def _check_explain(args: argparse.Namespace, model: VqaModel) -> None:
    from radvqa.model.overlay import may_write

    if Ability.EXPLAIN not in model.abilities:
        raise ModelError(f"{args.model}: this model cannot show its evidence")
    if args.at:
        raise QuestionError("--explain is for questions about the whole picture; leave out --at")
    if args.explain.suffix.lower() != ".png":
        raise DataError(f"{args.explain}: the evidence is written as PNG, so the name must end in .png")
    if not args.explain.parent.is_dir():
        raise DataError(f"{args.explain}: the folder {args.explain.parent} does not exist")
    if not may_write(args.explain):
        raise DataError(
            f"{args.explain}: exists, and is not an earlier evidence picture; choose another name"
        )
