"""Hashing a file, writing one whole or not at all, and telling radvqa's own folders from a user's."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radvqa.zips import open_binary

# Every folder of pictures that radvqa writes holds a file of this name.
EXPORT_MARKER = ".radvqa-export"
# What file managers leave in a folder that someone has only looked at.
_LITTER = frozenset({".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"})


def is_export(folder: str | os.PathLike[str]) -> bool:
    """Whether radvqa wrote this folder. Its pictures are copies, which have lost their flags."""
    return os.path.lexists(Path(folder, EXPORT_MARKER))


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith("._")


def file_hash(path: Path) -> str:
    with open_binary(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a name to write to. That file takes the place of `path` if the block ends without an error."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
