"""A zip file read as if it were a folder: `studies.zip/head/1.dcm` is a path. Nothing is unpacked to disk."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile, ZipInfo

# A member is read into memory, since seeking in a compressed stream starts it again.
MAX_MEMBER_BYTES = 512 * 2**20
_ENCRYPTED = 1


def is_zip(name: str) -> bool:
    """By name, since workbooks, documents and Anki decks are zip files too."""
    return name.lower().endswith(".zip")


def enclosing_zip(path: Path) -> Path | None:
    """The zip file on disk that this path leads into."""
    return next((above for above in path.parents if is_zip(above.name) and os.path.isfile(above)), None)  # noqa: PTH113


def open_binary(path: str | os.PathLike[str]) -> io.BufferedReader | io.BytesIO:
    """Open a file, or a member of a zip file. Any failure is an OSError."""
    path = Path(path)
    if enclosing_zip(path) is None:
        return path.open("rb")
    archive, found = _find(path)
    with _as_os_error(path):
        return io.BytesIO(_read(archive, found))


def exists(path: Path) -> bool:
    try:
        return bool(_find(path)) if enclosing_zip(path) else path.exists()
    except OSError:
        return False


def member(path: Path) -> ZipInfo:
    return _find(path)[1]


def members(path: Path) -> dict[str, ZipInfo]:
    """The files in a zip file, which may itself lie in one, by their names from there."""
    return _opened(path)[1]


def _find(path: Path) -> tuple[ZipFile, ZipInfo]:
    # The nearest name that ends in .zip may be only a folder's.
    for above in path.parents:
        if is_zip(above.name) and exists(above) and not above.is_dir():
            archive, index = _opened(above)
            if found := index.get(path.relative_to(above).as_posix()):
                return archive, found
            break
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))


def _opened(path: Path) -> tuple[ZipFile, dict[str, ZipInfo]]:
    facts = (enclosing_zip(path) or path).stat()
    with _as_os_error(path):
        return _indexed(path.absolute(), (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))


@lru_cache(2)
def _indexed(path: Path, stamp: object) -> tuple[ZipFile, dict[str, ZipInfo]]:
    """Kept open, since reading the index anew for each member would take quadratic time."""
    archive = ZipFile(open_binary(path) if enclosing_zip(path) else path)
    return archive, {_inside(member.filename): member for member in archive.infolist() if not member.is_dir()}


def _inside(name: str) -> str:
    """As unpacking would name it, so that no member stands for a file outside."""
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


@lru_cache(1)
def _read(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise OSError(errno.EACCES, "it needs a password; unpack the zip file first")
    if member.file_size > MAX_MEMBER_BYTES:
        raise OSError(errno.EFBIG, f"over {MAX_MEMBER_BYTES >> 20} megabytes in a zip file; unpack it first")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


@contextmanager
def _as_os_error(path: Path) -> Iterator[None]:
    try:
        yield
    except NotImplementedError:
        raise OSError(errno.EIO, "packed in a way that cannot be read; unpack it first", str(path)) from None
    except Exception as error:  # each decompressor has its own
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise OSError(errno.EIO, "the zip file is damaged or cut short", str(path)) from None
