import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from PIL import Image, ImageOps

from radvqa.errors import ImageError
from radvqa.images import Header, read_image
from tests.images.builders import encoded, phantom, shown

GREY = phantom()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP", "GIF"])
def test_a_lossless_picture_is_unchanged_whatever_its_file_is_called(tmp_path, format):
    path = tmp_path / "wrong.dcm"
    path.write_bytes(encoded(GREY // 2, format))
    scan = read_image(path)
    assert scan.header == Header(format.lower())
    assert np.array_equal(scan.picture.convert("L"), GREY // 2)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("scale", [4, 16, 257])
def test_deep_greyscale_is_scaled_and_not_clipped(format, scale):
    assert np.array_equal(shown(encoded(GREY.astype(np.uint16) * scale, format)), GREY)


def deep_png(values):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, channels = values.shape
    head = struct.pack(">IIBBBBB", width, height, 16, {2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def deep_tiff(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, photometric="rgb", **options)
    return file.getvalue()


@pytest.mark.parametrize("scale", [1, 16, 257])
def test_deep_channels_keep_their_low_bits(scale):
    grey, opaque = GREY.astype(np.uint16) * scale, np.full(GREY.shape, 65535, np.uint16)
    for channels in ([grey, opaque], [grey] * 3, [grey] * 3 + [opaque]):
        assert np.array_equal(shown(deep_png(np.dstack(channels))), GREY)
    assert not shown(deep_png(np.dstack([grey, opaque * (np.arange(128) >= 64)])))[:, :64].any()
    colour = np.dstack([GREY, GREY // 2, 255 - GREY])
    deep = colour.astype(np.uint16) * scale
    planes = np.moveaxis(deep, 2, 0)
    for data in (
        deep_png(deep),
        deep_tiff(deep),
        deep_tiff(deep, byteorder=">", rowsperstrip=8),
        deep_tiff(deep, compression="zlib"),
        deep_tiff(planes, planarconfig="separate"),
    ):
        assert np.array_equal(shown(data), colour)


def test_a_dark_eight_bit_picture_is_left_dark():
    assert np.array_equal(shown(encoded(GREY // 16, "PNG")), GREY // 16)


def test_a_hot_pixel_does_not_darken_the_picture():
    deep = GREY.astype(np.uint16) * 16
    deep[50, 50] = 65535
    assert shown(deep).mean() > 0.75 * GREY.mean()


def test_a_deep_tiff_where_zero_is_white():
    data = encoded(GREY.astype(np.uint16) * 257, "TIFF")
    black_is_zero = b"\x06\x01\x03\x00\x01\x00\x00\x00\x01"
    assert np.array_equal(shown(data.replace(black_is_zero, black_is_zero[:-1] + b"\x00", 1)), 255 - GREY)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(GREY, format, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert expected.size == ((128, 96) if orientation < 5 else (96, 128))
    assert np.array_equal(shown(data), expected)
    assert np.array_equal(shown(Image.open(io.BytesIO(data))), expected)
    assert np.array_equal(shown(read_image(data).picture), expected)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_the_picture_carries_no_metadata(format):
    exif = Image.Exif()
    exif[0x010E] = "zzsecret"
    picture = read_image(encoded(GREY, format, exif=exif, comment="zzsecret")).picture
    assert b"zzsecret" not in encoded(picture, "JPEG")
    assert not picture.getexif()


@pytest.mark.parametrize("channels", [2, 4])
def test_transparency_shows_as_black(channels):
    pixels = np.full((4, 6, channels), 200, np.uint8)
    pixels[..., -1] = [0, 0, 0, 255, 255, 255]
    for source in (pixels, encoded(pixels, "PNG")):
        assert (shown(source)[:, :3] == 0).all()
        assert (shown(source)[:, 3:] == 200).all()


@pytest.mark.parametrize("mode", ["1", "P", "CMYK", "YCbCr", "I", "F"])
def test_other_pil_modes(mode):
    image = Image.fromarray(GREY).convert(mode)
    picture = read_image(image).picture
    assert picture.mode in ("L", "RGB")
    assert np.abs(np.asarray(picture.convert("L"), int) - image.convert("L")).max() <= 1


def test_tiff_pages_are_slices_and_a_thumbnail_is_not():
    pages = [Image.new("L", (8, 8), shade) for shade in (10, 20, 30)] + [Image.new("L", (2, 2))]
    data = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    scan = read_image(data)
    assert (scan.slice_index, scan.slice_count, scan.picture.getpixel((0, 0))) == (1, 3, 20)
    assert shown(data, slice=2)[0, 0] == 30


@pytest.mark.filterwarnings("ignore")
def test_a_tiff_cut_inside_its_last_directory_is_refused():
    data = encoded(GREY, "TIFF", compression="tiff_lzw", save_all=True, append_images=[Image.fromarray(GREY)])
    for lost in range(30, 90, 7):
        with pytest.raises(ImageError):
            read_image(data[:-lost])


@pytest.mark.parametrize(
    "array",
    [
        GREY / 255,
        GREY.astype(np.float16),
        GREY.astype(np.int64),
        GREY.astype(">u2") * 100,
        GREY * 0.01 - 7,
        GREY[..., None],
        GREY[None],
        np.asfortranarray(GREY),
    ],
)
def test_arrays_of_any_type_and_layout(array):
    assert np.array_equal(shown(array), GREY)


def test_colour_arrays_with_channels_first_or_last():
    colour = np.dstack([GREY, GREY // 2, 255 - GREY])
    for array in (colour, colour / 255, np.moveaxis(colour, 2, 0), colour.astype(np.uint16) * 257):
        assert np.array_equal(shown(array), colour)


def test_masks_and_missing_values():
    assert np.array_equal(shown(GREY > 100), (GREY > 100) * 255)
    values = GREY.astype(np.float32)
    values[0, :3] = np.nan, np.inf, -np.inf
    assert shown(values)[0, :3].tolist() == [0, 255, 0]
    assert np.array_equal(shown(values)[1:], GREY[1:])
    assert not shown(np.full((3, 3), np.nan)).any()


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((9, 9, 9)), np.zeros((0, 4)), np.array([["a"]])])
def test_arrays_that_are_no_picture(array):
    with pytest.raises(ImageError, match=r"shape|no pixels"):
        read_image(array)


@given(
    hnp.arrays(
        st.one_of(hnp.integer_dtypes(), hnp.unsigned_integer_dtypes(), hnp.floating_dtypes()),
        hnp.array_shapes(min_dims=2, max_dims=2, max_side=20),
    )
)
def test_a_greater_value_is_never_darker(array):
    known = ~np.isnan(array)
    in_order = shown(array)[known][np.argsort(array[known])]
    assert (np.diff(in_order.astype(int)) >= 0).all()


@pytest.mark.parametrize("dtype", ["<i2", ">i2", "<u2", ">u2", "i1"])
def test_the_look_up_table_for_large_images_matches_arithmetic(dtype):
    values = np.random.default_rng(0).integers(-120, 120, (300, 300)).astype(dtype)
    assert np.array_equal(shown(values, window=(10, 150)), shown(values.astype(float), window=(10, 150)))
