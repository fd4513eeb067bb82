"""Near duplicates: one picture re-saved, resized or re-windowed, and neighbouring slices of one series."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Films and slices of different people reach a correlation of about 0.6.
LEAST_CORRELATION = 0.65

_SIDE = 42
_BLOCK = 1024

Fingerprint = NDArray[np.float16]


def fingerprint(picture: Image.Image) -> Fingerprint:
    """A thumbnail's fine detail at even contrast, as a unit vector. A flat picture matches none.

    Coarse shading and the body's outline are left out, since any two chests or brains share them.
    """
    small = picture.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=4)
    grey = np.array(small)
    grey -= grey.min()
    inside = _blurred((grey > 0.03 * grey.max()).astype(np.float32), 1) ** 12
    detail = (grey - _blurred(grey, 1)) * inside
    contrast = np.sqrt(_blurred(detail**2, 2))
    even = (detail / (contrast + contrast.mean() / 2 + 1e-3))[1:-1, 1:-1].ravel()
    even -= even.mean()
    length = np.linalg.norm(even)
    unit: NDArray[np.float32] = even / length if length > 1 else np.zeros_like(even)
    return unit.astype(np.float16)


def duplicate_groups(fingerprints: Sequence[Fingerprint] | Fingerprint) -> NDArray[np.intp]:
    """A group number for each image, counted from 0 in order of appearance. Chains of neighbours are one."""
    vectors = np.asarray(fingerprints, dtype=np.float32)
    groups = np.arange(len(vectors))
    for start in range(0, len(vectors), _BLOCK):
        end = start + _BLOCK
        for row, alike in enumerate(vectors[start:end] @ vectors[:end].T >= LEAST_CORRELATION, start):
            linked = groups[:end][alike]
            if (linked != groups[row]).any():
                groups[np.isin(groups, linked)] = linked.min()
    return np.unique(groups, return_inverse=True)[1]


def _blurred(values: NDArray[np.float32], deviation: float) -> NDArray[np.float32]:
    return _gaussian(deviation) @ values @ _gaussian(deviation).T


@cache
def _gaussian(deviation: float) -> NDArray[np.float32]:
    distances = np.abs(np.arange(_SIDE)[:, None] - np.arange(_SIDE)) / deviation
    # The far tail would be subnormal numbers, which are slow.
    weights = np.where(distances <= 4, np.exp(-(distances**2) / 2), 0).astype(np.float32)
    kernel: NDArray[np.float32] = weights / weights.sum(axis=1, keepdims=True)
    return kernel
