"""Find the files under the user's paths, one at a time, without opening any but a DICOMDIR."""

import os
import stat
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from radvqa.errors import DataError
from radvqa.images.formats import naming_errors


class Found(NamedTuple):
    # Absolute, with links to folders resolved, so that a file reached in two ways is still one file.
    path: str
    # As the user would write it.
    shown: str
    # Changes whenever the file does.
    stamp: str


def absolute(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def check_exist(paths: Sequence[Path]) -> None:
    for path in paths:
        if not os.path.lexists(path):
            raise DataError(f"{path}: no such file or folder")


def find_files(paths: Sequence[Path]) -> Iterator[Found]:
    for path in paths:
        if path.is_dir():
            yield from _walk(str(absolute(path)), "" if path == Path() else str(path), ())
        else:
            for file in _indexed_by(path) if path.name.upper() == "DICOMDIR" else [path]:
                yield _found(str(absolute(file)), str(file))


def _walk(folder: str, shown: str, above: tuple[str, ...]) -> Iterator[Found]:
    # Path objects would double the time of listing millions of files.
    above = (*above, folder)
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = os.path.join(shown, entry.name)  # noqa: PTH118
                if not os.path.isdir(entry.path):  # noqa: PTH112
                    yield _found(entry.path, name)
                elif entry.name.startswith(".") or entry.name in ("__MACOSX", "System Volume Information"):
                    continue
                elif not entry.is_symlink():
                    yield from _walk(entry.path, name, above)
                else:
                    target = os.path.realpath(entry.path)
                    if not any(Path(parent).is_relative_to(target) for parent in above):
                        yield from _walk(target, name, above)
    except OSError:
        # It may hold images, so it gets an error row.
        yield Found(folder, shown or ".", "")


def _found(path: str, shown: str) -> Found:
    try:
        facts = os.stat(path)  # noqa: PTH116
    except OSError:
        return Found(path, shown, "")
    # The change time gives away a copy that kept the old size and date.
    stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}" if stat.S_ISREG(facts.st_mode) else ""
    return Found(path, shown, stamp)


def _indexed_by(index: Path) -> list[Path]:
    from radvqa.images.dicom import dcmread

    with naming_errors(str(index)), warnings.catch_warnings(action="ignore"):
        records = dcmread(index).DirectoryRecordSequence
        references = [record.ReferencedFileID for record in records if "ReferencedFileID" in record]
    files = []
    for reference in references:
        relative = Path(reference) if isinstance(reference, str) else Path(*reference)
        if relative.is_absolute() or ".." in relative.parts:
            raise DataError(f"{index}: it points outside its own folder; give the folder instead")
        # Linux shows the names on a CD in lower case.
        spellings = (index.parent / relative, index.parent / str(relative).lower())
        files.append(next((file for file in spellings if file.exists()), spellings[0]))
    return files
