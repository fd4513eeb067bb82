"""The one row type that every reader yields."""

from dataclasses import dataclass
from pathlib import Path

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Example:
    """A question about an image, as published but for collapsed white space.

    `answers` are all accepted answers. `category` is one of `results.CATEGORIES`, and `published_category`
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


@dataclass(frozen=True)
class Dataset:
    """`name` is "vqa-med-2019", "vqa-rad", "slake", or the file name of a user's table."""

    name: str
    splits: dict[str, list[Example]]
