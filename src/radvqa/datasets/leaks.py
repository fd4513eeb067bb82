"""The papers' rule for training on both MedPix datasets, which share file names."""

from collections.abc import Sequence

from radvqa.datasets import vqa_med
from radvqa.datasets.example import Dataset


def without_held_out(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Remove VQA-Med's validation and test images from the others' train and validation splits.

    VQA-Med and VQA-RAD both draw on MedPix. Without VQA-Med among `datasets`, nothing is removed.
    """
    held_out = {
        example.image_id
        for dataset in datasets
        if dataset.name == vqa_med.NAME
        for split in ("validation", "test")
        for example in dataset.splits.get(split, ())
    }
    return [dataset if dataset.name == vqa_med.NAME else _without(dataset, held_out) for dataset in datasets]


def _without(dataset: Dataset, image_ids: set[str]) -> Dataset:
    splits = {
        split: [example for example in examples if split == "test" or example.image_id not in image_ids]
        for split, examples in dataset.splits.items()
    }
    return Dataset(dataset.name, splits)
