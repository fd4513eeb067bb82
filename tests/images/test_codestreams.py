"""Compressed frames under tags that misdescribe them."""

import numpy as np
import pytest
from pydicom import uid
from pydicom.pixels import convert_color_space, get_decoder

from radvqa.errors import ImageError
from tests.images.builders import encoded, lossless_jpeg, phantom, shown, write_compressed, write_dicom

jpeg_ls = pytest.importorskip("jpeg_ls", reason="pyjpegls writes the JPEG-LS files")

GREY = phantom()
DEEP = GREY.astype(np.uint16) * 16
# Nowhere grey, so that the samples alone do not give their colour space away.
COLOUR = np.dstack([GREY, GREY // 2 + 100, 255 - GREY // 4])
YBR = convert_color_space(COLOUR, "RGB", "YBR_FULL")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "IM0001"


def jpeg(pixels, **options):
    return encoded(pixels, "JPEG", quality=98, **options)


def without_jfif(data):
    return data[:2] + data[20:]


def with_adobe(data):
    return data[:2] + b"\xff\xee\x00\x0eAdobe\x00\x64\0\0\0\0\x01" + data[20:]


def jpeg_ls_of(pixels, interleave=2):
    pixels = np.moveaxis(pixels, 2, 0).copy() if pixels.ndim == 3 and not interleave else pixels
    return bytes(jpeg_ls.encode_array(pixels, interleave_mode=interleave if pixels.ndim == 3 else None))


@pytest.mark.parametrize("photometric", ["RGB", "YBR_FULL", "YBR_FULL_422", "YBR_RCT"])
@pytest.mark.parametrize(
    ("syntax", "frame"),
    [
        (uid.JPEGBaseline8Bit, jpeg(COLOUR, subsampling=0)),
        (uid.JPEGBaseline8Bit, without_jfif(jpeg(COLOUR))),
        (uid.JPEGBaseline8Bit, with_adobe(jpeg(COLOUR, subsampling=0))),
        (uid.JPEGBaseline8Bit, jpeg(COLOUR, keep_rgb=True)),
        (uid.JPEGBaseline8Bit, jpeg(COLOUR, progressive=True)),
        (uid.JPEG2000Lossless, encoded(COLOUR, "JPEG2000", no_jp2=True, mct=1)),
        (uid.JPEG2000Lossless, jpeg(COLOUR)),
    ],
    ids=["jfif", "subsampled", "adobe", "rgb", "progressive", "transformed", "other syntax"],
)
def test_a_stream_that_states_its_colours_is_believed(path, syntax, frame, photometric):
    write_compressed(
        path, frame, syntax, COLOUR, PhotometricInterpretation=photometric, PlanarConfiguration=1
    )
    assert np.abs(shown(path) - COLOUR).mean() < 2


@pytest.mark.parametrize(("photometric", "samples"), [("RGB", COLOUR), ("YBR_FULL", YBR)])
@pytest.mark.parametrize("planar", [0, 1])
def test_the_tag_decides_where_the_stream_is_silent(path, photometric, samples, planar):
    for syntax, frame in (
        (uid.JPEG2000Lossless, encoded(samples, "JPEG2000", no_jp2=True, mct=0)),
        (uid.JPEG2000Lossless, encoded(samples, "JPEG2000", mct=0)),
        *((uid.JPEGLSLossless, jpeg_ls_of(samples, interleave)) for interleave in range(3)),
    ):
        write_compressed(
            path, frame, syntax, COLOUR, PhotometricInterpretation=photometric, PlanarConfiguration=planar
        )
        assert np.abs(shown(path) - COLOUR).max() <= 2


@pytest.mark.parametrize("photometric", ["RGB", "YBR_FULL", "YBR_FULL_422"])
def test_a_grey_scan_is_never_shown_green_and_pink(path, photometric):
    scan = np.dstack([GREY] * 3)
    for samples in (scan, convert_color_space(scan, "RGB", "YBR_FULL")):
        assert np.array_equal(shown(write_dicom(path, samples, PhotometricInterpretation=photometric)), scan)
    unmarked = without_jfif(jpeg(scan, subsampling=0))
    write_compressed(path, unmarked, uid.JPEGBaseline8Bit, scan, PhotometricInterpretation=photometric)
    assert np.abs(shown(path) - scan).mean() < 2


@pytest.mark.parametrize(
    ("syntax", "frame", "described"),
    [
        (uid.JPEGBaseline8Bit, jpeg(GREY), COLOUR),
        (uid.JPEGBaseline8Bit, jpeg(np.dstack([GREY] * 3)), GREY),
        (uid.JPEGBaseline8Bit, jpeg(GREY), GREY.T.copy()),
        (uid.JPEGBaseline8Bit, jpeg(np.pad(GREY, ((0, 8), (0, 3)), "edge")), GREY),
        (uid.JPEGExtended12Bit, jpeg(GREY), DEEP),
        (uid.JPEGLosslessSV1, lossless_jpeg(GREY), DEEP),
        (uid.JPEGBaseline8Bit, lossless_jpeg(DEEP), GREY),
        (uid.JPEGLSLossless, jpeg_ls_of(GREY), DEEP),
        (uid.JPEG2000Lossless, encoded(DEEP, "JPEG2000", no_jp2=True), GREY),
    ],
    ids=["grey", "colour", "swapped", "padded", "8 as 12", "8 as 16", "16 as 8", "jpeg-ls", "jpeg 2000"],
)
def test_a_stream_decides_its_own_samples_bits_and_shape(path, syntax, frame, described):
    assert np.abs(shown(write_compressed(path, frame, syntax, described)) - GREY).mean() < 1


@pytest.mark.parametrize("syntax", [uid.JPEGLSLossless, uid.JPEG2000Lossless])
@pytest.mark.parametrize("bits", [12, 16])
def test_signed_values_survive(path, syntax, bits):
    values = DEEP.astype(np.int16) - 2040
    assert np.array_equal(
        shown(write_dicom(path, values, syntax=syntax, BitsStored=bits, HighBit=bits - 1)), GREY
    )


@pytest.mark.parametrize("bits", [2, 5, 9])
def test_jpeg_ls_of_few_bits(path, bits):
    values = (DEEP >> 12 - bits).astype(np.uint8 if bits <= 8 else np.uint16)
    tags = {"BitsStored": bits, "HighBit": bits - 1}
    assert np.array_equal(
        shown(write_dicom(path, values, syntax=uid.JPEGLSLossless, **tags)),
        shown(write_dicom(path, values, **tags)),
    )


@pytest.mark.parametrize(
    ("syntax", "package"),
    [(uid.JPEG2000Lossless, "openjpeg"), (uid.JPEGLSLossless, "gdcm"), (uid.JPEGLosslessSV1, "gdcm")],
)
def test_a_missing_decoder_is_named(path, monkeypatch, syntax, package):
    write_dicom(path, DEEP, syntax=syntax)
    monkeypatch.setattr(type(get_decoder(syntax)), "available_plugins", ())
    with pytest.raises(ImageError, match=f"install .*{package}"):
        shown(path)
