"""The arrow that points at a question's mark."""

import numpy as np
from PIL import Image, ImageDraw

from radvqa.results import Point

_COLOUR = (255, 214, 0)
_DIRECTIONS = np.exp(1j * np.pi / 4 * np.array([1, 3, 5, 7, 0, 2, 4, 6]))  # slanting ones stand out more
# As fractions of the picture's longer side. The tip stops short, so that the spot itself stays in sight.
_GAP, _HEAD, _LENGTH = 0.008, 0.04, 0.12
_HEAD_WIDTH, _SHAFT_WIDTH = 0.012, 0.004
_SMOOTHING = 4


def with_arrow(picture: Image.Image, mark: Point) -> Image.Image:
    """A colour copy of the picture with an outlined arrow, which shows on any grey."""
    side = max(picture.size)
    spot = complex(mark[0] * picture.width, mark[1] * picture.height)
    direction = _direction(picture, spot)
    half = [complex(_HEAD, _HEAD_WIDTH), complex(_HEAD, _SHAFT_WIDTH), complex(_LENGTH, _SHAFT_WIDTH)]
    outline = [_GAP, *half, *(corner.conjugate() for corner in reversed(half))]
    # Pillow's polygons have jagged edges, so the arrow is drawn large, on a patch around the spot.
    reach = round(1.1 * _LENGTH * side) + 2
    origin = complex(round(spot.real) - reach, round(spot.imag) - reach)
    corners = [(spot - origin + corner * direction * side) * _SMOOTHING for corner in outline]
    places = [(corner.real, corner.imag) for corner in corners]
    patch = Image.new("RGBA", (2 * reach * _SMOOTHING,) * 2)
    draw = ImageDraw.Draw(patch)
    draw.line([*places, *places[:2]], "black", max(round(_SHAFT_WIDTH * side * _SMOOTHING), 1), "curve")
    draw.polygon(places, _COLOUR)
    patch = patch.reduce(_SMOOTHING)
    marked = picture.convert("RGB")
    marked.paste(patch, (int(origin.real), int(origin.imag)), patch)
    return marked


def _direction(picture: Image.Image, spot: complex) -> complex:
    """The way that stays within the picture and crosses least of what looks like the marked structure."""
    grey = np.asarray(picture.convert("L"))
    paths = spot + _DIRECTIONS[:, None] * np.linspace(0, _LENGTH, 25) * max(picture.size)
    rows, columns = paths.imag.clip(0, picture.height - 1), paths.real.clip(0, picture.width - 1)
    outside = (abs(rows - paths.imag) > 1) | (abs(columns - paths.real) > 1)
    shades = grey[rows.astype(int), columns.astype(int)].astype(float)
    alike = abs(shades - np.median(shades[:, :2])) < 20
    return complex(_DIRECTIONS[np.argmin(100 * outside.sum(1) + alike.sum(1))])
