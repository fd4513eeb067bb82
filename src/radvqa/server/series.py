"""Which of several dropped files make one series, and in what order. DICOM is grouped as by `label`."""

import io
from dataclasses import dataclass

from radvqa.batch.survey import dicom_place
from radvqa.errors import ImageError
from radvqa.images import read_image
from radvqa.images.formats import naming_errors, recognise


@dataclass(frozen=True)
class Place:
    """Files with one `series` belong together, by rising `order` and then by name. None stands alone."""

    series: str | None = None
    order: float | None = None


def place_of(content: bytes) -> Place | None:
    stream = io.BytesIO(content)
    with naming_errors("image"):
        kind = recognise(stream)
        place = dicom_place(stream) if kind == "dicom" else None
    if place:
        order = place.instance if place.position is None else place.position
        return None if place.stray else Place(place.series.hex() if place.series else None, order)
    if kind == "nifti":
        return Place()
    try:
        return Place("pictures") if read_image(content).slice_count == 1 else Place()
    except ImageError:
        return None
