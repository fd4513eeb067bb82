"""`read_image`: recognise a source by its content, pass it to its reader, and name it in any error."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from radvqa.errors import ImageError
from radvqa.images.formats import naming_errors, open_file, recognise
from radvqa.images.raster import read_pixels, read_raster
from radvqa.images.rendering import Request
from radvqa.images.scan import AXES, NEWEST_LAYOUT, Scan
from radvqa.images.windows import Window, parse_window

ImageSource: TypeAlias = Scan | str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]


def read_image(
    source: ImageSource,
    *,
    slice: int | None = None,
    axis: str | None = None,
    window: Window | None = None,
    name: str | None = None,
    layout: int | None = None,
) -> Scan:
    """Read one slice of an image, as a viewer would show it.

    `slice` counts from 0 and is the middle one unless given. `axis` is "axial", "coronal" or "sagittal",
    for a NIfTI volume. `window` is a name from `WINDOWS` or (centre, width). `name` stands for the source
    in errors. `layout` is an earlier scan's `view.layout`, and gives that picture again. Whatever is wrong
    with the source, the error is an `ImageError`.
    """
    if name is None:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "image"
    with naming_errors(name):
        if axis not in (None, *AXES):
            raise ImageError(f"an axis is one of {', '.join(AXES)}; got {axis!r}")
        if not isinstance(slice, int | np.integer | None):
            raise ImageError(f"a slice is a whole number; got {slice!r}")
        if layout not in (None, *range(1, NEWEST_LAYOUT + 1)):
            raise ImageError(f"layout {layout!r:.20} is unknown to this radvqa; upgrade")
        window = None if window is None else parse_window(window)
        return _read(source, Request(slice, axis, window, layout or NEWEST_LAYOUT))


def as_scan(source: ImageSource) -> Scan:
    return source if isinstance(source, Scan) else read_image(source)


def _read(source: ImageSource, request: Request) -> Scan:
    if isinstance(source, Scan):
        if request != Request():
            raise ImageError("a Scan is one finished slice; read its file again to change the view")
        return source
    if isinstance(source, Image.Image | np.ndarray):
        return read_pixels(source, request)
    if isinstance(source, bytes | bytearray | memoryview):
        return _read_file(io.BytesIO(source), request)
    if isinstance(source, str | os.PathLike):
        with open_file(Path(source)) as file:
            return _read_file(file, request)
    raise ImageError(f"an image is a path, bytes, a PIL image or a NumPy array; got {type(source).__name__}")


def _read_file(file: BinaryIO, request: Request) -> Scan:
    # pydicom and nibabel each take longer to import than a JPEG takes to answer.
    match recognise(file):
        case "dicom":
            from radvqa.images.dicom import read_dicom

            return read_dicom(file, request)
        case "nifti":
            from radvqa.images.nifti import read_nifti

            return read_nifti(file, request)
        case _:
            return read_raster(file, request)
