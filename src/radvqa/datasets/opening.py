"""From what a user calls a dataset to its rows."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import ModuleType

import platformdirs

from radvqa import tables
from radvqa.datasets import parquet, slake, vqa_med, vqa_rad
from radvqa.datasets.example import Dataset
from radvqa.datasets.own_table import name_of, read_own_table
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
    columns: Mapping[str, str] | None = None,
    by_content: bool = True,
) -> Dataset:
    """Read a fetched dataset, a folder in a publisher's layout, or a table of images, questions and answers.

    The options are for a table. `columns` names the heading of "image", "question" or "answer". `by_content`
    keeps images of one DICOM patient or study, and near duplicates, in one split; else only names count.
    The public datasets have fixed splits, and their images are not looked for.
    """
    path = _locate(name_or_path)
    named = {**(columns or {}), **({} if patient_column is None else {"patient": patient_column})}
    if path.is_dir() and (dataset := read_public(path)) is not None:
        if named:
            raise DataError(f"{dataset.name} has fixed splits and columns; naming a column is for a table")
        return dataset
    path = _table_at(path)
    dataset = read_own_table(path, named, seed=seed, require_images=require_images, by_content=by_content)
    options = {"seed": seed, "patient_column": patient_column, "by_content": by_content}
    return replace(dataset, split_options=options | ({"columns": dict(columns)} if columns else {}))


def table_name(name_or_path: str | os.PathLike[str]) -> str | None:
    """The name that `open_dataset` would give a table, without reading it. None for a public dataset."""
    path = _locate(name_or_path)
    return None if path.is_dir() and _find_public(path) else name_of(_table_at(path))


def _table_at(path: Path) -> Path:
    # Hugging Face's folders hold JSON about the dataset, but a spreadsheet is the user's own table.
    has_sheet = any(file.suffix.lower() in (".csv", ".tsv", ".xlsx") for file in path.glob("[!.~]*"))
    if path.is_dir() and (has_sheet or not parquet.split_files(path)):
        path = _only_table(path)
    if path.suffix.lower() == ".zip":
        raise DataError(f"{path}: unpack this archive, and give its folder")
    return path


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
    for suffixes, level in product((tables.SUFFIXES, [parquet.SUFFIX], [".zip"]), ("[!.~]*", "[!.]*/[!.~]*")):
        if files := sorted(path for path in folder.glob(level) if path.suffix.lower() in suffixes):
            break
    else:
        raise DataError(f"{folder}: holds no table, and is not laid out as any of {', '.join(NAMES)}")
    if len(files) > 1 and ".zip" not in suffixes:
        raise DataError(f"{folder}: holds {len(files)} tables; name the one to use, such as {files[0]}")
    return files[0]


def _find_public(folder: Path) -> tuple[Path, ModuleType] | None:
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
    return found[0]


def read_public(folder: Path) -> Dataset | None:
    if (found := _find_public(folder)) is None:
        return None
    place, reader = found
    try:
        dataset: Dataset = reader.read(place)
    except OSError as error:
        raise DataError(f"{place}: not a whole {reader.NAME} ({error.strerror}: {error.filename})") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{place}: a question file of {reader.NAME} is damaged ({error})") from None
    return dataset
