"""What the sections share: the model, one split of the datasets, and the targets measured so far."""

import random
import tomllib
from functools import cache, cached_property
from pathlib import Path

import radvqa
from benchmarks.markdown import verdict
from radvqa.datasets import NAMES, open_dataset
from radvqa.datasets.leaks import without_held_out
from radvqa.evaluation.answers import Record
from radvqa.facts.vocabulary import primary_values
from radvqa.metrics.intervals import mean_score
from radvqa.training.default.rows import image_facts, rows_of

TITLES = {"vqa-med-2019": "VQA-Med 2019", "vqa-rad": "VQA-RAD", "slake": "SLAKE"}


def percent(estimate):
    if estimate is None:
        return "-"
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"


def estimate(items, score, cluster=None):
    """The mean score of the items, or None if there are none."""
    if not items:
        return None
    return mean_score([score(item) for item in items], cluster and [cluster(item) for item in items])


def share(items, score):
    return f"{100 * sum(map(score, items)) / len(items):.1f}" if items else "-"


def accuracy(records):
    return estimate(records, lambda record: record.correct, lambda record: record.example.cluster)


def sample(items, count):
    """The same ones in every run."""
    items = list(items)
    return random.Random(0).sample(items, min(count, len(items)))


class Card:
    def __init__(self, options):
        self.options, self.split = options, options.split
        self.model = radvqa.load(options.model, threads=options.threads)
        # The model keeps its encoding of a Scan for as long as the Scan lives.
        self.scan = cache(radvqa.read_image)
        self.targets = []

    @cached_property
    def datasets(self):
        return [open_dataset(self.options.data / name) for name in NAMES]

    @cached_property
    def rows(self):
        return rows_of(self.datasets, self.split)

    @cached_property
    def trained_images(self):
        """The path of each image that the model was fitted on, by its id."""
        fitted = self.model.manifest.trained_on["datasets"]
        return {
            example.image_id: example.image
            for dataset in without_held_out(self.datasets)
            for split in fitted.get(dataset.name, ())
            for example in dataset.examples(split)
        }

    @cached_property
    def images(self):
        """The split's images that the model was not fitted on, each with what its rows say of it."""
        paths = {row.example.image_id: row.example.image for row in self.rows}
        facts = image_facts(self.rows)
        return {path: facts[name] for name, path in paths.items() if name not in self.trained_images}

    def labelled(self, fact):
        """The name of the fact's value, for each image whose rows settle it."""
        return {
            path: value.name
            for path, known in self.images.items()
            for value in primary_values(fact)
            if known.get(value.axis) and known[value.axis] <= value.leaves
        }

    @cached_property
    def records(self):
        """The model's answer to each of the split's questions, in the dataset's words, by dataset."""
        return {
            dataset.name: [
                Record(example, self.ask(example.image, example.question, style=dataset.name))
                for example in dataset.examples(self.split)
            ]
            for dataset in self.datasets
        }

    def ask(self, path, question, style=None):
        return self.model.ask(self.scan(path), question, style=style)

    def figure_path(self, name):
        self.options.figures.mkdir(parents=True, exist_ok=True)
        return self.options.figures / name

    def held_out(self, name):
        return tomllib.loads((Path(__file__).parents[1] / "held_out" / name).read_text(encoding="utf-8"))

    def target(self, name, measured, *, least=None, under=None):
        """`measured` is an Estimate, and the bound is in %."""
        if measured is not None:
            met = 100 * measured.value >= least if under is None else 100 * measured.value < under
            bound = f"at least {least}" if under is None else f"under {under}"
            self.targets.append((name, bound, percent(measured), verdict(met)))
