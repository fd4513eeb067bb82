"""Readers of question-answer datasets."""

from radvqa.datasets.example import (
    SPLITS,
    Dataset,
    Example,
    by_image,
    check_images,
    cluster_numbers,
    split_options,
)
from radvqa.datasets.opening import NAMES, open_dataset

__all__ = [
    "NAMES",
    "SPLITS",
    "Dataset",
    "Example",
    "by_image",
    "check_images",
    "cluster_numbers",
    "open_dataset",
    "split_options",
]
