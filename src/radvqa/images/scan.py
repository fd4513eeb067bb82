"""What reading an image gives, and how it becomes a model's input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from radvqa.images.turns import Turn

AXES = ("axial", "coronal", "sagittal")

# A layout is a set of rules for which of a file's pixels go where in the picture. Stored slice numbers,
# boxes and marks hold only under their own, so a change to those rules needs a new number.
#   1: a DICOM frame as stored; a NIfTI volume cut axially unless its slices are thick.
#   2: DICOM the standard way up, a mosaic as its slices, and NIfTI cut as it was acquired.
NEWEST_LAYOUT = 2

# A picture is halved, at most three times, while both of its sides stay at least this long.
_SHORTEST_REDUCED_SIDE = 256


@dataclass(frozen=True)
class Header:
    """What a file states, as names from `facts.vocabulary.VALUES`, or None. It holds no identifier.

    `format` is "dicom", "nifti", "jpeg", "png", "tiff", "bmp", "gif", "webp", or "pixels" for an
    array or a PIL image.
    """

    format: str
    modality: str | None = None
    plane: str | None = None
    region: str | None = None


@dataclass(frozen=True)
class Exam:
    """What a DICOM header says of the whole examination, which need not hold for each slice.

    `regions` are all that it spans, and `parts` the body parts that a picture from it may show. `contrast`
    is "contrast" or "noncontrast", and `weighting` an MR sequence such as "flair". It holds no identifier.
    """

    regions: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    contrast: str | None = None
    weighting: str | None = None


@dataclass(frozen=True)
class View:
    """How the picture was made from the file's values, and what a viewer may change.

    Windows are (centre, width). They and `value_range` are None for a colour picture, which takes no
    window. `axes` lists the directions in which a volume can be cut, and is empty for other images.
    `volume_count` is the times, echoes or b-values in a NIfTI file, of which the first is read.

    `layout` is the lowest that gives this picture; store it with any box or mark. `turn` leads from the
    picture of layout 1 to this one, and is None where that was of other pixels.
    """

    slice_index: int = 0
    slice_count: int = 1
    window: tuple[float, float] | None = None
    default_window: tuple[float, float] | None = None
    value_range: tuple[float, float] | None = None
    hounsfield: bool = False
    axis: str | None = None
    axes: tuple[str, ...] = ()
    volume_count: int = 1
    layout: int = 1
    turn: Turn | None = Turn()  # noqa: RUF009 (frozen)


class Scan:
    """One slice of an image as a viewer shows it, with what its header says.

    `may_identify` is True where the header, or the kind of image, suggests a name or a face in the
    pixels. False is no promise: a JPEG says nothing either way.
    """

    def __init__(
        self,
        picture: Image.Image,
        header: Header,
        view: View | None = None,
        may_identify: bool = False,
        exam: Exam | None = None,
    ) -> None:
        self._picture = picture
        self.header = header
        self.view = view or View()
        self.may_identify = may_identify
        self.exam = exam or Exam()

    @property
    def picture(self) -> Image.Image:
        """The whole slice, in mode L or RGB, with square pixels."""
        return self._picture

    @property
    def slice_index(self) -> int:
        return self.view.slice_index

    @property
    def slice_count(self) -> int:
        return self.view.slice_count

    def reduced(self, side: int = 0) -> Image.Image:
        """The picture at 1/1, 1/2, 1/4 or 1/8 size: the smallest whose sides are still `side` long."""
        factor = reduction(self.picture.size, side)
        return self.picture.reduce(factor) if factor > 1 else self.picture

    def __repr__(self) -> str:
        return f"Scan({self.header}, slice_index={self.slice_index}, slice_count={self.slice_count})"


def reduction(size: tuple[int, int], side: int = 0) -> int:
    """The factors are those at which a JPEG can be decoded, so that all formats shrink alike."""
    room = min(size) // max(side, _SHORTEST_REDUCED_SIDE)
    return next((factor for factor in (8, 4, 2) if factor <= room), 1)


def model_input(scan: Scan, size: int) -> NDArray[np.uint8]:
    """The whole picture, squashed without cropping or padding, as RGB of shape (size, size, 3)."""
    return np.array(scan.reduced(size).resize((size, size), Image.Resampling.BICUBIC).convert("RGB"))
