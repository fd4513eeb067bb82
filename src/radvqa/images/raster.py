"""JPEG, PNG, TIFF and other plain pictures, PIL images and arrays."""

import io
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.rendering import Request, Slice, render
from radvqa.images.scan import Header, Scan, View, reduction
from radvqa.images.windows import spanning

# Pillow knows many more, and some of those start other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")


def read_raster(file: BinaryIO, request: Request) -> Scan:
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        raise ImageError("not a DICOM, NIfTI, JPEG, PNG, TIFF, BMP, GIF or WebP image") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"too large: the limit is {limits.MAX_PIXELS:,} pixels a slice") from None
    limits.check_size(*image.size)
    # MPO is a camera's JPEG with a preview attached.
    if image.format in ("JPEG", "MPO"):
        if request == Request():
            file.seek(0)
            return JpegScan(file.read(limits.MAX_SLICE_BYTES), image.size)
        header, count = Header("jpeg"), 1
    else:
        header, count = Header(str(image.format).lower()), getattr(image, "n_frames", 1)
    limits.check_size(*image.size, count)
    index = request.index_among(count)
    image.seek(index)
    return render(Slice(_values(image), header, View(index, count), hounsfield=_may_be_ct(image)), request)


def read_pixels(source: Image.Image | NDArray[Any], request: Request) -> Scan:
    request.index_among(1)
    if isinstance(source, Image.Image):
        return render(Slice(_values(source), Header("pixels"), hounsfield=_may_be_ct(source)), request)
    return render(Slice(_array_values(source), Header("pixels")), request)


class JpegScan(Scan):
    """Decodes at reduced size, which is quicker and still reads the whole file; in full only on demand."""

    def __init__(self, data: bytes, size: tuple[int, int]) -> None:
        self._data = data
        self._size = size
        picture = self._decode(reduction(size))
        window = spanning(0, 255) if picture.mode == "L" else None
        view = View(window=window, default_window=window, value_range=window and (0, 255))
        super().__init__(picture, Header("jpeg"), view)

    @cached_property
    def picture(self) -> Image.Image:
        return self._decode(1)

    def reduced(self, side: int = 0) -> Image.Image:
        factor = reduction(self._size, side)
        return self._picture if factor == reduction(self._size) else self._decode(factor)

    def _decode(self, factor: int) -> Image.Image:
        image = Image.open(io.BytesIO(self._data), formats=["JPEG"])
        image.draft(None, (image.width // factor, image.height // factor))
        return _flat(image)


def _may_be_ct(image: Image.Image) -> bool | None:
    return None if image.mode in ("I", "F") else False


def _values(image: Image.Image) -> NDArray[Any]:
    limits.check_size(*image.size)
    return np.asarray(_flat(image))


def _flat(image: Image.Image) -> Image.Image:
    """An upright copy with no transparency or metadata. Deep greyscale stays deep: `convert` would clip it."""
    image = ImageOps.exif_transpose(image)
    if image.mode != "F" and not image.mode.startswith("I"):
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        if image.has_transparency_data:
            black = Image.new("RGBA", image.size, "black")
            image = Image.alpha_composite(black, image.convert("RGBA"))
        if image.mode != mode:
            image = image.convert(mode)
    image.info = {}
    return image


def _array_values(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 3 and array.shape[2] > 4 and array.shape[0] in (1, 3):
        array = np.moveaxis(array, 0, 2)
    if array.dtype.kind not in "buif" or not (
        array.ndim == 2 or (array.ndim == 3 and 0 < array.shape[2] <= 4)
    ):
        raise ImageError(
            "an array must hold real numbers in the shape (rows, columns) or (rows, columns, 1 to 4 channels); "
            f"got {array.dtype} in the shape {array.shape}"
        )
    limits.check_size(array.shape[1], array.shape[0])
    if array.ndim == 2:
        return array
    if array.dtype == np.uint8 and array.shape[2] in (2, 4):
        return _values(Image.fromarray(array))
    return array[..., :3] if array.shape[2] >= 3 else array[..., 0]
