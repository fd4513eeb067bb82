"""How a pair points at its picture."""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from radvqa.files import file_hash
from radvqa.images import Scan, read_image
from radvqa.pairs.rules import are_fractions, are_numbers, require, require_text
from radvqa.results import Answer, Cause, Labels
from radvqa.zips import exists

Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture
_SHA256 = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class ImageRef:
    """A picture: its file (absolute), the file's hash, how to read it, and what a person decided about it.

    An image that `may_identify` is exported only once `accepted`. Exports paint black the `blackout`
    boxes, which a person drew, and the `text_boxes`, which were found in the pixels and which a person left
    in place. Where those are None, nobody has looked yet, and the export does.

    `layout` is that of `read_image`: boxes, marks and slice numbers hold only under it. `part` and `modality`
    are what the model took the image to be. `extra` keeps the fields that this release does not know.
    """

    path: Path
    sha256: str
    slice: int | None = None
    axis: str | None = None
    window: str | tuple[float, float] | None = None
    may_identify: bool = False
    accepted: bool = False
    blackout: tuple[Box, ...] = ()
    text_boxes: tuple[Box, ...] | None = None
    layout: int = 1
    part: str | None = None
    modality: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        require(
            isinstance(self.sha256, str) and _SHA256.fullmatch(self.sha256), "sha256 is not a SHA-256 hash"
        )
        require(self.slice is None or type(self.slice) is int, "slice must be a whole number")
        require(type(self.layout) is int, "layout must be a whole number")
        require(isinstance(self.axis, str | None), "axis must be a name")
        require(
            isinstance(self.window, str | None) or are_numbers(self.window, 2),
            "window must be a name or 2 numbers",
        )
        require(
            type(self.may_identify) is type(self.accepted) is bool,
            "may_identify and accepted must be true or false",
        )
        for name in ("part", "modality"):
            if getattr(self, name) is not None:
                require_text(name, getattr(self, name))
        for box in self.blackout + (self.text_boxes or ()):
            require(
                are_fractions(box, 4) and box[0] < box[2] and box[1] < box[3],
                "a black-out box is left, top, right, bottom, as fractions from 0 to 1",
            )

    @cached_property
    def key(self) -> str:
        """A neutral name, the same for the same picture wherever its file lies."""
        layout = () if self.layout == 1 else (self.layout,)  # so that stored keys and ids stay as they were
        return digest(self.sha256, self.slice, self.axis, self.window, *layout)

    def read(self, source: bytes | Path | None = None, name: str | None = None) -> Scan:
        """The picture that this points at, from its file or from `source`, a copy of it."""
        source = self.path if source is None else source
        return read_image(
            source, slice=self.slice, axis=self.axis, window=self.window, name=name, layout=self.layout
        )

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
            "text_boxes": self.text_boxes,
            "layout": self.layout,
            "part": self.part,
            "modality": self.modality,
            **self.extra,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any], folder: Path | None = None) -> Self:
        path = Path(os.path.normpath((folder or Path()).resolve() / fields["path"]))
        require(
            "\0" not in fields["path"] + fields.get("absolute", ""), "the image's path holds a null character"
        )
        if "absolute" in fields and not exists(path):
            path = Path(fields["absolute"])
        window, text_boxes = fields.get("window"), fields.get("text_boxes")
        return cls(
            path,
            fields["sha256"],
            fields.get("slice"),
            fields.get("axis"),
            tuple(window) if isinstance(window, list) else window,
            fields["may_identify"],
            fields.get("accepted", False),
            tuple(tuple(box) for box in fields.get("blackout", ())),
            None if text_boxes is None else tuple(tuple(box) for box in text_boxes),
            fields.get("layout", 1),
            fields.get("part"),
            fields.get("modality"),
            {name: value for name, value in fields.items() if name not in _FIELDS},
        )


_FIELDS = {*ImageRef.__dataclass_fields__, "absolute"} - {"extra"}


def image_ref(
    scan: Scan,
    path: str | os.PathLike[str],
    *,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
    labels: Labels | None = None,
) -> ImageRef:
    file = located(path)
    index = scan.slice_index if scan.slice_count > 1 else None
    # The hash is of the file, not its pixels: a later release may render it a shade differently.
    flagged, layout = bool(scan.may_identify), scan.view.layout
    return labelled(ImageRef(file, file_hash(file), index, axis, window, flagged, layout=layout), labels)


def labelled(image: ImageRef, labels: Labels | None) -> ImageRef:
    """The image with its body part (or else region) and modality, where these are likelier than not."""
    if labels is None:
        return image
    part = _likely(labels.part) or _likely(labels.region)
    return replace(image, part=part, modality=_likely(labels.modality))


def _likely(label: Answer | None) -> str | None:
    if label is None:
        return None
    return label.guess if label.cause is Cause.UNSURE and label.confidence > 0.5 else label.text


def located(path: str | os.PathLike[str]) -> Path:
    """The absolute path that a record holds. A link to a file keeps its own name."""
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _relative(path: Path, folder: Path | None) -> str:
    if folder is None or folder.anchor != path.anchor:
        return str(path)
    return Path(os.path.relpath(path, folder)).as_posix()
