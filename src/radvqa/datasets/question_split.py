"""A split of VQA-RAD by image, for question generation.

The official split will not do: 202 of its 203 test images are in training too.
"""

from dataclasses import replace

from radvqa.datasets import vqa_rad
from radvqa.datasets.example import SPLITS, Dataset, Example
from radvqa.datasets.published import name_hash
from radvqa.errors import DataError

_QUESTION_TYPES = (*vqa_rad.CATEGORY_OF_TYPE, "OTHER")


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
