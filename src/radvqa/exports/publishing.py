"""Putting an export in place whole, and never over anything but an untouched earlier export.

An export carries a seal: a hash of itself, in its last bytes or, for a folder, in a hidden file. Any change
by a person breaks the seal.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radvqa.errors import DataError
from radvqa.files import EXPORT_MARKER, file_hash, is_litter

_SEAL = "<!-- radvqa export {:.32} -->\n"
# A format that can be sealed ends with this: a comment in HTML and XML, the archive's comment in a zip.
BLANK_SEAL = _SEAL.format("0" * 32)


@contextmanager
def staging(out: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a stand-in for `out` and a scratch folder. On success, publish the stand-in and all beside it."""
    out.parent.mkdir(parents=True, exist_ok=True)
    # Not a TemporaryDirectory: on Windows, what is made in one keeps its owner-only permissions when moved.
    stage = out.parent / f".radvqa-partial-{os.urandom(4).hex()}"
    stage.mkdir()
    try:
        (stage / EXPORT_MARKER).touch()  # in case a crash leaves it behind
        new, old, scratch = (stage / part for part in ("new", "old", "scratch"))
        for folder in (new, old, scratch):
            folder.mkdir()
        yield new / out.name, scratch

        # The output itself goes last, so that it never lies there without its pictures.
        parts = sorted(new.iterdir(), key=lambda part: part.name == out.name)
        for part in parts:
            _seal(part)
            require_free(out.parent / part.name)
        moves = [
            (out.parent / part.name, old / part.name) for part in parts if (out.parent / part.name).exists()
        ]
        _move_all(moves + [(part, out.parent / part.name) for part in parts])
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def require_free(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if path.is_symlink() or not _replaceable(path):
        raise DataError(f"{path} exists and may hold your work; choose another --out, or move it away")
    if Path.cwd().is_relative_to(path):
        raise DataError(f"{path} is the working directory; give --out a new folder inside it")


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


def _replaceable(path: Path) -> bool:
    if path.is_dir():
        seal = path / EXPORT_MARKER
        empty = all(is_litter(entry.name) for entry in path.iterdir())
        return empty or (seal.is_file() and seal.read_bytes() == _folder_seal(path))
    return path.is_file() and _ending(path).startswith(b"<!-- radvqa") and _ending(path) == _file_seal(path)


def _seal(path: Path) -> None:
    if path.is_dir():
        (path / EXPORT_MARKER).write_bytes(_folder_seal(path))
    elif _ending(path) == BLANK_SEAL.encode():
        with path.open("r+b") as file:
            file.seek(-len(BLANK_SEAL), os.SEEK_END)
            file.write(_file_seal(path))


def _ending(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(BLANK_SEAL), 0))
        return file.read()


def _file_seal(path: Path) -> bytes:
    digest = hashlib.sha256()
    remaining = path.stat().st_size - len(BLANK_SEAL)
    with path.open("rb") as file:
        while remaining > 0 and (block := file.read(min(remaining, 1 << 20))):
            digest.update(block)
            remaining -= len(block)
    return _SEAL.format(digest.hexdigest()).encode()


def _folder_seal(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(os.path.relpath(path, folder) for path in folder.rglob("*")):
        if name != EXPORT_MARKER and not is_litter(Path(name).name):
            digest.update(os.fsencode(name) + b"\0")
            if (folder / name).is_file():
                digest.update(file_hash(folder / name).encode())
    return _SEAL.format(digest.hexdigest()).encode()
