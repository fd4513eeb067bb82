"""Painting boxes black."""

import math
from collections.abc import Iterable

from PIL import Image

from radvqa.pairs import Box


def black_out(picture: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """A copy with `boxes` painted over, rounded outward, and without the comments that Pillow would save."""
    copy = picture.copy()
    copy.info = {}
    width, height = copy.size
    for left, top, right, bottom in boxes:
        corners = int(left * width), int(top * height), math.ceil(right * width), math.ceil(bottom * height)
        copy.paste("black", corners)
    return copy
