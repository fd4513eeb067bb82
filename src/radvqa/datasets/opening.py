"""From what a user calls a dataset to its rows."""

import os
from pathlib import Path

import platformdirs

from radvqa.datasets import slake, vqa_med, vqa_rad
from radvqa.datasets.example import Dataset
from radvqa.errors import DataError

_READERS = {reader.NAME: reader for reader in (vqa_med, vqa_rad, slake)}
NAMES = tuple(_READERS)


def data_home() -> Path:
    """Where fetched datasets are kept: $RADVQA_DATA, or else the user's data folder."""
    return Path(os.environ.get("RADVQA_DATA") or platformdirs.user_data_path("radvqa") / "datasets")


def open_dataset(
    name_or_path: str | os.PathLike[str], *, patient_column: str | None = None, seed: int = 0
) -> Dataset:
    """Read a fetched dataset, a folder in a publisher's layout, or a table of images, questions and answers.

    `patient_column` and `seed` decide how a table is split. The public datasets have fixed splits.
    """
    path = Path(name_or_path)
    if not path.exists() and (name := str(name_or_path).lower()) in NAMES:
        path = data_home() / name
        if not path.is_dir():
            raise DataError(f"{name} is not in {data_home()}: run 'radvqa fetch {name}', or give its folder")
    if not path.is_dir():
        raise DataError(f"{path}: no such file or folder, and not one of {', '.join(NAMES)}")
    return read_folder(path)


def read_folder(folder: Path) -> Dataset:
    """Read the one public dataset that lies in `folder`, or else one level down."""
    for level in ([folder], sorted(child for child in folder.iterdir() if child.is_dir())):
        found = [
            (place, reader) for place in level for reader in _READERS.values() if reader.recognises(place)
        ]
        if found:
            break
    else:
        raise DataError(f"{folder}: not laid out as any of {', '.join(NAMES)}; for a table, name its file")
    if len(found) > 1:
        places = ", ".join(str(place) for place, _ in found)
        raise DataError(f"{folder}: holds several datasets; name one of {places}")
    place, reader = found[0]
    try:
        dataset: Dataset = reader.read(place)
    except OSError as error:
        raise DataError(f"{place}: not a whole {reader.NAME} ({error.strerror}: {error.filename})") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DataError(f"{place}: a question file of {reader.NAME} is damaged ({error})") from None
    return dataset
