"""The largest images that are read. Each limit is checked from the header, before anything is decoded."""

from radvqa.errors import ImageError

MAX_PIXELS = 50_000_000
MAX_SLICES = 10_000
MAX_SLICE_BYTES = 200 * 2**20
MAX_DECOMPRESSED_BYTES = 2 * 2**30


def check_size(width: int, height: int, slices: int = 1, bytes_per_pixel: int = 1) -> None:
    if min(width, height, slices) < 1:
        raise ImageError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise ImageError(f"too large: {width} x {height} pixels; the limit is {MAX_PIXELS:,} pixels a slice")
    if slices > MAX_SLICES:
        raise ImageError(f"too large: it has more than the limit of {MAX_SLICES:,} slices")
    check_bytes(width * height * bytes_per_pixel, MAX_SLICE_BYTES, "a slice")


def check_bytes(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ImageError(f"too large: {what} takes more than the limit of {limit // 2**20:,} MiB")
