"""Changed pictures and other file formats"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from benchmarks.model_card.labels import FACTS, guess_of, text_of
from benchmarks.model_card.scores import Table, estimate, percent, sample, share
from radvqa import Cause
from tests.images.builders import write_dicom, write_picture_as_nifti

CHANGED_IMAGES, SAVED_IMAGES = 100, 30
COMPARED_FACTS = ("modality", "sequence", "plane", "part", "organ")


def _windowed(picture, black, white):
    return picture.point(lambda value: round(255 * min(max((value - black) / (white - black), 0), 1)))


def _annotated(picture):
    """A viewer's text in each corner, and a measurement."""
    picture = picture.convert("RGB")
    draw, (width, height) = ImageDraw.Draw(picture), picture.size
    corners = {"la": (0.02, 0.02), "ra": (0.98, 0.02), "ld": (0.02, 0.98), "rd": (0.98, 0.98)}
    texts = (
        "ANONYMOUS\nID 000123\n054Y",
        "GENERAL HOSPITAL\n2001-02-03\n10:42",
        "Se 3\nIm 17/40",
        "W 350 L 40\n120%",
    )
    for (anchor, (x, y)), text in zip(corners.items(), texts, strict=True):
        draw.multiline_text(
            (x * width, y * height), text, "white", anchor=anchor, font_size=max(8, height // 28)
        )
    draw.line((0.4 * width, 0.45 * height, 0.6 * width, 0.55 * height), "yellow", max(1, width // 200))
    draw.text((0.61 * width, 0.55 * height), "42.1 mm", "yellow", font_size=max(8, height // 28))
    return picture


def _middle(picture, width, height):
    return picture.crop(
        [
            round(side * (1 + sign * kept) / 2)
            for sign in (-1, 1)
            for side, kept in zip(picture.size, (width, height), strict=True)
        ]
    )


CHANGES = {
    "none": lambda picture: picture,
    "narrow window": lambda picture: _windowed(picture, 50, 180),
    "wide window": lambda picture: _windowed(picture, -120, 400),
    "inverted": ImageOps.invert,
    "black border, a quarter of the width": lambda picture: ImageOps.expand(
        picture, picture.width // 4, "black"
    ),
    "white border, a tenth": lambda picture: ImageOps.expand(picture, picture.width // 10, "white"),
    "text and a measurement": _annotated,
    "on a 16:9 screen": lambda picture: ImageOps.pad(picture, (960, 540), color="black"),
    "cropped to 60% of the height": lambda picture: _middle(picture, 1, 0.6),
    "turned a quarter": lambda picture: picture.transpose(Image.Transpose.ROTATE_90),
    "128 px": lambda picture: ImageOps.contain(picture, (128, 128)),
    "64 px": lambda picture: ImageOps.contain(picture, (64, 64)),
}


def report(card):
    yield _changes(card)
    yield _formats(card)


def _changes(card):
    pictures = sample(card.pictures, min(CHANGED_IMAGES, card.options.limit or CHANGED_IMAGES))
    cases = [(picture, fact) for picture in pictures for fact in COMPARED_FACTS if picture.of(fact)]
    reduced = {picture: card.scan(picture.path).reduced(512) for picture in pictures}

    def figures(change):
        labels = {picture: card.model.label(change(reduced[picture])) for picture in pictures}
        given = [(picture, fact) for picture, fact in cases if text_of(labels[picture], fact)]

        def right(case):
            picture, fact = case
            return guess_of(labels[picture], fact) in picture.of(fact)

        return (
            percent(estimate(cases, right, lambda case: case[0].name)),
            *(share([case for case in cases if case[1] == fact], right) for fact in COMPARED_FACTS),
            *(f"{100 * len(given) / len(cases):.1f}", share(given, right)),
            share(labels.values(), lambda found: found.modality.cause == Cause.NOT_RADIOLOGY),
        )

    titles = (FACTS[fact][1] for fact in COMPARED_FACTS)
    return Table(
        f"{len(cases)} labels of {len(pictures)} changed images",
        ("Change", "Best guess", *titles, "Answered", "Right when answered", "Not radiology"),
        [(name, *figures(change)) for name, change in CHANGES.items()],
        "The code that changes them shares nothing with training's.",
    )


def _save_in_formats(picture, folder):
    """The JPEG, and its decoded pixels in the other formats."""
    picture.save(folder / "a.jpg", quality=95)
    pixels = np.asarray(Image.open(folder / "a.jpg")).astype(np.uint16)
    Image.fromarray(pixels * 257).save(folder / "a.png", compress_level=1)
    deep, window = pixels * 16, {"WindowCenter": 2040.5, "WindowWidth": 4081}
    return folder / "a.jpg", {
        "16-bit PNG": folder / "a.png",
        "DICOM": write_dicom(folder / "a.dcm", deep, **window),
        "DICOM with no window": write_dicom(folder / "b.dcm", deep),
        "MONOCHROME1 DICOM": write_dicom(folder / "c.dcm", 4080 - deep, photometric="MONOCHROME1", **window),
        "NIfTI": write_picture_as_nifti(folder / "a.nii", deep.astype(np.int16)),
    }


def _formats(card):
    pairs, count = {}, min(SAVED_IMAGES, card.options.limit or SAVED_IMAGES)
    with tempfile.TemporaryDirectory() as folder:
        for picture in sample(card.pictures, count):
            jpeg, others = _save_in_formats(card.scan(picture.path).reduced(512).convert("L"), Path(folder))
            expected = card.model.label(jpeg)
            for name, other in others.items():
                pairs.setdefault(name, []).append((expected, card.model.label(other)))

    def differing(some, differ):
        return sum(any(differ(first, second, fact) for fact in COMPARED_FACTS) for first, second in some)

    def other_guess(first, second, fact):
        return guess_of(first, fact) != guess_of(second, fact)

    def one_declines(first, second, fact):
        return (text_of(first, fact) is None) != (text_of(second, fact) is None)

    def other_answer(first, second, fact):
        return bool(text_of(first, fact) and text_of(second, fact)) and other_guess(first, second, fact)

    return Table(
        f"{count} pictures in other formats: how many have a label that differs from the JPEG's",
        ("Format", "Another answer", "Only one declines", "Another guess"),
        [
            (name, *(differing(some, differ) for differ in (other_answer, one_declines, other_guess)))
            for name, some in pairs.items()
        ],
    )
