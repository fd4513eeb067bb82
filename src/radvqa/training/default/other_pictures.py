"""Pictures that are not radiology images: crops of photographs that libraries ship, and drawn ones."""

import random
import string
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

_ELSEWHERE = {
    "china.jpg": files("sklearn.datasets") / "images",
    "flower.jpg": files("sklearn.datasets") / "images",
    "grace_hopper.jpg": files("matplotlib") / "mpl-data" / "sample_data",
}
_PHOTOGRAPHS = (
    *(
        "astronaut.png",
        "brick.png",
        "camera.png",
        "chelsea.png",
        "clock_motion.png",
        "coffee.png",
        "coins.png",
    ),
    *("grass.png", "gravel.png", "hubble_deep_field.jpg", "ihc.png", "logo.png", "moon.png", "horse.png"),
    *("motorcycle_left.png", "page.png", "retina.jpg", "rocket.jpg", "text.png"),
)
_SCENES = (
    "astronaut.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "motorcycle_left.png",
    "rocket.jpg",
    *_ELSEWHERE,
)
_SIDE = 320

Colour = tuple[int, int, int]


def other_pictures(count: int, size: int, seed: int) -> np.ndarray:
    rng = random.Random(seed)
    makers = (
        *(_photograph, _photograph, _photograph, _cut_out, _object, _object, _lit_solid),
        *(_shapes, _page, _chart, _noise, _wash),
    )
    pictures = []
    for _ in range(count):
        picture = rng.choice(makers)(rng)
        # Grey and dark, so that neither colour nor brightness is what gives them away.
        if rng.random() < 0.55:
            picture = picture.convert("L").convert("RGB")
        if rng.random() < 0.15:
            picture = ImageOps.invert(picture)
        pictures.append(np.asarray(picture.resize((size, size), Image.Resampling.BILINEAR)))
    return np.stack(pictures)


@cache
def _open(name: str) -> Image.Image:
    with (_ELSEWHERE.get(name, files("skimage.data")) / name).open("rb") as file:
        return Image.open(file).convert("RGB")


def _colour(rng: random.Random) -> Colour:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)


def _canvas(rng: random.Random) -> Image.Image:
    return Image.new("RGB", (_SIDE, _SIDE), rng.choice(("white", "white", "black", _colour(rng))))


def _points(rng: random.Random, count: int) -> list[tuple[float, float]]:
    return [(rng.uniform(0, _SIDE), rng.uniform(0, _SIDE)) for _ in range(count)]


def _photograph(rng: random.Random) -> Image.Image:
    source = _open(rng.choice(_PHOTOGRAPHS + 2 * _SCENES))
    width, height = (side * rng.uniform(0.25, 1) for side in source.size)
    left, top = rng.uniform(0, source.width - width), rng.uniform(0, source.height - height)
    crop = source.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, (left, top, left + width, top + height))
    return crop.rotate(rng.choice((0, 0, 0, 90, 180, 270)))


def _cut_out(rng: random.Random) -> Image.Image:
    """An object on a plain ground, which is how a slice looks from afar."""
    outline = Image.new("L", (_SIDE, _SIDE))
    if rng.random() < 0.5:
        ImageDraw.Draw(outline).polygon(_points(rng, rng.randint(5, 12)), fill=255)
    else:
        margins = [rng.uniform(0, 0.25) * _SIDE for _ in range(4)]
        ImageDraw.Draw(outline).ellipse((*margins[:2], _SIDE - margins[2], _SIDE - margins[3]), fill=255)
    ground = _canvas(rng) if rng.random() < 0.5 else Image.new("RGB", outline.size)
    return Image.composite(rng.choice((_photograph, _photograph, _shapes))(rng), ground, outline)


def _outline(rng: random.Random) -> Image.Image:
    """A soft, irregular blob near the middle, from 0 outside to 255 at its core."""
    layer = Image.new("L", (_SIDE, _SIDE))
    for _ in range(rng.randint(1, 6)):
        ends = [(rng.gauss(_SIDE / 2, 55), rng.gauss(_SIDE / 2, 55)) for _ in range(3)]
        ImageDraw.Draw(layer).line(ends, 255, rng.randint(15, 110), joint="curve")
    return layer.filter(ImageFilter.BoxBlur(rng.uniform(4, 14)))


def _object(rng: random.Random) -> Image.Image:
    """The bright parts of a photograph, or an irregular piece of it, on black."""
    picture = _photograph(rng)
    if rng.random() < 0.4:
        brightness = ImageOps.equalize(picture.convert("L").filter(ImageFilter.BoxBlur(rng.uniform(1, 8))))
        mask = ImageChops.multiply(brightness, _outline(rng).point(lambda value: 8 * value))
    else:
        mask = _outline(rng)
    return Image.composite(
        picture, Image.new("RGB", picture.size), mask.point(lambda value: 12 * (value - 118))
    )


def _lit_solid(rng: random.Random) -> Image.Image:
    """A smooth, shaded thing on black, as in a drawing or a product photograph."""
    outline = _outline(rng)
    down, across = np.gradient(
        np.asarray(outline.filter(ImageFilter.GaussianBlur(rng.uniform(3, 12))), float)
    )
    light = rng.uniform(90, 200) + rng.uniform(-25, 25) * down + rng.uniform(-25, 25) * across
    solid = Image.fromarray(light.clip(0, 255).astype(np.uint8)).convert("RGB")
    solid = Image.blend(solid, rng.choice((_photograph, _shapes))(rng), rng.uniform(0, 0.5))
    return Image.composite(
        solid, Image.new("RGB", solid.size), outline.point(lambda value: 255 * (value > 127))
    )


def _shapes(rng: random.Random) -> Image.Image:
    picture = _canvas(rng)
    draw = ImageDraw.Draw(picture)
    for x, y in _points(rng, rng.choice((3, 10, 40, 300))):
        across, down = (min(6 / rng.uniform(0.03, 1), 120) for _ in "xy")
        shape = rng.choice((draw.ellipse, draw.rectangle))
        shape((x - across, y - down, x + across, y + down), _colour(rng), rng.choice((None, "black")))
    return picture.filter(ImageFilter.GaussianBlur(rng.choice((0, 0, 1, 4))))


def _write(
    picture: Image.Image, rng: random.Random, place: tuple[float, float], words: int, size: int
) -> None:
    text = " ".join(
        "".join(rng.choices(string.ascii_lowercase + "0123", k=rng.randint(1, 9))) for _ in range(words)
    )
    ink = "black" if np.asarray(picture.crop((0, 0, 1, 1))).mean() > 110 else "white"
    ImageDraw.Draw(picture).text(place, text, fill=ink, font=ImageFont.load_default(size))


def _page(rng: random.Random) -> Image.Image:
    picture, size = _canvas(rng), rng.choice((6, 8, 10, 14, 24))
    for top in range(10, rng.randint(60, _SIDE), int(size * rng.uniform(1.2, 2.5))):
        _write(picture, rng, (12, top), rng.randint(1, 12), size)
    return picture


def _chart(rng: random.Random) -> Image.Image:
    picture = _canvas(rng)
    draw = ImageDraw.Draw(picture)
    for x, y in _points(rng, rng.randint(0, 8)):
        draw.rectangle((x, y, x + rng.uniform(10, 70), rng.choice((y + 25, _SIDE))), _colour(rng), "gray")
    for _ in range(rng.randint(1, 4)):
        points = _points(rng, rng.randint(2, 30))
        if rng.random() < 0.7:
            points.sort()
        draw.line(points, _colour(rng), rng.randint(1, 3))
    for place in _points(rng, rng.randint(0, 8)):
        _write(picture, rng, place, 1, 11)
    return picture


def _noise(rng: random.Random) -> Image.Image:
    cells = rng.choice((4, 8, 24, 64, 160, _SIDE))
    values = np.random.default_rng(rng.randrange(2**32)).normal(128, rng.uniform(10, 90), (cells, cells, 3))
    resample = rng.choice((Image.Resampling.BICUBIC, Image.Resampling.NEAREST))
    return Image.fromarray(values.clip(0, 255).astype(np.uint8)).resize((_SIDE, _SIDE), resample)


def _wash(rng: random.Random) -> Image.Image:
    """Blank, or a smooth gradient."""
    if rng.random() < 0.4:
        return _canvas(rng)
    gradient = rng.choice((Image.linear_gradient, Image.radial_gradient))("L").rotate(
        rng.choice((0, 90, 180))
    )
    return ImageOps.colorize(gradient, _colour(rng), _colour(rng)).resize((_SIDE, _SIDE))
