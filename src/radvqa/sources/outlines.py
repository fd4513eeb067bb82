"""Structures that people outlined, in a mask.png beside the image."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from radvqa.sources.declaration import concept_named
from radvqa.sources.record import Points

_SIDE, _LEAST_PIXELS, _PIXELS_A_POINT = 256, 12, 600


def read_outlines(image: Path, meanings: Mapping[str, str]) -> dict[str, NDArray[np.bool_]]:
    """A square mask for each outlined structure. One with no mask may still be in view."""
    path = image.with_name("mask.png")
    if not (meanings and path.is_file()):
        return {}
    with Image.open(path) as file:
        greys = np.asarray(file.convert("L").resize((_SIDE, _SIDE), Image.Resampling.NEAREST))
    masks: dict[str, NDArray[np.bool_]] = {}
    for grey, name in meanings.items():
        if (mask := greys == int(grey)).sum() >= _LEAST_PIXELS:
            masks[concept_named(name)] = masks.get(concept_named(name), mask) | mask
    return masks


def points_inside(masks: Mapping[str, NDArray[np.bool_]]) -> Points:
    """Two to four points a structure, away from its edge."""
    rng, points = np.random.default_rng(0), {}
    for concept, mask in masks.items():
        depth = np.asarray(Image.fromarray(mask).convert("L").filter(ImageFilter.BoxBlur(4))) * mask
        deep = np.argwhere(depth >= 0.9 * depth.max())
        chosen = (rng.choice(deep, min(4, 2 + int(mask.sum()) // _PIXELS_A_POINT)) + 0.5) / _SIDE
        points[concept] = tuple((float(x), float(y)) for y, x in chosen)
    return points
