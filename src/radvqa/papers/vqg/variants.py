"""Image augmentation (section 3.1). The paper gives no amounts, but its Table 1 has seven images for one."""

from collections.abc import Callable

from PIL import Image, ImageFilter, ImageOps

_DEGREES = 10
_SHIFT = 0.08
_BLUR = 0.006

VARIANTS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "original": lambda picture: picture,
    "flipped": ImageOps.mirror,
    "rotated-left": lambda picture: picture.rotate(_DEGREES, Image.Resampling.BILINEAR),
    "rotated-right": lambda picture: picture.rotate(-_DEGREES, Image.Resampling.BILINEAR),
    "shifted-right": lambda picture: picture.rotate(0, translate=(round(_SHIFT * picture.width), 0)),
    "shifted-down": lambda picture: picture.rotate(0, translate=(0, round(_SHIFT * picture.height))),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(_BLUR * max(picture.size))),
}
