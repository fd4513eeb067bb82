"""A first, quick look at each file: is it an image at all, and is it a slice of a series?"""

from __future__ import annotations

import hashlib
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from radvqa import zips
from radvqa.batch.job import Unit, WorkerContext
from radvqa.errors import ImageError
from radvqa.files import is_export
from radvqa.images import read_image
from radvqa.images.formats import naming_errors, open_file, recognise

if TYPE_CHECKING:
    from radvqa.images.dicom.file import DicomFile

# By an extension, or as a PACS names its files: IM000012, 6A3F09BC, 1.2.840.113619.2.55.
_IMAGE_NAME = re.compile(
    r".*\.(dcm|dicom|ima|nii|nii\.gz|jpe?g|png|tiff?|bmp|gif|webp)|[^.]*\d|[0-9a-f]{8}|.*\.\d+",
    re.IGNORECASE | re.DOTALL,
)
# Each picture is a view of its own, even where several share a series.
_SEPARATE_VIEWS = ("xray", "mammogram", "angiogram", "fluoroscopy", "ultrasound")
# Positions in millimetres that agree to this many decimals are the same.
POSITION_DECIMALS = 2


class Place(NamedTuple):
    """Files with the same `series` make one unit. It is None for a file that stands alone.

    `series_key` names the series, or the lone DICOM image, in outputs. Both are hashes, since a UID is an
    identifier. `repeats` is how many of the file's frames lie at each position.
    """

    series: bytes | None = None
    position: float | None = None
    instance: float | None = None
    stray: bool = False
    series_key: str | None = None
    may_identify: bool = False
    repeats: int = 1


def survey(worker: WorkerContext, unit: Unit) -> Place:
    path = Path(unit.middle)
    # Such as the ._scan.jpg that macOS leaves beside scan.jpg.
    if path.name.startswith("."):
        return Place(stray=True)
    with worker.reading(unit.middle):
        place = _place(path)
    # Only when the user names it. A review sheet's pictures are copies that have lost their flags.
    if _in_export(path.parent):
        place = place._replace(may_identify=True)
    return place._replace(series=None) if worker.job.per_file else place


@lru_cache(256)
def _in_export(folder: Path) -> bool:
    return any(map(is_export, (folder, *folder.parents)))


def _place(path: Path) -> Place:
    """An unreadable file is an error if its name or content claims an image, and otherwise a stray."""
    if path.is_dir():
        raise ImageError("this folder cannot be listed")
    if zips.is_zip(path.name):
        try:
            zips.members(path)
        except OSError as error:
            raise ImageError(str(error.strerror).lower()) from None
        raise ImageError("this zip file lies too deep in others; unpack it first")
    # A file that is not there at all was listed by a DICOMDIR.
    claims_image = bool(_IMAGE_NAME.fullmatch(path.name)) or not (os.path.lexists(path) or zips.exists(path))
    try:
        with naming_errors(""), open_file(path) as stream:
            claims_image |= stream.read(132)[128:] == b"DICM"
            if recognise(stream) == "dicom":
                return dicom_place(stream)
        if not claims_image:
            read_image(path)
    except ImageError:
        if claims_image:
            raise
        return Place(stray=True)
    return Place()


def dicom_place(stream: BinaryIO) -> Place:
    from radvqa.images.dicom import facts, uid
    from radvqa.images.dicom.decoding import check_pixels
    from radvqa.images.dicom.file import DicomFile
    from radvqa.images.dicom.identifying import may_identify
    from radvqa.images.dicom.series import contrast_key

    file = DicomFile(stream)
    frame = file.frame(0)
    # An image that has lost its pixels is damaged. A report or an index never had any.
    never_had_pixels = (
        not file.pixels and file.sop_class and "Image Storage" not in uid.UID(file.sop_class).name
    )
    if never_had_pixels or frame.word("Modality") in ("RTDOSE", "SEG"):
        return Place(stray=True)
    # This finds a slice that is cut short, even if it is not one of those that get decoded.
    check_pixels(file)
    place = Place(may_identify=may_identify(file), repeats=_repeats(file))
    if not frame.word("SeriesInstanceUID"):
        return place
    # A careless anonymiser gives every series the same UID.
    names = [frame.word(keyword) for keyword in ("PatientID", "StudyInstanceUID", "SeriesInstanceUID")]
    header, normal = facts.stated_header(frame), facts.slice_normal(frame)
    instance = frame.number("InstanceNumber")
    if file.frames > 1 or (normal is None and header.modality in _SEPARATE_VIEWS):
        return place._replace(series_key=_series_key(*names, frame.word("SOPInstanceUID"), instance))
    # A localizer mixes orientations, and other series mix echoes; each gets a row.
    direction = None if normal is None else int(abs(normal).argmax())
    stated = header.modality, header.plane, header.region, facts.is_localizer(frame)
    key = _series_key(*names, *stated, direction, contrast_key(frame))
    corner = frame.numbers("ImagePositionPatient")
    position = float(normal @ corner) if normal is not None and len(corner) == 3 else None
    return place._replace(
        series=f"series {key}".encode(), series_key=key, position=position, instance=instance
    )


def key_from(sha256: str) -> str:
    """The letter keeps a spreadsheet from reading a key such as 12e45 as a number."""
    return f"s{sha256[:23]}"


def _series_key(*parts: object) -> str:
    return key_from(hashlib.sha256(repr(parts).encode()).hexdigest())


def _repeats(file: DicomFile) -> int:
    from radvqa.images.dicom.file import Attributes

    # `file.frame` would parse every other group too, of what may be thousands of frames.
    corners = [
        tuple(round(x, POSITION_DECIMALS) for x in Attributes(item).numbers("ImagePositionPatient"))
        for groups in file.attributes.items("PerFrameFunctionalGroupsSequence")
        for item in Attributes(groups).items("PlanePositionSequence")
    ]
    return len(corners) // len(set(corners)) if any(corners) else 1
