"""Where a file belongs in its series, from its header alone."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from pydicom import uid

from radvqa.images.dicom.facts import is_localizer, slice_normal
from radvqa.images.dicom.file import DicomFile
from radvqa.images.formats import naming_errors, open_file, recognise


@dataclass(frozen=True)
class Placement:
    """`series` is a hash of the Series Instance UID, which is an identifier. `position` is in millimetres
    along the slice's normal. `frames` is 0 in a DICOMDIR, a report or any other object without pixels."""

    series: str | None
    position: float | None
    instance: int | None
    frames: int
    is_dicomdir: bool = False
    is_localizer: bool = False


def read_placement(path: str | os.PathLike[str]) -> Placement | None:
    """None for a file that is not DICOM; an `ImageError` for one that is empty or has a damaged header."""
    with naming_errors(os.fspath(path)), open_file(Path(path)) as stream:
        if recognise(stream) != "dicom":
            return None
        file = DicomFile(stream)
        frame = file.frame(file.frames // 2)
        series, instance = frame.word("SeriesInstanceUID"), frame.number("InstanceNumber")
        normal, corner = slice_normal(frame), frame.numbers("ImagePositionPatient")
        return Placement(
            series=hashlib.sha256(series.encode()).hexdigest()[:16] if series else None,
            position=float(normal @ corner) if normal is not None and len(corner) == 3 else None,
            instance=None if instance is None else int(instance),
            frames=file.frames if file.pixels else 0,
            is_dicomdir=file.sop_class == uid.MediaStorageDirectoryStorage,
            is_localizer=is_localizer(frame),
        )
