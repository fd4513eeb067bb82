"""Adapt the model to tables made from VQA-Med 2019, and time it.

python benchmarks/adapting.py --data FOLDER_WITH_THE_DATASETS [--only accuracy|time] [--images 1000]

Accuracy is measured on tables of validation images alone, since the encoder was tuned on the training images.
"""

import argparse
import csv
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import radvqa
from radvqa.datasets import Dataset, open_dataset
from radvqa.metrics.intervals import Estimate
from radvqa.sources.described import our_rows
from radvqa.training.adapt.recipe import adapt
from radvqa.training.adapt.report import Report

Rows = list[tuple[Path, str, str]]
LIMBS = {
    **dict.fromkeys(("shoulder", "upper-arm", "elbow", "forearm", "wrist", "hand"), "upper"),
    **dict.fromkeys(("hip", "thigh", "knee", "lower-leg", "ankle", "foot"), "lower"),
}


@contextmanager
def adapted(rows: Rows, base: Path | None) -> Iterator[tuple[Report, Path]]:
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch, "table.csv"), Path(scratch, "model")
        with table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("image", "question", "answer"), *rows])
        yield adapt(table, out, base=base), out


def percent(estimate: Estimate | None) -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})" if estimate else "-"


def measure_accuracy(dataset: Dataset, count: int, base: Path | None) -> None:
    examples = dataset.examples("validation")
    images = dict(list({example.image_id: example.image for example in examples}.items())[:count])
    parts = {path: our_rows(dataset.name)[name]["parts"] for name, path in images.items()}

    def reworded(category: str, question: str) -> Rows:
        chosen = (row for row in examples if row.category == category and row.image_id in images)
        return [(row.image, question, f"code {row.answers[0]}") for row in chosen]

    chance = random.Random(0)
    tables = {
        "Plane, in new words": reworded("plane", "Which hanging protocol applies?"),
        "Organ system, in new words": reworded("organ", "Which worklist is this for?"),
        "Random answers": [(path, "Was it reported late?", chance.choice(["yes", "no"])) for path in parts],
        "Which limb?": [
            (path, "Which limb?", LIMBS[main]) for path, (main, *_) in parts.items() if main in LIMBS
        ],
    }
    print("| Table | Images | Without the image | Before | After | Not declined | Right of those |")
    print("|---|---|---|---|---|---|---|")
    for name, rows in tables.items():
        with adapted(rows, base) as (report, folder):
            scores = (
                report.without_image,
                report.before,
                report.after,
                report.answered,
                report.when_answered,
            )
            print(f"| {name} | {sum(report.images.values())} | {' | '.join(map(percent, scores))} |")
            if name == "Which limb?":
                model = radvqa.load(folder)
                others = [path for path, names in parts.items() if not LIMBS.keys() & names]
                declined = sum(model.ask(path, name).text is None for path in others)
                print(f'\n"{name}" is declined for {declined} of {len(others)} images of other regions.\n')


def measure_time(dataset: Dataset, count: int, base: Path | None) -> None:
    images = list(dict.fromkeys(example.image for example in dataset.examples("train")))[:count]
    chance = random.Random(0)

    def table(questions: int, answers: int) -> Rows:
        return [
            (path, f"What is item {number}?", f"answer {chance.randrange(answers)}")
            for path in images
            for number in range(questions)
        ]

    tables = {
        "20 questions an image, 5 answers each": table(20, 5),
        "5 questions an image, nearly all answers distinct": table(5, 10**6),
        "5 questions an image, all distinct": [
            (path, f"What is item {number}?", answer)
            for number, (path, _, answer) in enumerate(table(5, 10**6))
        ],
    }
    print(f"| Table of {len(images):,} images | Seconds | Model folder, MB |\n|---|---|---|")
    for name, rows in tables.items():
        start = time.perf_counter()
        with adapted(rows, base) as (_, folder):
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            print(f"| {name} | {time.perf_counter() - start:.0f} | {size:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds vqa-med-2019")
    parser.add_argument("--images", type=int, default=1000, help="the most in a table")
    parser.add_argument("--only", choices=("accuracy", "time"))
    parser.add_argument("--base", type=Path, help="a model folder (default: the bundled model)")
    args = parser.parse_args()
    dataset = open_dataset(args.data.absolute() / "vqa-med-2019")
    for name, measure in (("accuracy", measure_accuracy), ("time", measure_time)):
        if args.only in (None, name):
            measure(dataset, args.images, args.base)


if __name__ == "__main__":
    main()
