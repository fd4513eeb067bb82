"""PNG and TIFF with 16 bits in each of several channels, of which Pillow keeps only the top 8."""

import sys
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from radvqa.images import limits
from radvqa.images.turns import upright

# Told the other byte order, Pillow keeps the low bytes instead. Grey with alpha fits whole into RGBA.
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_LOW_BYTES = {
    f"{channels};16{order}": f"{channels};16{other}"
    for channels in ("RGB", "RGBA", "RGBX")
    for order, other in _OTHER_ORDER.items()
} | {"LA;16B": "RGBA"}


def has_deep_channels(image: ImageFile.ImageFile) -> bool:
    return bool(image.tile) and _raw_mode(image) in _LOW_BYTES


def read_deep_channels(file: BinaryIO, image: ImageFile.ImageFile) -> NDArray[np.uint16]:
    """Grey where the channels are alike, and otherwise RGB. `image` is `file`, open at the wanted page."""
    limits.check_size(*image.size, bytes_per_pixel=2 * len(image.getbands()))
    raw_mode, page = _raw_mode(image), image.tell()
    high = np.asarray(upright(image))
    again = Image.open(file, formats=[str(image.format)])
    again.seek(page)
    again.tile = [tile._replace(args=_with_raw_mode(tile.args, _LOW_BYTES[raw_mode])) for tile in again.tile]
    low = np.asarray(upright(again))
    values = high.astype(np.uint16) << 8 | (low[..., [1, 1, 1, 3]] if raw_mode == "LA;16B" else low)
    colours = values[..., :3]
    if (colours == colours[..., :1]).all():
        colours = colours[..., :1]
    # Converters from 12 bits write an opaque alpha of 4,095.
    if image.mode == "RGBA" and (alpha := values[..., 3:]).min() < alpha.max():
        colours = (colours * (alpha / np.float32(alpha.max()))).astype(np.uint16)
    return np.asarray(colours[..., 0] if colours.shape[2] == 1 else colours, np.uint16)


def _raw_mode(image: ImageFile.ImageFile) -> str:
    arguments = image.tile[0].args
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _with_raw_mode(arguments: Any, raw_mode: str) -> Any:
    return (raw_mode, *arguments[1:]) if isinstance(arguments, tuple) else raw_mode
