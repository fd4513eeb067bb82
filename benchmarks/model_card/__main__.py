"""Measure a model for its card. Prints Markdown tables, and last each target beside its figure."""

import argparse
import importlib
import sys
import time
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.model_card import pages
from benchmarks.model_card.card import Card
from radvqa.datasets.opening import data_home
from radvqa.errors import RadvqaError

# Each is a module whose `report` yields tables, and whose docstring is their title.
SECTIONS = (
    *("accuracy", "labels", "anatomy", "findings", "questions"),
    *("wordings", "declining", "robustness", "evidence", "dicom"),
)


def parse(arguments):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.model_card", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--split", choices=("validation", "test"), default="validation", help="of datasets and held-out sets")
    add("--data", type=Path, default=data_home(), metavar="DIR", help="holds the three datasets and extra/")
    add("--model", type=Path, metavar="DIR")
    add("--left-out", nargs="+", default=(), metavar="DIR", help="models trained without a source of films")
    add("--limit", type=int, metavar="N", help="for a quick look: at most N images of each source")
    add("--threads", type=int, default=1)
    add("--other-pictures", type=Path, metavar="DIR", help="one half of held_out/other_pictures.py's output")
    add("--docs", type=Path, metavar="DIR", help="write the sections' pages here and, after all, the card")
    add("--runs", type=Path, metavar="DIR", help="write VQA-Med's run file here")
    add("--show-errors", action="store_true", help="list the wrong answers that were not declined")
    return parser.parse_args(arguments)


def main(arguments=None):
    options = parse(arguments)
    docs = options.docs
    for folder in filter(None, (options.runs, docs and docs / "images", docs and docs / "model-card")):
        folder.mkdir(parents=True, exist_ok=True)
    card, titles, tables = Card(options), {}, {}
    print(f"Model {card.model.manifest.fingerprint}, {options.split} split. In %, with 95% intervals.\n")
    for name in options.only:
        start, section = time.process_time(), importlib.import_module(f"benchmarks.model_card.{name}")
        titles[name], tables[name] = section.__doc__, list(section.report(card))
        print(pages.markdown(tables[name]), end="\n\n", flush=True)
        if options.show_errors:
            print("Wrong:", *dict.fromkeys(card.errors), sep="\n- ", end="\n\n")
            card.errors.clear()
        if docs:
            pages.write_section(card, name, titles[name], tables[name])
        print(f"{name}: {time.process_time() - start:.0f} CPU seconds", file=sys.stderr)
    if docs and set(tables) == set(SECTIONS):
        pages.write_card(card, titles, tables)
    if card.targets:
        print_table("Targets", ("", "Target", "Measured", "Met"), card.targets)


if __name__ == "__main__":
    try:
        main()
    except RadvqaError as error:
        sys.exit(str(error))
