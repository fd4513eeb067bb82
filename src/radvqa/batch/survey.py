"""A first, quick look at each file: is it an image at all, and is it a slice of a series?"""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from radvqa.batch.job import Bench
from radvqa.errors import ImageError
from radvqa.images import read_image
from radvqa.images.formats import naming_errors, open_file, recognise

# By an extension, or as a PACS names its files: IM000012, 6A3F09BC, 1.2.840.113619.2.55.
_IMAGE_NAME = re.compile(
    r".*\.(dcm|dicom|ima|nii|nii\.gz|jpe?g|png|tiff?|bmp|gif|webp)|[^.]*\d|[0-9a-f]{8}|.*\.\d+",
    re.IGNORECASE | re.DOTALL,
)
# Each picture is a view of its own, even where several share a series.
_SEPARATE_VIEWS = ("xray", "mammogram", "angiogram", "fluoroscopy", "ultrasound")


class Place(NamedTuple):
    """`series` is a hash, since a series' UID is an identifier. It is None for a file that stands alone."""

    series: bytes | None = None
    position: float | None = None
    instance: float | None = None
    stray: bool = False


def survey(bench: Bench, paths: Sequence[str]) -> Place:
    """An unreadable file is an error if its name or content claims an image, and otherwise a stray."""
    path = Path(paths[0])
    # Such as the ._scan.jpg that macOS leaves beside scan.jpg.
    if path.name.startswith("."):
        return Place(stray=True)
    # A file that is not there at all was listed by a DICOMDIR.
    claims_image = bool(_IMAGE_NAME.fullmatch(path.name)) or not os.path.lexists(path)
    with bench.reading(paths[0]):
        if path.is_dir():
            raise ImageError("this folder cannot be listed")
        try:
            with naming_errors(""), open_file(path) as stream:
                claims_image |= stream.read(132)[128:] == b"DICM"
                if recognise(stream) == "dicom":
                    place = dicom_place(stream)
                    return place._replace(series=None) if bench.job.per_file else place
            if not claims_image:
                read_image(path)
        except ImageError:
            if claims_image:
                raise
            return Place(stray=True)
    return Place()


def dicom_place(stream: BinaryIO) -> Place:
    from pydicom.uid import UID

    from radvqa.images.dicom import facts
    from radvqa.images.dicom.decoding import check_pixels
    from radvqa.images.dicom.file import DicomFile

    file = DicomFile(stream)
    frame = file.attributes
    # An image that has lost its pixels is damaged. A report or an index never had any.
    never_had_pixels = not file.pixels and file.sop_class and "Image Storage" not in UID(file.sop_class).name
    if never_had_pixels or frame.word("Modality") in ("RTDOSE", "SEG"):
        return Place(stray=True)
    # This finds a slice that is cut short, even if it is not one of those that get decoded.
    check_pixels(file)
    header, normal = facts.stated_header(frame), facts.slice_normal(frame)
    if (
        file.frames > 1
        or not frame.word("SeriesInstanceUID")
        or (normal is None and header.modality in _SEPARATE_VIEWS)
    ):
        return Place()
    alike = (
        # A careless anonymiser gives every series the same UID.
        *map(frame.word, ("PatientID", "StudyInstanceUID", "SeriesInstanceUID")),
        # A localizer mixes orientations; each gets a row.
        header,
        facts.is_localizer(frame),
        None if normal is None else int(abs(normal).argmax()),
    )
    corner = frame.numbers("ImagePositionPatient")
    return Place(
        series=b"series " + hashlib.sha256(repr(alike).encode()).digest()[:16],
        position=float(normal @ corner) if normal is not None and len(corner) == 3 else None,
        instance=frame.number("InstanceNumber"),
    )
