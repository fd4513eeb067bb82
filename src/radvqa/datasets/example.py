"""The one row type that every reader yields."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radvqa.errors import DataError
from radvqa.results import Point

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Example:
    """A question about an image, as published but for collapsed white space.

    `answers` are all accepted answers. `category` is in `DATASET_CATEGORIES`, and `published_category`
    the dataset's own. `image_id` is the same wherever an image occurs ("synpic123"). `notes` are what the
    dataset says of the image beside its questions, such as its modality; `rewrites`, other wordings of the
    question. `group` is the patient, where known. `question_id` and `image_name` are as the dataset's own
    table has them, where it does. `mark` is the spot that the question is about.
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
    question_id: str = ""
    image_name: str = ""
    mark: Point | None = None

    @property
    def cluster(self) -> str:
        """Examples of one cluster are not independent: they share a patient or, failing that, an image."""
        return f"patient {self.group}" if self.group else f"image {self.image_id}"


@dataclass(frozen=True)
class Dataset:
    """`name` is "vqa-med-2019", "vqa-rad", "slake", or the file name of a user's table.

    For a table, `columns` gives the heading that was read for each role. `split_options` are the arguments
    with which `open_dataset` splits it alike again: a trained model stores them.
    """

    name: str
    splits: dict[str, list[Example]]
    columns: dict[str, str] = field(default_factory=dict, compare=False)
    split_options: dict[str, Any] = field(default_factory=dict, compare=False)

    def examples(self, split: str) -> list[Example]:
        """The examples of one split, or of "all". An empty split is an error."""
        chosen = [example for name, rows in self.splits.items() if split in (name, "all") for example in rows]
        if not chosen:
            present = ", ".join(name for name, rows in self.splits.items() if rows) or "none"
            raise DataError(f"{self.name} has no questions in split {split}; its splits are: {present}")
        return chosen


def split_options(datasets: Iterable[Dataset]) -> dict[str, Any]:
    """Those of the tables among datasets that were opened together."""
    return next((dataset.split_options for dataset in datasets if dataset.split_options), {})


def check_images(examples: Iterable[Example]) -> None:
    """Refuse before a long run, and name any archive that the missing images may still be in."""
    missing = [image for image in by_image(examples) if not image.is_file()]
    if missing:
        folders = missing[0].parents[:3]
        archives = [zipped for folder in folders for zipped in sorted(folder.glob("*.zip"))]
        named = [zipped for zipped in archives if zipped.with_suffix("") in folders]
        advice = "".join(f"; unpack {zipped}" for zipped in (named or archives)[:1])
        raise DataError(f"{missing[0]}: no such image ({len(missing):,} are missing){advice}")


def by_image(examples: Iterable[Example]) -> dict[Path, list[int]]:
    """The places of each image's examples."""
    places: dict[Path, list[int]] = {}
    for place, example in enumerate(examples):
        places.setdefault(example.image, []).append(place)
    return places


def cluster_numbers(examples: Iterable[Example]) -> NDArray[np.intp]:
    """Each example's cluster, counted from 0."""
    return np.unique([example.cluster for example in examples], return_inverse=True)[1]
