"""Blacking out text that is burned into a picture. This lessens leaks; it is no de-identification."""

import math
from collections.abc import Iterable

from PIL import Image

from radvqa.images import Scan
from radvqa.pairs import Box

__all__ = ["black_out", "find_text", "redact"]


def find_text(image: Image.Image | Scan) -> tuple[Box, ...]:
    """A box for each line of text but lone side markers. Safe to call from several threads."""
    from radvqa.redaction.text import text_boxes  # RapidOCR and OpenCV load only when they are needed

    return text_boxes(_picture(image))


def black_out(picture: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """A copy with `boxes` painted over, rounded outward, and without the comments that Pillow would save."""
    copy = picture.copy()
    copy.info = {}
    width, height = copy.size
    for left, top, right, bottom in boxes:
        corners = int(left * width), int(top * height), math.ceil(right * width), math.ceil(bottom * height)
        copy.paste("black", corners)
    return copy


def redact(image: Image.Image | Scan) -> tuple[Image.Image, tuple[Box, ...]]:
    """The picture with its text blacked out, and where that was."""
    boxes = find_text(image)
    return black_out(_picture(image), boxes), boxes


def _picture(image: Image.Image | Scan) -> Image.Image:
    return image.picture if isinstance(image, Scan) else image
