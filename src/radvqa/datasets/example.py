"""The one row type that every reader yields."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radvqa.errors import DataError

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Example:
    """A question about an image, as published but for collapsed white space.

    `answers` are all accepted answers. `category` is in `DATASET_CATEGORIES`, and `published_category`
    the dataset's own. `image_id` is the same wherever an image occurs ("synpic123"). `notes` are what the
    dataset says of the image beside its questions, such as its modality; `rewrites`, other wordings of the
    question. `group` is the patient, where known.
    """

    image_id: str
    image: Path
    question: str
    answers: tuple[str, ...]
    category: str = "other"
    closed: bool = False
    published_category: str = ""
    notes: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()
    group: str = ""

    @property
    def cluster(self) -> str:
        """Examples of one cluster are not independent: they share a patient or, failing that, an image."""
        return f"patient {self.group}" if self.group else f"image {self.image_id}"


@dataclass(frozen=True)
class Dataset:
    """`name` is "vqa-med-2019", "vqa-rad", "slake", or the file name of a user's table."""

    name: str
    splits: dict[str, list[Example]]

    def examples(self, split: str) -> list[Example]:
        """The examples of one split, or of "all". An empty split is an error."""
        chosen = [example for name, rows in self.splits.items() if split in (name, "all") for example in rows]
        if not chosen:
            present = ", ".join(name for name, rows in self.splits.items() if rows) or "none"
            raise DataError(f"{self.name} has no questions in split {split}; its splits are: {present}")
        return chosen


def by_image(examples: Iterable[Example]) -> dict[Path, list[int]]:
    """The places of each image's examples."""
    places: dict[Path, list[int]] = {}
    for place, example in enumerate(examples):
        places.setdefault(example.image, []).append(place)
    return places


def cluster_numbers(examples: Iterable[Example]) -> NDArray[np.intp]:
    """Each example's cluster, counted from 0."""
    return np.unique([example.cluster for example in examples], return_inverse=True)[1]
