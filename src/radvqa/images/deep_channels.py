"""PNG and TIFF with 16 bits in each of several channels, of which Pillow keeps only the top 8."""

import sys
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from radvqa.images import limits
from radvqa.images.turns import upright

# Pillow's raw modes. Told the other byte order, it keeps the low bytes. Grey with alpha fits whole into RGBA.
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_LOW_BYTES = {
    f"{channels};16{order}": f"{channels};16{other}"
    for channels in ("RGB", "RGBA", "RGBX", *"RGBA")
    for order, other in _OTHER_ORDER.items()
} | {"LA;16B": "RGBA"}


def has_deep_channels(image: ImageFile.ImageFile) -> bool:
    return bool(image.tile) and all(mode in _LOW_BYTES for mode in _raw_modes(image))


def read_deep_channels(file: BinaryIO, image: ImageFile.ImageFile) -> NDArray[np.uint16]:
    """Grey where the channels are alike, and otherwise RGB. `image` is `file`, open at the wanted page."""
    limits.check_size(*image.size, bytes_per_pixel=2 * len(image.getbands()))
    modes = _raw_modes(image)

    def decoded(raw_modes: list[str]) -> NDArray[np.uint8]:
        again = Image.open(file, formats=[str(image.format)])
        again.seek(image.tell())
        again.tile = [
            tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode)
            for tile, mode in zip(again.tile, raw_modes, strict=True)
        ]
        return np.asarray(upright(again))

    high, low = decoded(modes), decoded([_LOW_BYTES[mode] for mode in modes])
    values = high.astype(np.uint16) << 8 | (low[..., [1, 1, 1, 3]] if modes == ["LA;16B"] else low)
    colours = values[..., :3]
    if (colours == colours[..., :1]).all():
        colours = colours[..., :1]
    # Converters from 12 bits write an opaque alpha of 4,095.
    if image.mode == "RGBA" and (alpha := values[..., 3:]).min() < alpha.max():
        colours = (colours * (alpha / np.float32(alpha.max()))).astype(np.uint16)
    return np.asarray(colours[..., 0] if colours.shape[2] == 1 else colours, np.uint16)


def _raw_modes(image: ImageFile.ImageFile) -> list[str]:
    modes = [str(tile.args[0] if isinstance(tile.args, tuple) else tile.args) for tile in image.tile]
    # Pillow takes the planes of an uncompressed TIFF for 8 bits, whatever they hold.
    if isinstance(image, TiffImageFile) and 16 in image.tag_v2.get(ExifTags.Base.BitsPerSample, ()):
        order = "B" if image.tag_v2.prefix == b"MM" else "L"
        return [f"{mode};16{order}" if mode in set("RGBA") else mode for mode in modes]
    return modes
