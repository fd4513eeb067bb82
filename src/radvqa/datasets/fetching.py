"""Download a public dataset. Its folder appears only when it is whole and checked."""

import logging
import shutil
import tempfile
import time
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import quote

import pooch
import requests
from requests.exceptions import ChunkedEncodingError

from radvqa.datasets import vqa_med
from radvqa.datasets.opening import data_home, read_public
from radvqa.datasets.sources import SOURCES, Download
from radvqa.errors import DataError
from radvqa.network import LONGEST_WAIT, PASSING_STATUSES, user_agent

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_MEMBERS = 50_000
RETRY_WAITS = (1, 2, 4, 8)
_TIMEOUT_SECONDS = 120  # VQA-RAD's publisher makes its zip on request.


def fetch(name: str, root: Path | None = None, *, mirror: str | None = None, progress: bool = False) -> Path:
    """Put the dataset in `root / name`, unless it is there already, and return that folder.

    `mirror` is an address that serves the publisher's files under their own names. Files that arrived whole
    before an interruption are not downloaded again.
    """
    if name not in SOURCES:
        raise DataError(f"no dataset is named {name}; choose from {', '.join(SOURCES)}")
    root = data_home() if root is None else root
    folder, downloads = root / name, root / f".{name}.downloads"
    if folder.exists():
        try:
            _check(name, folder)
        except DataError as error:
            raise DataError(f"{folder} is in the way; move or delete it ({error})") from None
        return folder
    files = {item: _download(item, downloads, mirror, progress) for item in SOURCES[name].downloads}
    try:
        with tempfile.TemporaryDirectory(dir=downloads) as scratch:
            staged = Path(scratch) / name
            _assemble(files, staged)
            _check(name, staged)
            staged.rename(folder)
    except DataError:
        # Most files have no published hash, so a bad one would be taken as good on the next attempt.
        shutil.rmtree(downloads)
        raise
    shutil.rmtree(downloads)
    return folder


def _download(item: Download, folder: Path, mirror: str | None, progress: bool) -> Path:
    url = item.url if mirror is None else f"{mirror.rstrip('/')}/{quote(item.name)}"
    pooch.get_logger().setLevel(logging.WARNING)  # Its notes are advice for programmers.
    downloader = pooch.HTTPDownloader(
        progressbar=progress,
        chunk_size=2**16,
        timeout=_TIMEOUT_SECONDS,
        # Zenodo has blocked the default one of requests.
        headers={"User-Agent": user_agent()},
    )
    waits = list(RETRY_WAITS)
    while True:
        try:
            return Path(pooch.retrieve(url, item.sha256, fname=item.name, path=folder, downloader=downloader))
        except OSError as error:
            if not (waits and _may_pass(error)):
                raise DataError(
                    f"could not download {url} ({error}); run the command again to go on"
                ) from None
            time.sleep(max(waits.pop(0), _wait_asked(error)))
        except ValueError:
            raise DataError(f"{url} is not the published file: its SHA-256 differs") from None


def _may_pass(error: OSError) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code in PASSING_STATUSES
    return isinstance(error, requests.ConnectionError | requests.Timeout | ChunkedEncodingError)


def _wait_asked(error: OSError) -> int:
    reply = error.response if isinstance(error, requests.HTTPError) else None
    seconds = "" if reply is None else reply.headers.get("Retry-After", "")
    return min(int(seconds), LONGEST_WAIT) if seconds.isdecimal() else 0


def _assemble(files: dict[Download, Path], folder: Path) -> None:
    folder.mkdir()
    for item, file in files.items():
        if item.unpack_to is None:
            shutil.copyfile(file, folder / item.name)
        else:
            unpack(file, folder / item.unpack_to)
    # VQA-Med's test images are a zip inside a zip.
    for inner in (folder / vqa_med.TEST).glob("*.zip"):
        unpack(inner, inner.parent / vqa_med.TEST_IMAGES)
        inner.unlink()


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a zip into `folder`, whether or not its files lie in a folder of that name already."""
    try:
        with zipfile.ZipFile(archive) as contents:
            members = [member for member in contents.infolist() if not member.is_dir()]
            if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise DataError(f"{archive.name}: unpacks to far more than the dataset holds")
            for member in members:
                path = PureWindowsPath(member.filename)  # Either kind of slash separates.
                if path.anchor or ".." in path.parts:
                    raise DataError(f"{archive.name}: {member.filename!r} points outside the archive")
                if "__MACOSX" not in path.parts:
                    inside = path.parts[1:] if path.parts[:1] == (folder.name,) else path.parts
                    member.filename = str(PurePosixPath(*inside))
                    contents.extract(member, folder)  # Never makes a link, and checks the CRC.
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise DataError(f"{archive.name}: not a whole zip archive ({error})") from None


def _check(name: str, folder: Path) -> None:
    dataset = read_public(folder) if folder.is_dir() else None
    if dataset is None or dataset.name != name:
        raise DataError(f"the files are not laid out as {name}")
    for split, expected in SOURCES[name].questions.items():
        if (count := len(dataset.splits.get(split, ()))) != expected:
            raise DataError(f"{name} should have {expected:,} {split} questions, and this copy has {count:,}")
    missing = sorted(image for image in {row.image for row in dataset.examples("all")} if not image.is_file())
    if missing:
        example = missing[0].relative_to(folder)
        raise DataError(f"this copy of {name} lacks {len(missing):,} of its images, such as {example}")
