"""Valid files of every kind that we read, and seeded ways to damage them."""

import gzip
import random

import numpy as np
from PIL import Image
from pydicom import uid
from pydicom.pixels import get_encoder

from tests.images.builders import AXIAL, encoded, item, phantom, write_dicom, write_nifti

SYNTAXES = {
    "explicit": uid.ExplicitVRLittleEndian,
    "implicit": uid.ImplicitVRLittleEndian,
    "big-endian": uid.ExplicitVRBigEndian,
    "deflated": uid.DeflatedExplicitVRLittleEndian,
    "rle": uid.RLELossless,
    "jpeg-ls": uid.JPEGLSLossless,
    "jpeg-2000": uid.JPEG2000Lossless,
    "lossless-jpeg": uid.JPEGLosslessSV1,
}
if not get_encoder(uid.JPEGLSLossless).is_available:  # pyjpegls has no wheel for the newest Pythons
    del SYNTAXES["jpeg-ls"]


def valid_files(folder):
    """The bytes of each kind of file, by name."""
    grey = phantom(48, 64)
    deep, colour = grey.astype(np.uint16) * 16, np.dstack([grey, grey[::-1], 255 - grey])
    stack = np.stack([deep, deep[::-1], deep // 2])
    exif = Image.Exif()
    exif[0x0112] = 6
    pages = {"save_all": True, "append_images": [Image.fromarray(deep[::-1])]}
    ct = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 40}
    ct |= {"WindowWidth": 400, "PixelSpacing": [1, 0.5], "ImageOrientationPatient": AXIAL}
    groups = [item(PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL)]) for _ in stack]

    def dicom(pixels, **options):
        return write_dicom(folder / "valid.dcm", pixels, **options).read_bytes()

    nifti = write_nifti(folder / "valid.nii", stack.T, np.diag([1, 1, 3, 1])).read_bytes()
    return {
        "jpeg": encoded(phantom(520, 600), "JPEG", exif=exif),
        "progressive jpeg": encoded(colour, "JPEG", progressive=True),
        "png": encoded(np.dstack([colour, grey]), "PNG"),
        "16-bit png": encoded(deep, "PNG"),
        "tiff": encoded(deep, "TIFF"),
        "lzw tiff": encoded(deep, "TIFF", compression="tiff_lzw", **pages),
        "bmp": encoded(grey, "BMP"),
        "gif": encoded(grey, "GIF"),
        "webp": encoded(colour, "WEBP"),
        **{f"{name} dicom": dicom(deep, syntax=syntax, **ct) for name, syntax in SYNTAXES.items()},
        "jpeg dicom": dicom(np.stack([colour] * 3), syntax=uid.JPEGBaseline8Bit),
        "enhanced dicom": dicom(stack, PerFrameFunctionalGroupsSequence=groups),
        "nifti": nifti,
        "gzipped nifti": gzip.compress(nifti, mtime=0),
    }


def damaged(data, seed):
    """Cut on every fourth seed; otherwise change, overwrite, drop or insert bytes, often in the header."""
    choose = random.Random(seed)
    if seed % 4 == 0:
        return data[: choose.randrange(len(data))]
    result = bytearray(data)
    for _ in range(choose.choice((1, 1, 2, 8))):
        at = choose.randrange(min(len(result), choose.choice((150, 1000, len(result)))))
        removed, added = choose.choice(
            (
                (1, choose.randbytes(1)),
                (1, choose.randbytes(1)),
                (4, choose.choice((b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"))),
                (32, choose.randbytes(32)),
                (choose.randrange(4), choose.randbytes(choose.randrange(4))),
            )
        )
        result[at : at + removed] = added
    return bytes(result)
