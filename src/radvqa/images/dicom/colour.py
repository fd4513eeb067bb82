"""A colour frame's samples as RGB, whether they are stored so or as luminance and chrominance (YBR)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_CHROMINANCE_TO_RGB = np.array([[0, -0.344136, 1.772], [1.402, -0.714136, 0]], np.float32)
_SAMPLE_SIDE = 24
_BAND_ROWS = 256


def as_rgb(samples: NDArray[Any], bits: int, stream_is_ybr: bool | None, photometric: str) -> NDArray[Any]:
    """What the samples plainly are counts first, then the compressed stream's word, then the tag."""
    middle = 2 ** (bits - 1)
    verdicts = _plainly_ybr(samples, middle), stream_is_ybr, photometric in ("YBR_FULL", "YBR_FULL_422")
    if not next(verdict for verdict in verdicts if verdict is not None):
        return samples
    rgb = np.empty_like(samples)
    for top in range(0, len(samples), _BAND_ROWS):
        band = samples[top : top + _BAND_ROWS].astype(np.float32)
        colours = band[..., :1] + (band[..., 1:] - middle) @ _CHROMINANCE_TO_RGB
        rgb[top : top + _BAND_ROWS] = np.clip(colours + 0.5, 0, 2 * middle - 1)
    return rgb


def _plainly_ybr(samples: NDArray[Any], middle: int) -> bool | None:
    """Converters leave the tag stale. A scan is mostly grey, which read the wrong way is green and pink."""
    step = max(1, min(samples.shape[:2]) // _SAMPLE_SIDE)
    some, near = samples[::step, ::step].astype(np.float32), middle / 32
    grey_as_ybr = np.abs(some[..., 1:] - middle).max(axis=-1) <= near
    grey_as_rgb = np.ptp(some, axis=-1) <= near
    lead = float(grey_as_ybr.mean() - grey_as_rgb.mean())
    return lead > 0 if abs(lead) > 0.5 else None
