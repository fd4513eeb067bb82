"""Blacking out text that is burned into a picture. This lessens leaks; it is no de-identification."""

from PIL import Image

from radvqa.images import Scan
from radvqa.pairs import Box
from radvqa.redaction.painting import black_out

__all__ = ["black_out", "find_text", "redact"]


def find_text(image: Image.Image | Scan) -> tuple[Box, ...]:
    """A box for each line of text but lone side markers. Safe to call from several threads."""
    from radvqa.redaction.text import text_boxes  # RapidOCR and OpenCV load only when they are needed

    if isinstance(image, Scan) and (turn := image.view.turn):
        # Turning a slice the standard way up has mirrored or upended its text.
        return tuple(map(turn.box, text_boxes(turn.inverse.picture(image.picture))))
    return text_boxes(_picture(image))


def redact(image: Image.Image | Scan) -> tuple[Image.Image, tuple[Box, ...]]:
    """The picture with its text blacked out, and where that was."""
    boxes = find_text(image)
    return black_out(_picture(image), boxes), boxes


def _picture(image: Image.Image | Scan) -> Image.Image:
    return image.picture if isinstance(image, Scan) else image
