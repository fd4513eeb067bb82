import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from radvqa.datasets.duplicates import duplicate_groups, fingerprint


def tissue(seed):
    return np.random.default_rng(seed).normal(size=(30, 30))


def body(texture):
    """Every body has the same outline."""
    inside = Image.fromarray((130 + 30 * texture).clip(20, 255).astype(np.uint8)).resize((256, 256))
    outline = Image.new("L", (256, 256))
    ImageDraw.Draw(outline).ellipse((50, 30, 206, 226), fill=255)
    return Image.composite(inside, outline, outline)


def resaved(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=40)
    return Image.open(file)


def groups(*pictures):
    return duplicate_groups([fingerprint(picture) for picture in pictures]).tolist()


@pytest.mark.parametrize(
    "change",
    [
        resaved,
        lambda picture: picture.resize((100, 140)),
        lambda picture: picture.convert("RGB"),
        lambda picture: picture.point(lambda grey: 1.6 * (grey - 50)),
    ],
)
def test_a_changed_copy_is_a_duplicate_and_another_body_is_not(change):
    assert groups(body(tissue(0)), body(tissue(1)), change(body(tissue(0)))) == [0, 1, 0]


def test_neighbouring_slices_chain_in_any_order():
    slices = [body(np.cos(turn) * tissue(0) + np.sin(turn) * tissue(1)) for turn in (0, 1.6, 0.4, 1.2, 0.8)]
    assert groups(*slices[:2]) == [0, 1]
    assert groups(*slices) == [0] * 5


def test_flat_pictures_and_no_pictures():
    assert groups(*(Image.new("L", (70, 50), grey) for grey in (0, 0, 200, 201))) == [0, 1, 2, 3]
    assert groups() == []


def test_groups_span_blocks():
    vectors = np.random.default_rng(0).normal(size=(1100, 200)) / 200**0.5
    vectors[-1] = vectors[3]
    assert duplicate_groups(vectors).tolist() == [*range(1099), 3]
