"""JPEG, PNG, TIFF and other plain pictures, PIL images and arrays."""

import io
from dataclasses import replace
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.deep_channels import has_deep_channels, read_deep_channels
from radvqa.images.formats import CUT_SHORT
from radvqa.images.quiet import quietly
from radvqa.images.rendering import Request, Slice, render
from radvqa.images.scan import Header, Scan, View, reduction
from radvqa.images.turns import upright
from radvqa.images.windows import spanning

# Pillow knows many more, and some of those start other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
_EIGHT_BITS = spanning(0, 255)


def read_raster(file: BinaryIO, request: Request) -> Scan:
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        raise ImageError("not a DICOM, NIfTI, JPEG, PNG, TIFF, BMP, GIF or WebP image, or damaged") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"too large: the limit is {limits.MAX_PIXELS:,} pixels a slice") from None
    limits.check_size(*image.size)
    # MPO is a camera's JPEG with a preview attached.
    format = "jpeg" if image.format == "MPO" else str(image.format).lower()
    count = _count_frames(image)
    index = request.index_among(count)
    if format == "jpeg" and request.window is None and request.axis is None:
        limits.check_bytes(file.seek(0, io.SEEK_END), limits.MAX_SLICE_BYTES, "the file")
        file.seek(0)
        return JpegScan(file.read(), image.size)
    image.seek(index)
    if has_deep_channels(image):
        return render(_slice(read_deep_channels(file, image), Header(format), View(index, count)), request)
    return render(_image_slice(image, Header(format), View(index, count)), request)


def read_pixels(source: Image.Image | NDArray[Any], request: Request) -> Scan:
    request.index_among(1)
    if isinstance(source, Image.Image):
        limits.check_size(*source.size)
        return render(_image_slice(source, Header("pixels"), View()), request)
    return render(_slice(_array_values(np.asarray(source)), Header("pixels"), View()), request)


class JpegScan(Scan):
    """Decodes at reduced size, which is quicker and still reads the whole file; in full only on demand."""

    def __init__(self, data: bytes, size: tuple[int, int]) -> None:
        self._data = data
        self._size = size
        picture = self._decode(reduction(size))
        window = _EIGHT_BITS if picture.mode == "L" else None
        view = View(window=window, default_window=window, value_range=window and (0, 255))
        super().__init__(picture, Header("jpeg"), view)

    @cached_property
    def picture(self) -> Image.Image:
        return self.reduced(min(self._size))

    def reduced(self, side: int = 0) -> Image.Image:
        factor = reduction(self._size, side)
        return self._picture if factor == reduction(self._size) else self._decode(factor)

    def _decode(self, factor: int) -> Image.Image:
        with quietly():
            image = Image.open(io.BytesIO(self._data), formats=["JPEG"])
            image.draft(None, (image.width // factor, image.height // factor))
            picture = _flat(image).copy()
        picture.info = {}  # comments and EXIF would follow the picture into any file that it is saved as
        return picture


def _count_frames(image: Image.Image) -> int:
    if isinstance(image, TiffImageFile):
        return _count_pages(image)
    count: int = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    limits.check_size(*image.size, count)
    # A frame of an animation is drawn over all those before it.
    limits.check_bytes(4 * image.width * image.height * count, limits.MAX_DECOMPRESSED_BYTES, "the animation")
    return count


def _count_pages(image: TiffImageFile) -> int:
    """Counts up to the first page of another size, which is a thumbnail."""
    size, count = image.size, 0
    while image.size == size:
        count += 1
        limits.check_size(*size, count)
        if not image.tag_v2.next:
            break
        try:
            image.seek(count)
        except EOFError:  # Pillow only warns of a cut directory, and shows its page as black
            raise ImageError(CUT_SHORT) from None
    return count


def _image_slice(image: Image.Image, header: Header, view: View) -> Slice:
    source = _slice(np.asarray(_flat(image)), header, view)
    # Pillow honours a TIFF's "white is zero" only up to 8 bits.
    white_is_zero = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    return replace(source, inverted=white_is_zero and source.stored.itemsize > 1)


def _slice(values: NDArray[Any], header: Header, view: View) -> Slice:
    hounsfield = None if values.dtype.kind in "if" else False
    return Slice(values, header, view, hounsfield=hounsfield, finished=values.dtype == np.uint8)


def _flat(image: Image.Image) -> Image.Image:
    """Upright, and with no transparency. Deep greyscale stays deep: `convert` would clip it."""
    image = upright(image)
    if image.mode != "F" and not image.mode.startswith("I"):
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        if image.has_transparency_data:
            black = Image.new("RGBA", image.size, "black")
            image = Image.alpha_composite(black, image.convert("RGBA"))
        if image.mode != mode:
            image = image.convert(mode)
    return image


def _array_values(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 3 and array.shape[2] > 4 and array.shape[0] in (1, 3):
        array = np.moveaxis(array, 0, 2)
    if array.dtype.kind not in "buif" or not (
        array.ndim == 2 or (array.ndim == 3 and 0 < array.shape[2] <= 4)
    ):
        raise ImageError(
            "an array must hold real numbers, in the shape (rows, columns) or with 1 to 4 channels; "
            f"got {array.dtype} in the shape {array.shape}"
        )
    limits.check_size(array.shape[1], array.shape[0])
    if array.ndim == 2:
        return array
    if array.dtype == np.uint8 and array.shape[2] in (2, 4):
        return np.asarray(_flat(Image.fromarray(array)))
    return array[..., :3] if array.shape[2] >= 3 else array[..., 0]
