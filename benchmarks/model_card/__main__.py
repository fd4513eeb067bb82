"""Measure a model for its card. Prints Markdown tables, and last each target beside its figure."""

import argparse
import importlib
import sys
import time
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.model_card.card import Card
from radvqa.datasets.opening import data_home
from radvqa.errors import RadvqaError

SECTIONS = ("accuracy", "overlap", "labels", "wordings", "declining", "evidence", "robustness", "dicom")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.model_card", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--split", choices=("validation", "test"), default="validation", help="of datasets and held-out sets")
    add("--data", type=Path, default=data_home(), metavar="DIR", help="the folder of the three datasets")
    add("--model", type=Path, metavar="DIR")
    add("--threads", type=int)
    add("--other-pictures", type=Path, metavar="DIR", help="one half of held_out/other_pictures.py's output")
    add("--figures", type=Path, metavar="DIR", help="write the plots here")
    add("--runs", type=Path, metavar="DIR", help="write VQA-Med's run file here")
    add("--show-errors", action="store_true")
    options = parser.parse_args()
    try:
        card = Card(options)
        print(f"Model {card.model.manifest.fingerprint}, {options.split} split. Shares are in %,", end=" ")
        print("with 95% intervals in brackets.\n")
        for section in options.only:
            start = time.perf_counter()
            importlib.import_module(f"benchmarks.model_card.{section}").report(card)
            print(f"{section}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    except RadvqaError as error:
        sys.exit(str(error))
    if card.targets:
        print_table("Targets", ("", "Target", "Measured", "Met"), card.targets)


if __name__ == "__main__":
    main()
