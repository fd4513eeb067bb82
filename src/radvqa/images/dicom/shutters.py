"""Display shutters, which hide a frame's edges in every viewer. Sites use them to cover names."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from radvqa.images.dicom.file import Attributes

_EDGES = ("LeftVertical", "UpperHorizontal", "RightVertical", "LowerHorizontal")
_FARTHEST = 2**17


def left_visible(frame: Attributes, shape: tuple[int, ...], aspect: float) -> NDArray[np.bool_] | None:
    """The pixels inside every shutter, or None if there is none. One that is shut tight is a placeholder."""
    visible = None
    for name in dict.fromkeys(frame.words("ShutterShape")):
        opening = Image.new("1", (shape[1], shape[0]))
        _draw(ImageDraw.Draw(opening), name, frame, aspect)
        inside = np.asarray(opening)
        if inside.any(axis=0).sum() > 1 and inside.any(axis=1).sum() > 1:
            visible = inside if visible is None else visible & inside
    return visible


def _draw(draw: ImageDraw.ImageDraw, name: str, frame: Attributes, aspect: float) -> None:
    def places(keyword: str) -> list[float]:
        """DICOM counts from 1, and gives a row before its column."""
        return [max(-_FARTHEST, min(number - 1, _FARTHEST)) for number in frame.numbers(keyword)]

    if name == "RECTANGULAR":
        edges = [place for edge in _EDGES for place in places(f"Shutter{edge}Edge")]
        if len(edges) == 4:
            (left, right), (top, bottom) = sorted(edges[::2]), sorted(edges[1::2])
            draw.rectangle((left, top, right, bottom), fill=1)
    elif name == "CIRCULAR":
        centre, radius = places("CenterOfCircularShutter"), frame.number("RadiusOfCircularShutter") or 0
        if len(centre) == 2 and radius > 0:
            (y, x), wide, high = centre, min(radius, _FARTHEST), min(radius / aspect, _FARTHEST)
            draw.ellipse((x - wide, y - high, x + wide, y + high), fill=1)
    elif name == "POLYGONAL" and len(corners := places("VerticesOfThePolygonalShutter")) >= 6:
        draw.polygon(list(zip(corners[1::2], corners[::2], strict=False)), fill=1)
