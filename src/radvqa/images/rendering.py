"""Stored values in, picture out. Every format's reader describes a `Slice`, and `render` shows it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.scan import NEWEST_LAYOUT, Exam, Header, Scan, View
from radvqa.images.turns import Turn
from radvqa.images.windows import WINDOWS, Window, brightness, fitted_window, looks_like_hounsfield, spanning

Curve: TypeAlias = Callable[[NDArray[np.float64]], NDArray[np.float64]]

_SAMPLE_PIXELS = 100_000
_BAND_PIXELS = 250_000
_MOST_STRETCH = 50
# A file's own window must spread the picture over this much of the way from black to white.
_LEAST_CONTRAST = 0.25


@dataclass(frozen=True)
class Request:
    """The caller's choices. None leaves a choice to the file."""

    slice: int | None = None
    axis: str | None = None
    window: Window | None = None
    layout: int = NEWEST_LAYOUT

    def index_among(self, count: int) -> int:
        if self.slice is None:
            return count // 2
        if not 0 <= self.slice < count:
            have = f"slices 0 to {count - 1}" if count > 1 else "only slice 0"
            raise ImageError(f"there is no slice {self.slice}: the image has {have}")
        return operator.index(self.slice)


@dataclass(frozen=True)
class Slice:
    """Stored values, of shape (rows, columns) or (rows, columns, 3), and how the file says to show them."""

    stored: NDArray[Any]
    header: Header
    view: View = View()  # noqa: RUF009 (frozen)
    may_identify: bool = False
    exam: Exam = Exam()  # noqa: RUF009 (frozen)
    # A pixel's height over its width.
    aspect: float = 1.0
    # From stored values to the units that windows are given in.
    rescale: Curve | None = None
    # None where the format cannot say, and the values must.
    hounsfield: bool | None = None
    window: tuple[float, float] | None = None
    # From rescaled values to brightness in 0..1, where the file's own window is no straight line.
    curve: Curve | None = None
    inverted: bool = False
    # The range of stored values that fill the space around the image.
    padding: tuple[float, float] | None = None
    # True of an 8-bit picture, which is shown as it is however dark.
    finished: bool = False
    # The pixels that a shutter leaves open. The others are black.
    visible: NDArray[np.bool_] | None = None
    turn: Turn = Turn()  # noqa: RUF009 (frozen)


def render(source: Slice, request: Request) -> Scan:
    if request.axis not in (None, source.header.plane, *source.view.axes):
        raise ImageError(f"cannot cut {request.axis} slices: that needs a NIfTI volume of known orientation")
    # Damaged files hold values that overflow. NumPy keeps this setting for each thread.
    with np.errstate(all="ignore"):
        if source.stored.ndim == 2:
            pixels, view = _grey(source, request.window)
        elif request.window is None:
            pixels, view = _colour(source), source.view
        else:
            raise ImageError("a window applies to greyscale images, and this one is in colour")
    if source.visible is not None:
        pixels = pixels * (source.visible if pixels.ndim == 2 else source.visible[..., None])
    picture = source.turn.picture(_with_square_pixels(Image.fromarray(pixels), source.aspect))
    return Scan(picture, source.header, view, source.may_identify, source.exam)


def _grey(source: Slice, asked: Window | None) -> tuple[NDArray[np.uint8], View]:
    def rescaled(stored: NDArray[Any]) -> NDArray[np.float64]:
        values = stored.astype(np.float64)
        if source.rescale:
            values = source.rescale(values)
        if source.padding:
            values[(stored >= source.padding[0]) & (stored <= source.padding[1])] = np.nan
        return values

    sample = _finite(rescaled(_sample(source)))
    hounsfield = looks_like_hounsfield(sample) if source.hounsfield is None else source.hounsfield
    if isinstance(asked, str) and source.hounsfield is False:
        raise ImageError(f"the {asked} window needs CT values in Hounsfield units; give CENTRE,WIDTH instead")
    if not _has_useful_window(source, sample):
        source = replace(source, window=None, curve=None)
    default = source.window or _default_window(source, sample, hounsfield)
    window = WINDOWS[asked] if isinstance(asked, str) else asked or default

    def shown(stored: NDArray[Any]) -> NDArray[np.uint8]:
        values = rescaled(stored)
        level = source.curve(values) if source.curve and window == default else brightness(values, window)
        return _eight_bits(np.where(np.isnan(values), 0, 1 - level if source.inverted else level))

    view = replace(
        source.view,
        window=window,
        default_window=default,
        value_range=(float(sample.min()), float(sample.max())),
        hounsfield=hounsfield,
    )
    return _map_values(shown, source.stored), view


def _has_useful_window(source: Slice, sample: NDArray[np.float64]) -> bool:
    """False of a window left over from before the values were converted, or as wide as their type."""
    if source.window is None:
        return False
    # All but a few hot pixels.
    values = np.quantile(
        sample[:: 1 + sample.size // 20_000], np.linspace(0.0002, 0.9998, 9), method="nearest"
    )
    level = source.curve(values) if source.curve else brightness(values, source.window)
    return bool(values[0] == values[-1] or np.ptp(np.clip(level, 0, 1)) >= _LEAST_CONTRAST)


def _default_window(source: Slice, sample: NDArray[np.float64], hounsfield: bool) -> tuple[float, float]:
    # Fat and air are below 0, so a "CT" with no such value was already windowed by someone.
    if hounsfield and sample.min() < -50:
        return WINDOWS["soft-tissue"]
    # Eight-bit values are meant to be shown as they are, unless they are a mask's labels.
    if source.finished or (source.stored.dtype == np.uint8 and source.rescale is None and sample.max() >= 32):
        return spanning(0, 255)
    return fitted_window(sample)


def _colour(source: Slice) -> NDArray[np.uint8]:
    if source.stored.dtype == np.uint8:
        return source.stored
    sample = _finite(_sample(source).astype(np.float64))
    window = source.window if source.window and _has_useful_window(source, sample) else fitted_window(sample)
    return _map_values(
        lambda values: _eight_bits(brightness(values.astype(np.float64), window)), source.stored
    )


def _eight_bits(level: NDArray[np.float64]) -> NDArray[np.uint8]:
    return np.asarray(np.nan_to_num(np.clip(level, 0, 1)) * 255 + 0.5, np.uint8)


def _sample(source: Slice) -> NDArray[Any]:
    step = math.ceil(math.sqrt(source.stored.shape[0] * source.stored.shape[1] / _SAMPLE_PIXELS))
    sample = source.stored[::step, ::step]
    return sample if source.visible is None else sample[source.visible[::step, ::step]]


def _finite(values: NDArray[np.float64]) -> NDArray[np.float64]:
    # The bound also keeps the difference of two values finite.
    finite = values[np.abs(values) < 1e300]
    return finite if finite.size else np.zeros(1)


def _map_values(
    shown: Callable[[NDArray[Any]], NDArray[np.uint8]], stored: NDArray[Any]
) -> NDArray[np.uint8]:
    """Works in bands, and by look-up table where that is smaller, so as to make no float copy."""
    if stored.dtype.kind in "iu" and stored.itemsize <= 2 and stored.size > 256**stored.itemsize:
        unsigned = np.dtype(f"u{stored.itemsize}")
        shown = shown(np.arange(256**stored.itemsize, dtype=unsigned).view(stored.dtype)).take
        stored = stored.view(unsigned)
    pixels = np.empty(stored.shape, np.uint8)
    rows = max(1, _BAND_PIXELS // stored.shape[1])
    for top in range(0, len(stored), rows):
        pixels[top : top + rows] = shown(stored[top : top + rows])
    return pixels


def _with_square_pixels(picture: Image.Image, aspect: float) -> Image.Image:
    if not 1 / _MOST_STRETCH <= aspect <= _MOST_STRETCH or abs(aspect - 1) < 0.01:
        return picture
    size = round(picture.width * max(1, 1 / aspect)), round(picture.height * max(1, aspect))
    limits.check_size(*size)
    return picture.resize(size, Image.Resampling.BICUBIC)
