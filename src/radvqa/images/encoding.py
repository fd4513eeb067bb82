"""Pictures as bytes, for pages and replies."""

import base64
import io

from PIL import Image

from radvqa.images.scan import Scan


def encode_png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def thumbnail(scan: Scan, side: int) -> str | None:
    """A small JPEG in base64, or None if a name may be burned into the picture."""
    if scan.may_identify:
        return None
    picture = scan.reduced(side).copy()
    picture.thumbnail((side, side))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return base64.b64encode(file.getvalue()).decode()
