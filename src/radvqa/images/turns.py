"""The eight ways to turn or mirror a picture, and where each takes a point or a box."""

from dataclasses import dataclass
from typing import Self

from PIL import ExifTags, Image


@dataclass(frozen=True)
class Turn:
    """Swap rows with columns, then mirror left to right, then top to bottom. False if it does none of them.

    Points and boxes are fractions of the picture, from its top left.
    """

    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def __bool__(self) -> bool:
        return self.transposed or self.flip_x or self.flip_y

    @property
    def inverse(self) -> Self:
        return type(self)(True, self.flip_y, self.flip_x) if self.transposed else self

    def picture(self, picture: Image.Image) -> Image.Image:
        for wanted, step in (
            (self.transposed, Image.Transpose.TRANSPOSE),
            (self.flip_x, Image.Transpose.FLIP_LEFT_RIGHT),
            (self.flip_y, Image.Transpose.FLIP_TOP_BOTTOM),
        ):
            if wanted:
                picture = picture.transpose(step)
        return picture

    def point(self, point: tuple[float, float]) -> tuple[float, float]:
        x, y = point[::-1] if self.transposed else point
        return 1 - x if self.flip_x else x, 1 - y if self.flip_y else y

    def box(self, box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        (x0, y0), (x1, y1) = self.point(box[:2]), self.point(box[2:])
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


_EXIF_TURNS = {
    2: Turn(flip_x=True),
    3: Turn(flip_x=True, flip_y=True),
    4: Turn(flip_y=True),
    5: Turn(transposed=True),
    6: Turn(transposed=True, flip_x=True),
    7: Turn(transposed=True, flip_x=True, flip_y=True),
    8: Turn(transposed=True, flip_y=True),
}


def upright(image: Image.Image) -> Image.Image:
    """`ImageOps.exif_transpose` also rewrites the other tags, and fails on a sound picture if one is odd."""
    image.load()
    return _EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), Turn()).picture(image)
