"""Readers of question-answer datasets."""

from radvqa.datasets.example import SPLITS, Dataset, Example
from radvqa.datasets.opening import NAMES, open_dataset

__all__ = ["NAMES", "SPLITS", "Dataset", "Example", "open_dataset"]
