"""Splits of VQA-RAD for question generation: ours, by image, and the one that its paper seems to have used.

The official split will not do: 202 of its 203 test images are in training too.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from radvqa.datasets import vqa_rad
from radvqa.datasets.example import SPLITS, Dataset, Example
from radvqa.datasets.published import collapse, json_rows, name_hash
from radvqa.errors import DataError

_QUESTION_TYPES = (*vqa_rad.CATEGORY_OF_TYPE, "OTHER")
PAPER_TEST_QUESTIONS = 100


def question_split_of(image_name: str) -> str:
    """The split of the image with this file name, such as "synpic123.jpg"."""
    return {0: "test", 1: "validation"}.get(name_hash(image_name) % 5, "train")


def question_split(dataset: Dataset) -> Dataset:
    """The rows of the five question types that the question-generation paper uses, split by image."""
    if dataset.name != vqa_rad.NAME:
        raise DataError(f"the question-generation split is one of {vqa_rad.NAME}, not of {dataset.name}")
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for examples in dataset.splits.values():
        for example in examples:
            if example.published_category.upper() in _QUESTION_TYPES:
                split = question_split_of(example.image.name)
                splits[split].append(example if split == "train" else replace(example, rewrites=()))
    return Dataset(dataset.name, splits)


def with_rephrasings(examples: Sequence[Example]) -> list[Example]:
    """Each of VQA-RAD's rows, then its `question_rephrase` as a row of its own, even if that repeats one.

    `Example.rewrites` will not do: it has the templates too, and nothing for the official test rows.
    """
    folder = next(folder for folder in examples[0].image.parents if vqa_rad.recognises(folder))
    rephrasings = {
        (row["image_name"], collapse(row["question"]), collapse(row.get("qid", ""))): text
        for row in json_rows(folder / vqa_rad.QUESTIONS)
        if (text := collapse(row.get("question_rephrase") or "NULL")) not in ("NULL", "NA")
    }
    return [
        replace(row, question=text, rewrites=())
        for row in examples
        for text in (row.question, rephrasings.get((row.image_name, row.question, row.question_id)))
        if text
    ]


def paper_split(dataset: Dataset, seed: int, *, held_out: bool) -> Dataset:
    """All questions and rephrasings of the five types, with test rows drawn at random from among them.

    It leaks even when `held_out`: most test rows have an exact twin on the same image.
    """
    rows = with_rephrasings(question_split(dataset).examples("all"))
    tested = set(random.Random(seed).sample(range(len(rows)), min(PAPER_TEST_QUESTIONS, len(rows))))
    train = [row for place, row in enumerate(rows) if not (held_out and place in tested)]
    return Dataset(dataset.name, {"train": train, "test": [rows[place] for place in sorted(tested)]})
