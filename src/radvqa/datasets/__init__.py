"""Readers of question-answer datasets."""

from radvqa.datasets.example import SPLITS, Dataset, Example, by_image, cluster_numbers
from radvqa.datasets.opening import NAMES, open_dataset

__all__ = ["NAMES", "SPLITS", "Dataset", "Example", "by_image", "cluster_numbers", "open_dataset"]
