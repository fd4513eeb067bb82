"""Where the evidence for an answer lies: hide each part of the image, and see how far the answer falls."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from radvqa.model.encoder import Features, ImageEncoder

CELLS, _SPAN = 6, 2  # a window of 2 x 2 cells slides over a grid of 6 x 6
_PLAIN_CONTRAST = 10  # grey levels
_WINDOWS = [
    np.s_[row : row + _SPAN, column : column + _SPAN] for row, column in np.ndindex(*2 * [CELLS - _SPAN + 1])
]


def hide(pixels: NDArray[np.uint8], cells: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Paint the marked cells of a grid in the image's mean colour, as training does."""
    rows, columns = (
        np.arange(side) * count // side for side, count in zip(pixels.shape, cells.shape, strict=False)
    )
    return np.where(cells[np.ix_(rows, columns)][..., None], pixels.mean((0, 1)).astype(np.uint8), pixels)


def _contrasts(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The spread of grey levels in each cell."""
    bands = np.array_split(pixels.mean(2), CELLS)
    return np.array([[cell.std() for cell in np.array_split(band, CELLS, axis=1)] for band in bands])


class Occluder:
    def __init__(self, encoder: ImageEncoder) -> None:
        self._encoder = encoder
        self._occluded = lru_cache(maxsize=2)(self._occlude)

    def evidence(self, features: Features, support: Callable[[Features], float]) -> NDArray[np.float32]:
        """A grid from 0 to 1. `support` gives the answer's probability from an image's features."""
        # In log-odds, since a sure answer stays near 1 however much of its evidence goes.
        chances = np.clip([support(seen) for seen in (features, *self._occluded(features))], 1e-9, 1 - 1e-9)
        odds = np.log(chances / (1 - chances))
        total, count = np.zeros((2, CELLS, CELLS))
        for window, fall in zip(_WINDOWS, odds[0] - odds[1:], strict=True):
            total[window] += fall
            count[window] += 1
        # A window's fall is shared among its cells, but a blank one holds no evidence.
        grid = np.maximum(total / count, 0) * np.minimum(_contrasts(features.pixels) / _PLAIN_CONTRAST, 1)
        scaled: NDArray[np.float32] = (grid / max(grid.max(), 1e-6)).astype(np.float32)
        return scaled

    def _occlude(self, features: Features) -> list[Features]:
        occluded = []
        for window in _WINDOWS:
            cells = np.zeros((CELLS, CELLS), bool)
            cells[window] = True
            occluded.append(self._encoder.encode(hide(features.pixels, cells)))
        return occluded
