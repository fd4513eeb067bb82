"""Windows: which range of a greyscale image's values is spread from black to white."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from radvqa.errors import ImageError

Window: TypeAlias = str | tuple[float, float]

# (centre, width) in Hounsfield units.
WINDOWS: dict[str, tuple[float, float]] = {
    "brain": (40, 80),
    "subdural": (75, 215),
    "stroke": (40, 40),
    "soft-tissue": (40, 400),
    "abdomen": (40, 400),
    "mediastinum": (50, 350),
    "liver": (60, 150),
    "lung": (-600, 1500),
    "bone": (400, 1800),
}


def parse_window(window: Window) -> Window:
    """Check a preset's name, a (centre, width) pair, or such a pair typed as "40,400"."""
    if isinstance(window, str) and (name := "-".join(window.lower().replace("_", " ").split())) in WINDOWS:
        return name
    try:
        centre, width = map(float, window.split(",") if isinstance(window, str) else window)
    except (TypeError, ValueError):
        raise ImageError(f"a window is CENTRE,WIDTH or one of {', '.join(WINDOWS)}; got {window!r}") from None
    if not (math.isfinite(centre) and 0 < width < math.inf):
        raise ImageError(f"a window needs a finite centre and a width above 0; got {window!r}")
    return centre, width


def spanning(low: float, high: float) -> tuple[float, float]:
    return low / 2 + high / 2, (high - low) or 1.0


def fitted_window(values: NDArray[np.float64]) -> tuple[float, float]:
    """The range of the values, less any far outliers such as a hot pixel or a metal clip."""
    least, low, high, most = np.percentile(values, (0, 0.1, 99.9, 100)).tolist()
    if low == high:
        return spanning(least, most if most > least else least + 1)
    margin = (high - low) / 4
    low, high = max(least, low - margin), min(most, high + margin)
    # Values that nearly fill a usual scale are a finished picture, whose contrast is kept.
    for white in (1, 255, 65535):
        if least >= 0 and most <= white and high - low >= 0.7 * white:
            return spanning(0, white)
    return spanning(low, high)


def looks_like_hounsfield(values: NDArray[np.float64]) -> bool:
    """A CT slice has air near -1000 and soft tissue near 0, with little between."""
    air, between, tissue = np.histogram(values, (-1100, -700, -200, 200))[0] / values.size
    return bool(air > 0.02 and tissue > 0.02 and between < air + tissue and between < 0.25)


def brightness(values: NDArray[Any], window: tuple[float, float]) -> NDArray[np.float64]:
    """0 at the window's lower edge and 1 at its upper edge, not clipped."""
    centre, width = window
    return np.asarray((values - centre) / width + 0.5)
