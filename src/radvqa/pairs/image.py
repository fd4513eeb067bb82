"""How a pair points at its picture."""

from __future__ import annotations

import hashlib
import json
import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from radvqa.files import file_hash
from radvqa.pairs.rules import require

if TYPE_CHECKING:
    from radvqa.images import Scan

Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture
_SHA256 = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class ImageRef:
    """A picture: its file (absolute), the file's hash, how to read it, and what a person decided about it.

    An image that `may_identify` is exported only once `accepted`. Exports paint the `blackout` boxes black.
    """

    path: Path
    sha256: str
    slice: int | None = None
    axis: str | None = None
    window: str | tuple[float, float] | None = None
    may_identify: bool = False
    accepted: bool = False
    blackout: tuple[Box, ...] = ()

    def __post_init__(self) -> None:
        require(
            isinstance(self.sha256, str) and _SHA256.fullmatch(self.sha256), "sha256 is not a SHA-256 hash"
        )
        require(self.slice is None or type(self.slice) is int, "slice must be a whole number")
        require(isinstance(self.axis, str | None), "axis must be a name")
        require(
            isinstance(self.window, str | None) or _numbers(self.window, 2),
            "window must be a name or 2 numbers",
        )
        require(
            type(self.may_identify) is type(self.accepted) is bool,
            "may_identify and accepted must be true or false",
        )
        for box in self.blackout:
            require(
                _numbers(box, 4) and 0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1,
                "a black-out box is left, top, right, bottom, as fractions from 0 to 1",
            )

    @cached_property
    def key(self) -> str:
        """A neutral name, the same for the same picture wherever its file lies."""
        return digest(self.sha256, self.slice, self.axis, self.window)

    def to_dict(self, folder: Path | None = None) -> dict[str, Any]:
        """`path` is relative to `folder`, so the two can move together; `absolute` serves if they part."""
        return {
            "path": _relative(self.path, folder and folder.resolve()),
            "absolute": str(self.path),
            "sha256": self.sha256,
            "slice": self.slice,
            "axis": self.axis,
            "window": self.window,
            "may_identify": self.may_identify,
            "accepted": self.accepted,
            "blackout": self.blackout,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any], folder: Path | None = None) -> Self:
        path = Path(os.path.normpath((folder or Path()).resolve() / fields["path"]))
        require(
            "\0" not in fields["path"] + fields.get("absolute", ""), "the image's path holds a null character"
        )
        if "absolute" in fields and not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            path = Path(fields["absolute"])
        window = fields.get("window")
        return cls(
            path,
            fields["sha256"],
            fields.get("slice"),
            fields.get("axis"),
            tuple(window) if isinstance(window, list) else window,
            fields["may_identify"],
            fields.get("accepted", False),
            tuple(tuple(box) for box in fields.get("blackout", ())),
        )


def image_ref(
    scan: Scan,
    path: str | os.PathLike[str],
    *,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
) -> ImageRef:
    file = located(path)
    index = scan.slice_index if scan.slice_count > 1 else None
    # The hash is of the file, not its pixels: a later release may render it a shade differently.
    return ImageRef(file, file_hash(file), index, axis, window, bool(scan.may_identify))


def located(path: str | os.PathLike[str]) -> Path:
    """The absolute path that a record holds. A link to a file keeps its own name."""
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _numbers(values: object, count: int) -> bool:
    return (
        isinstance(values, tuple)
        and len(values) == count
        and all(isinstance(value, int | float) and math.isfinite(value) for value in values)
    )


def _relative(path: Path, folder: Path | None) -> str:
    if folder is None or folder.anchor != path.anchor:
        return str(path)
    return Path(os.path.relpath(path, folder)).as_posix()
