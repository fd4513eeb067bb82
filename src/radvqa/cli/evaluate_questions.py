"""The part of `radvqa evaluate` that scores generated questions."""

from __future__ import annotations

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from radvqa.errors import DataError, ModelError
from radvqa.protocols import Ability, VqaModel

if TYPE_CHECKING:
    from radvqa.datasets import Dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("generated questions")
    group.add_argument(
        "--report", type=Path, metavar="OUT.html", help="write a page of images with their questions"
    )
    group.add_argument(
        "--keep-text", action="store_true", help="do not black out text in the page's pictures"
    )
    group.add_argument("--no-meteor", action="store_true", help="skip METEOR, which is slow to start")


def run(args: argparse.Namespace, model: VqaModel, dataset: Dataset) -> None:
    from radvqa.evaluation.questions import evaluate_asker, results_table
    from radvqa.evaluation.questions_page import may_write, write_page
    from radvqa.metrics.captions import CaptionScorer

    if Ability.GENERATE not in model.abilities:
        raise ModelError(f"{args.model}: this model only answers questions")
    page = args.report
    if page and (page.suffix.lower() != ".html" or page.is_dir() or not os.access(page.parent, os.W_OK)):
        raise DataError(f"{page}: name an .html file in a folder that you can write to")
    if page and not may_write(page):
        raise DataError(f"{page}: exists, and is not an earlier report; choose another name")
    found = evaluate_asker(model, dataset, args.split, CaptionScorer(meteor=not args.no_meteor))
    if args.json:
        results = [asdict(result) for result in found.results]
        print(json.dumps({"title": found.title, "results": results, "notes": found.notes}))
    else:
        print(found.title, results_table(found.results), *found.notes, sep="\n\n")
    if page:
        redacted = write_page(page, found, keep_text=args.keep_text)
        if not args.keep_text:
            print(f"Images with text blacked out: {redacted:,}", file=sys.stderr)
