"""Find the files under the user's paths, one at a time, through folders, zip files and a DICOMDIR."""

import os
import stat
import warnings
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipInfo

from radvqa import zips
from radvqa.errors import DataError
from radvqa.files import EXPORT_MARKER, is_export
from radvqa.images.formats import naming_errors

# Recycle bins, snapshots and thumbnail caches of Windows, macOS, Linux and network storage.
_SYSTEM_FOLDERS = frozenset(
    {
        *("$recycle.bin", "recycler", "system volume information", "lost+found"),
        *("__macosx", "network trash folder", "temporary items"),
        *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot"),
    }
)
# A zip file can hold itself.
MOST_NESTED_ZIPS = 2


class ListedFile(NamedTuple):
    # Absolute, with links to folders resolved, so that a file reached in two ways is still one file.
    path: str
    # As the user would write it.
    shown: str
    # Changes whenever the file does. Empty for a broken link, and for a folder that cannot be listed.
    stamp: str = ""


def absolute(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def check_exist(paths: Sequence[Path]) -> None:
    for path in paths:
        if not (os.path.lexists(path) or zips.exists(path)):
            raise DataError(f"{path}: no such file or folder")


class Listing:
    """Iterate once; `exports` then holds radvqa's own folders that were met and not entered."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self.exports: set[str] = set()

    def __iter__(self) -> Iterator[ListedFile]:
        for path in self._paths:
            if path.is_dir():
                yield from self._walk(str(absolute(path)), "" if path == Path() else str(path), ())
            elif zips.is_zip(path.name):
                yield from self._walk_zip(absolute(path), str(path))
            else:
                for file in _indexed_by(path) if path.name.upper() == "DICOMDIR" else [path]:
                    yield _listed(str(absolute(file)), str(file))

    def _walk(self, folder: str, shown: str, above: tuple[str, ...]) -> Iterator[ListedFile]:
        # Path objects would double the time of listing millions of files.
        above = (*above, folder)
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    name = os.path.join(shown, entry.name)  # noqa: PTH118
                    if not os.path.isdir(entry.path):  # noqa: PTH112
                        if _is_archive(entry.name) and entry.is_file():
                            yield from self._walk_zip(Path(entry.path), name, skip_unpacked=True)
                        else:
                            yield _listed(entry.path, name)
                    elif _is_system_folder(entry.name):
                        continue
                    elif is_export(entry.path):
                        self.exports.add(name)
                    elif not entry.is_symlink():
                        yield from self._walk(entry.path, name, above)
                    else:
                        target = os.path.realpath(entry.path)
                        if not any(Path(parent).is_relative_to(target) for parent in above):
                            yield from self._walk(target, name, above)
        except OSError:
            # It may hold images, so it gets an error row.
            yield ListedFile(folder, shown or ".")

    def _walk_zip(
        self, path: Path, shown: str, depth: int = 1, skip_unpacked: bool = False
    ) -> Iterator[ListedFile]:
        try:
            members = {PurePosixPath(name): member for name, member in zips.members(path).items()}
        except OSError:
            yield ListedFile(str(path), shown)
            return
        exports = {name.parent for name in members if name.name == EXPORT_MARKER}
        self.exports.update(str(Path(shown, folder)) for folder in exports)
        for name, member in members.items():
            if (
                any(map(_is_system_folder, name.parent.parts))
                or not exports.isdisjoint(name.parents)
                or (skip_unpacked and _is_unpacked(path, name, member))
            ):
                continue
            if _is_archive(name.name) and depth < MOST_NESTED_ZIPS:
                yield from self._walk_zip(path / name, str(Path(shown, name)), depth + 1)
            else:
                yield ListedFile(str(path / name), str(Path(shown, name)), _member_stamp(member))


def _is_system_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def _is_archive(name: str) -> bool:
    return zips.is_zip(name) and not name.startswith(".")


def _is_unpacked(archive: Path, name: PurePosixPath, member: ZipInfo) -> bool:
    """Whether a copy lies where unpacking puts it. Listing both would double every slice of a series."""
    for copy in (archive.parent / name, archive.with_suffix("") / name):
        try:
            if copy.is_file() and copy.stat().st_size == member.file_size and _crc(copy) == member.CRC:
                return True
        except OSError:
            continue
    return False


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def _member_stamp(member: ZipInfo) -> str:
    return f"{member.file_size} {member.CRC}"


def _listed(path: str, shown: str) -> ListedFile:
    try:
        facts = os.stat(path)  # noqa: PTH116
    except OSError:
        inside = zips.exists(Path(path))
        return ListedFile(path, shown, _member_stamp(zips.member(Path(path))) if inside else "")
    # The change time gives away a copy that kept the old size and date.
    stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}" if stat.S_ISREG(facts.st_mode) else ""
    return ListedFile(path, shown, stamp)


def _indexed_by(index: Path) -> list[Path]:
    from radvqa.images.dicom import dcmread

    with naming_errors(str(index)), warnings.catch_warnings(action="ignore"), zips.open_binary(index) as file:
        records = dcmread(file).DirectoryRecordSequence
        references = [record.ReferencedFileID for record in records if "ReferencedFileID" in record]
    files = []
    for reference in references:
        relative = Path(reference) if isinstance(reference, str) else Path(*reference)
        if relative.is_absolute() or ".." in relative.parts:
            raise DataError(f"{index}: it points outside its own folder; give the folder instead")
        # Linux shows the names on a CD in lower case.
        spellings = (index.parent / relative, index.parent / str(relative).lower())
        files.append(next(filter(zips.exists, spellings), spellings[0]))
    return files
