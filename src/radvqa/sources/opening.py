"""From what a user names to sources."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from radvqa.datasets import open_dataset
from radvqa.sources.folders import LABELS, read_folder
from radvqa.sources.questioned import source_of
from radvqa.sources.record import Source


def open_sources(names: Iterable[str | PathLike[str]], *, seed: int = 0) -> list[Source]:
    """Each is a folder with a labels.jsonl, a folder of such folders, or whatever `open_dataset` takes."""
    sources = []
    for name in names:
        path = Path(name)
        found = [path / LABELS] if (path / LABELS).is_file() else sorted(path.glob(f"*/{LABELS}"))
        sources += [read_folder(file.parent) for file in found] or [source_of(open_dataset(name, seed=seed))]
    return sources
