"""Siemens mosaics, which tile a volume's slices row by row into one square grid."""

import math
import re
from typing import Any

from numpy.typing import NDArray

from radvqa.errors import ImageError
from radvqa.images.dicom.file import Attributes

# In the CSA header: a field's name, padded to 64 bytes, then 36 bytes of counts, then its first value.
_CSA_COUNT = re.compile(rb"NumberOfImagesInMosaic\0.{77}(\d{1,5})", re.DOTALL)


def count_tiles(frame: Attributes, stored: NDArray[Any]) -> int:
    """1 for a frame that is no mosaic."""
    if "MOSAIC" not in frame.words("ImageType"):
        return 1
    count = _stated_count(frame) or _count_by_matrix(frame, stored)
    if not 0 < count <= min(stored.shape[:2]) ** 2:
        raise ImageError("this Siemens mosaic has lost the tags that say how many slices it holds")
    return count


def tile(stored: NDArray[Any], count: int, index: int) -> NDArray[Any]:
    side = math.ceil(math.sqrt(count))
    (row, column), (height, width) = divmod(index, side), stored.shape[:2]
    top, left = row * height // side, column * width // side
    return stored[top : top + height // side, left : left + width // side]


def _stated_count(frame: Attributes) -> int:
    count = frame.private(0x0019, "SIEMENS MR HEADER", 0x0A)
    if isinstance(count, bytes) and len(count) == 2:
        count = int.from_bytes(count, "little")
    if isinstance(count, int) and count:
        return count
    csa = frame.private(0x0029, "SIEMENS CSA HEADER", 0x10)
    found = _CSA_COUNT.search(csa) if isinstance(csa, bytes) else None
    return int(found[1]) if found else 0


def _count_by_matrix(frame: Attributes, stored: NDArray[Any]) -> int:
    """Anonymisers drop private tags. A tile is as long as the acquisition matrix; spare ones are blank."""
    longest = int(max(frame.numbers("AcquisitionMatrix"), default=0))
    side, rest = divmod(max(stored.shape[:2]), longest) if longest > 0 else (0, 0)
    if not side or rest or min(stored.shape[:2]) % side or side > 32:
        return 0
    filled = (index + 1 for index in range(side**2) if tile(stored, side**2, index).any())
    count = max(filled, default=side**2)
    return max(count, (side - 1) ** 2 + 1)
