"""Finding the lines of text in a picture. What they say is never kept or shown."""

import math
import re

import numpy as np
from PIL import Image, ImageOps

from radvqa.pairs import Box
from radvqa.redaction import ocr
from radvqa.redaction.painting import black_out

# The longer side at which the detector looks. Small text needs the first, and the second bounds the work.
_LEAST_SIDE, _MOST_SIDE = 736, 1920
_MOST_ENLARGEMENT = 2
_BAND, _MOST_BAND_SIDE = 0.06, 3072
_STRIDE = 32  # the detector's sides are multiples of this
_MARGIN = 8  # so that text at the picture's edge is not at the detector's
_SURE_DETECTION, _SURE_READING, _FAIR_READING = 0.7, 0.85, 0.4
_LEAST_CONTRAST = 12  # in grey levels
_THICK = 0.15
_SIDE_MARKER = re.compile("lt|rt|left|right", re.IGNORECASE)


def text_boxes(picture: Image.Image) -> tuple[Box, ...]:
    picture = picture.convert("RGB")
    width, height = picture.size
    side = max(width, height)
    scale = min(max(side, _LEAST_SIDE), _MOST_SIDE, side * _MOST_ENLARGEMENT) / side
    boxes = _search(picture, (0, height), scale)
    # Viewers squeeze fine print against the top and bottom, so what is left there gets a closer look.
    rest, band = black_out(picture, boxes), math.ceil(_BAND * height)
    for rows in ((0, band), (height - band, height)):
        boxes += _search(rest, rows, min(2 * scale, _MOST_BAND_SIDE / side))
    return tuple(boxes)


def _search(picture: Image.Image, rows: tuple[int, int], scale: float) -> list[Box]:
    part = picture.crop((0, rows[0], picture.width, rows[1]))
    if np.ptp(np.asarray(part), axis=(0, 1)).max() < _LEAST_CONTRAST:
        return []
    width, height = (max(round(length * scale), 1) for length in part.size)
    canvas = Image.new("RGB", (_padded(width), _padded(height)))
    canvas.paste(part.resize((width, height)), (_MARGIN, _MARGIN))
    boxes = []
    for corners, detection in ocr.detect(canvas):
        strip = _straightened(canvas, corners)
        if _is_text(strip, detection, min(strip.size) / scale / max(picture.size)):
            # The detector can clip a line's first or last letter.
            grow = np.array([0.4, 0.05] if strip.width >= strip.height else [0.05, 0.4]) * min(strip.size)
            edges = (np.array([corners.min(0) - grow, corners.max(0) + grow]) - _MARGIN) / scale + (
                0,
                rows[0],
            )
            left, top, right, bottom = (edges / picture.size).clip(0, 1).round(4).ravel().tolist()
            if left < right and top < bottom:
                boxes.append((left, top, right, bottom))
    return boxes


def _is_text(strip: Image.Image, detection: float, thickness: float) -> bool:
    """The detector also fires on anatomy, such as ribs and bowel loops, which the recogniser cannot read.

    `thickness` is a share of the picture. The more a box would hide, the more proof it takes.
    """
    level = detection >= _SURE_DETECTION and strip.width >= 2.5 * strip.height and thickness < _THICK
    # A long, level line needs no reading, so names in scripts that the recogniser lacks are found too.
    if level and strip.width >= 6 * strip.height:
        return True
    text, reading = _read(strip)
    letters = "".join(filter(str.isalnum, text))
    if _SIDE_MARKER.fullmatch(letters):
        return False
    if thickness >= _THICK:
        return reading >= _SURE_READING and len(set(letters)) >= 4
    if level or reading >= _SURE_READING:
        return len(letters) >= 2
    return reading >= _FAIR_READING and len(set(letters)) >= 5


def _read(strip: Image.Image) -> tuple[str, float]:
    """The best reading. Text on a film can run upward, stand on its head, or be seen from behind."""
    if strip.height > 1.5 * strip.width:
        strip = strip.transpose(Image.Transpose.ROTATE_90)
    best = ocr.recognise(strip)
    for turned in (strip.rotate(180), ImageOps.mirror(strip), ImageOps.flip(strip)):
        if best[1] < _SURE_READING and strip.width > 1.5 * strip.height:
            best = max(best, ocr.recognise(turned), key=lambda reading: reading[1])
    return best


def _straightened(picture: Image.Image, corners: ocr.Corners) -> Image.Image:
    width, height = (max(round(math.dist(corners[0], corners[other])), 1) for other in (1, 3))
    quad = tuple(corners[[0, 3, 2, 1]].ravel().tolist())  # Pillow goes round the other way
    return picture.transform((width, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)


def _padded(length: int) -> int:
    return math.ceil((length + 2 * _MARGIN) / _STRIDE) * _STRIDE
