"""Rendering each picture once: pixels only, under a neutral name, with its black-outs burned in."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from PIL import Image

from radvqa.cores import usable_cores
from radvqa.errors import ImageError
from radvqa.exports.arrow import with_arrow
from radvqa.files import file_hash
from radvqa.images import Scan
from radvqa.images.formats import naming_errors
from radvqa.pairs import ImageRef
from radvqa.pairs.image import digest
from radvqa.redaction import black_out, find_text
from radvqa.results import Point

SCREEN_SIDE = 1600

PictureSource = Callable[[ImageRef], Image.Image]


@dataclass
class Pictures:
    """By image key: the `names` of the files in `folder`, and the images that were not written.

    Each mark has a copy of its own with an arrow, named in `marked`, so that no other question shows it.
    """

    folder: Path
    names: dict[str, str] = field(default_factory=dict)
    marked: dict[tuple[str, Point | None], str] = field(default_factory=dict)
    withheld: dict[str, Path] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    redacted: set[str] = field(default_factory=set)


def render(
    images: dict[str, ImageRef],
    folder: Path,
    *,
    for_screen: bool,
    marks: Mapping[str, set[Point]],
    show_flagged: bool = False,
    keep_text: bool = False,
    picture_of: PictureSource | None = None,
) -> Pictures:
    """JPEGs that fit a screen, with arrows at the `marks` of each image; or for a dataset, plain PNGs."""
    folder.mkdir()
    pictures = Pictures(folder)
    hash_of = cache(file_hash)  # many slices can come from one volume

    def read(image: ImageRef) -> tuple[Image.Image | Scan, bool]:
        if picture_of:
            return picture_of(image), image.may_identify
        scan = image.read()
        if hash_of(image.path) != image.sha256:
            with naming_errors(str(image.path)):
                raise ImageError("the file has changed since its questions were written")
        return scan, scan.may_identify

    def render_one(key: str) -> None:
        image = images[key]
        cleared = image.accepted or show_flagged
        try:
            source, flagged = (None, True) if image.may_identify and not cleared else read(image)
        except ImageError as error:
            pictures.unreadable[key] = str(error)
            return
        if source is None or (flagged and not cleared):
            pictures.withheld[key] = image.path
            return
        text = () if keep_text else find_text(source) if image.text_boxes is None else image.text_boxes
        if text:
            pictures.redacted.add(key)
        picture = black_out(source.picture if isinstance(source, Scan) else source, image.blackout + text)
        pictures.names[key] = name = f"{key}.jpg" if for_screen else f"{key}.png"
        if for_screen:
            picture.thumbnail((SCREEN_SIDE, SCREEN_SIDE))
            picture.save(folder / name, quality=92)
            for mark in marks.get(key, ()):
                pictures.marked[key, mark] = name = f"{digest(key, mark)}.jpg"
                with_arrow(picture, mark).save(folder / name, quality=92, subsampling=0)
        else:
            picture.save(folder / name, compress_level=1)

    with ThreadPoolExecutor(min(usable_cores(), 4)) as pool:
        list(pool.map(render_one, images))
    return pictures
