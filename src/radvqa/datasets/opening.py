"""From what a user calls a dataset to its rows."""

import os
from pathlib import Path

import platformdirs

from radvqa import tables
from radvqa.datasets import slake, vqa_med, vqa_rad
from radvqa.datasets.example import Dataset
from radvqa.datasets.own_table import read_own_table
from radvqa.errors import DataError

_READERS = {reader.NAME: reader for reader in (vqa_med, vqa_rad, slake)}
NAMES = tuple(_READERS)


def data_home() -> Path:
    """Where fetched datasets are kept: $RADVQA_DATA, or else the user's data folder."""
    default = platformdirs.user_data_path("radvqa", appauthor=False) / "datasets"
    return Path(os.environ.get("RADVQA_DATA") or default)


def open_dataset(
    name_or_path: str | os.PathLike[str],
    *,
    patient_column: str | None = None,
    seed: int = 0,
    require_images: bool = True,
) -> Dataset:
    """Read a fetched dataset, a folder in a publisher's layout, or a table of images, questions and answers.

    The options are for a table: how it is split, and whether a missing image is an error. The public datasets
    have fixed splits, and their images are not looked for.
    """
    path = _locate(name_or_path)
    if path.is_dir():
        if (dataset := read_public(path)) is not None:
            if patient_column is not None:
                raise DataError(f"{dataset.name} has fixed splits; a patient column is for a table")
            return dataset
        path = _only_table(path)
    return read_own_table(path, patient_column=patient_column, seed=seed, require_images=require_images)


def _locate(name_or_path: str | os.PathLike[str]) -> Path:
    path, name = Path(name_or_path), str(name_or_path).lower()
    if path.exists():
        return path
    if name not in NAMES:
        raise DataError(f"{path}: no such file or folder, and not one of {', '.join(NAMES)}")
    if not (data_home() / name).is_dir():
        raise DataError(f"{name} is not in {data_home()}: run 'radvqa fetch {name}', or give its folder")
    return data_home() / name


def _only_table(folder: Path) -> Path:
    # Spreadsheets keep lock files beside an open table, named with a dot or a tilde.
    for level in ("[!.~]*", "[!.]*/[!.~]*"):
        if files := sorted(path for path in folder.glob(level) if path.suffix.lower() in tables.SUFFIXES):
            break
    else:
        raise DataError(f"{folder}: holds no table, and is not laid out as any of {', '.join(NAMES)}")
    if len(files) > 1:
        raise DataError(f"{folder}: holds {len(files)} tables; name the one to use, such as {files[0]}")
    return files[0]


def read_public(folder: Path) -> Dataset | None:
    """The one public dataset that lies in `folder`, or else one level down."""
    for level in ([folder], sorted(child for child in folder.glob("[!.]*") if child.is_dir())):
        found = [
            (place, reader) for place in level for reader in _READERS.values() if reader.recognises(place)
        ]
        if found:
            break
    else:
        return None
    if len(found) > 1:
        places = ", ".join(str(place) for place, _ in found)
        raise DataError(f"{folder}: holds several datasets; name one of {places}")
    place, reader = found[0]
    try:
        dataset: Dataset = reader.read(place)
    except OSError as error:
        raise DataError(f"{place}: not a whole {reader.NAME} ({error.strerror}: {error.filename})") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{place}: a question file of {reader.NAME} is damaged ({error})") from None
    return dataset
