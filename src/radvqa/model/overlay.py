"""Draw an evidence grid on its picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin

_COLOUR, _OPACITY = (255, 140, 0), 0.55
_PANEL, _CAPTION = 512, 48
_SIGNATURE = ("Software", "radvqa evidence")


def draw_evidence(picture: Image.Image, grid: NDArray[np.float32]) -> Image.Image:
    # Squared, so that weak evidence leaves the anatomy clear.
    cells = Image.fromarray((255 * _OPACITY * grid**2).astype(np.uint8))
    opacity = cells.resize(picture.size, Image.Resampling.BICUBIC)
    return Image.composite(Image.new("RGB", picture.size, _COLOUR), picture.convert("RGB"), opacity)


def save_panels(
    picture: Image.Image, grids: Sequence[NDArray[np.float32]], captions: Sequence[str], path: Path
) -> None:
    # `ImageOps.contain` fails where a side would round to nothing.
    width, height = (max(1, round(side * _PANEL / max(picture.size))) for side in picture.size)
    picture = picture.resize((width, height))
    sheet = Image.new("RGB", (_PANEL * len(grids), picture.height + _CAPTION))
    for index, (grid, caption) in enumerate(zip(grids, captions, strict=True)):
        panel = ImageOps.expand(draw_evidence(picture, grid), (0, 0, _PANEL - picture.width, _CAPTION))
        ImageDraw.Draw(panel).text((6, picture.height + 4), caption, font=ImageFont.load_default(16))
        sheet.paste(panel, (index * _PANEL, 0))
    notes = PngImagePlugin.PngInfo()
    notes.add_text(*_SIGNATURE)
    sheet.save(path, "PNG", pnginfo=notes)


def may_write(path: Path) -> bool:
    """Only our own earlier picture is replaced, so a slip cannot cost the user an image."""
    if not path.exists():
        return True
    try:
        with Image.open(path) as existing:
            return _SIGNATURE in existing.info.items()
    except OSError:
        return False
