import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from radvqa.redaction import find_text, ocr, redact


def film(*texts, size=(320, 240), letters=18):
    """A smooth grey picture with white text."""
    pixels = np.random.default_rng(0).integers(20, 120, (5, 5), np.uint8)
    picture = Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)
    for place, text in texts:
        ImageDraw.Draw(picture).text(place, text, 255, ImageFont.load_default(letters))
    return picture


def ink(picture):
    return int((np.asarray(picture.convert("L")) > 180).sum())


@pytest.mark.parametrize(
    "turn",
    [
        lambda p: p,
        ImageOps.mirror,
        ImageOps.flip,
        lambda p: p.rotate(90, expand=True),
        lambda p: p.convert("RGB"),
    ],
    ids=["upright", "mirrored", "flipped", "sideways", "colour"],
)
def test_a_name_is_blacked_out_and_little_else(turn):
    picture = turn(film(((0, 0), "DOE, JANE 1234567"), ((200, 215), "Richard Roe")))
    redacted, boxes = redact(picture)
    assert (ink(picture) > 300, ink(redacted), len(boxes)) == (True, 0, 2)
    assert (np.asarray(redacted) != np.asarray(picture)).mean() < 0.15


@pytest.mark.parametrize("marker", ["L", "R", "RT", "LEFT"])
def test_a_lone_side_marker_stays(marker):
    assert find_text(film(((250, 30), marker), letters=24)) == ()


def test_a_name_of_two_letters_is_no_side_marker():
    assert ink(redact(film(((250, 30), "LI"), ((30, 150), "Wu"), letters=24))[0]) == 0


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (2, 900), (320, 240)])
def test_a_picture_without_text_is_left_alone(size):
    assert find_text(film(size=size)) == ()


def test_nothing_is_downloaded_or_printed(monkeypatch, capfd):
    def refuse(*_, **__):
        raise AssertionError("the network was tried")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    ocr._engine.cache_clear()
    assert (len(find_text(film(((9, 9), "Doe")))), find_text(film())) == (1, ())
    assert capfd.readouterr() == ("", "")


def test_asking_labelling_and_importing_load_no_ocr():
    code = (
        "import sys, radvqa.cli.ask, radvqa.cli.label, radvqa.exports, radvqa.redaction;"
        "sys.exit(bool({'rapidocr', 'cv2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
