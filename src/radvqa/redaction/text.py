"""Finding the lines of text in a picture. What they say is never kept or shown."""

import math
import re

import numpy as np
from PIL import Image, ImageOps

from radvqa.pairs import Box
from radvqa.redaction import ocr

# The longer side at which the detector looks. Small text needs the first, and the second bounds the work.
_LEAST_SIDE, _MOST_SIDE = 736, 1920
_MOST_ENLARGEMENT = 2
_STRIDE = 32  # the detector's sides are multiples of this
_MARGIN = 8  # so that text at the picture's edge is not at the detector's
_SURE_DETECTION, _SURE_READING, _FAIR_READING = 0.7, 0.85, 0.4
_SIDE_MARKER = re.compile(".|lt|rt|left|right", re.IGNORECASE)


def text_boxes(picture: Image.Image) -> tuple[Box, ...]:
    side = max(picture.size)
    scale = min(max(side, _LEAST_SIDE), _MOST_SIDE, side * _MOST_ENLARGEMENT) / side
    width, height = (max(round(length * scale), 1) for length in picture.size)
    canvas = Image.new("RGB", (_padded(width), _padded(height)))
    canvas.paste(picture.convert("RGB").resize((width, height)), (_MARGIN, _MARGIN))
    boxes = []
    for corners, detection in ocr.detect(canvas):
        if _is_text(strip := _straightened(canvas, corners), detection):
            # The detector can clip a line's first or last letter.
            grow = np.array([0.4, 0.05] if strip.width >= strip.height else [0.05, 0.4]) * min(strip.size)
            edges = np.concatenate([corners.min(0) - grow, corners.max(0) + grow]) - _MARGIN
            left, top, right, bottom = (edges / ((width, height) * 2)).clip(0, 1).round(4).tolist()
            if left < right and top < bottom:
                boxes.append((left, top, right, bottom))
    return tuple(boxes)


def _is_text(strip: Image.Image, detection: float) -> bool:
    """The detector also fires on anatomy, such as ribs and bowel loops, which the recogniser cannot read."""
    # A long, level line needs no reading, so names in scripts that the recogniser lacks are found too.
    level = detection >= _SURE_DETECTION and strip.width >= 2.5 * strip.height
    if level and strip.width >= 5 * strip.height:  # longer than any side marker
        return True
    text, reading = _read(strip)
    letters = "".join(filter(str.isalnum, text))
    if reading >= _SURE_READING and letters:
        return not _SIDE_MARKER.fullmatch(letters) or (level and len(letters) == 1)
    slender = max(strip.size) >= 2 * min(strip.size)
    return level or (reading >= _FAIR_READING and len(set(letters)) >= (3 if slender else 5))


def _read(strip: Image.Image) -> tuple[str, float]:
    """The best reading. Text on a film can run upward, stand on its head, or be seen from behind."""
    if strip.height > 1.5 * strip.width:
        strip = strip.transpose(Image.Transpose.ROTATE_90)
    best = ocr.recognise(strip)
    for turned in (strip.rotate(180), ImageOps.mirror(strip)):
        if best[1] < _SURE_READING and strip.width > 1.5 * strip.height:
            best = max(best, ocr.recognise(turned), key=lambda reading: reading[1])
    return best


def _straightened(picture: Image.Image, corners: ocr.Corners) -> Image.Image:
    width, height = (max(round(math.dist(corners[0], corners[other])), 1) for other in (1, 3))
    quad = tuple(corners[[0, 3, 2, 1]].ravel().tolist())  # Pillow goes round the other way
    return picture.transform((width, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)


def _padded(length: int) -> int:
    return math.ceil((length + 2 * _MARGIN) / _STRIDE) * _STRIDE
