import io
import subprocess
from pathlib import Path

import data_store
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.pixels import apply_modality_lut, apply_windowing, get_decoder

from radvqa.errors import ImageError
from radvqa.images import WINDOWS, Header, read_image
from radvqa.images.dicom import isolation
from tests.images.builders import (
    AXIAL,
    CORONAL,
    encoded,
    item,
    lossless_jpeg,
    phantom,
    shown,
    write_compressed,
    write_dicom,
)
from tests.images.damage import SYNTAXES

GREY = phantom()
DEEP = GREY.astype(np.uint16) * 16
CT = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}
# Read in place: pydicom's own helpers download whatever they do not find.
SHIPPED = [Path(pydicom.__file__).parent / "data" / "test_files", Path(data_store.__file__).parent / "data"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "IM0001"


def row(*values, dtype=np.uint16):
    return np.array([values], dtype)


@pytest.mark.parametrize("syntax", SYNTAXES.values(), ids=SYNTAXES)
def test_each_lossless_syntax_gives_the_chosen_frame(path, syntax):
    write_dicom(path, np.stack([DEEP[::-1], DEEP, DEEP[:, ::-1]]), syntax=syntax)
    scan = read_image(path)
    assert (scan.slice_index, scan.slice_count) == (1, 3)
    assert np.array_equal(scan.picture, GREY)
    assert np.array_equal(shown(path.read_bytes(), slice=2), GREY[:, ::-1])


@pytest.mark.parametrize("syntax", SYNTAXES.values(), ids=SYNTAXES)
def test_a_cut_file_is_refused_even_if_the_chosen_frame_is_whole(path, syntax):
    data = write_dicom(path, np.stack([DEEP] * 3), syntax=syntax).read_bytes()
    with pytest.raises(ImageError, match="cut short"):
        read_image(data[:-100], slice=0)


@pytest.mark.parametrize("implicit", [True, False])
def test_an_old_file_with_no_preamble_or_transfer_syntax(path, implicit):
    dataset = pydicom.dcmread(write_dicom(path, DEEP))
    dataset.preamble = None
    del dataset.file_meta
    buffer = io.BytesIO()
    dataset.save_as(buffer, implicit_vr=implicit, little_endian=True)
    assert np.array_equal(shown(buffer.getvalue()), GREY)


@pytest.mark.parametrize("function", ["LINEAR", "LINEAR_EXACT", "SIGMOID"])
def test_the_files_first_window_agrees_with_pydicom(path, function):
    window = {"WindowCenter": [400, -600], "WindowWidth": [900, 1500], "VOILUTFunction": function}
    dataset = pydicom.dcmread(write_dicom(path, DEEP, **CT, **window))
    expected = apply_windowing(apply_modality_lut(dataset.pixel_array, dataset), dataset)
    assert np.abs(shown(path) - (expected + 1024) / 257).max() <= 0.51
    assert np.array_equal(shown(path, window=read_image(path).view.window), shown(path))


def test_ct_presets_and_the_default_for_a_ct_with_no_window(path):
    write_dicom(path, row(24, 1024, 1064, 1104, 2024), **CT)
    assert shown(path, window="brain").tolist() == [[0, 0, 128, 255, 255]]
    view = read_image(path, window="Lung").view
    assert (view.window, view.default_window) == (WINDOWS["lung"], WINDOWS["soft-tissue"])
    assert (view.hounsfield, view.value_range) == (True, (-1000, 1000))


def test_a_ct_preset_is_refused_for_other_values(path):
    with pytest.raises(ImageError, match="Hounsfield"):
        read_image(write_dicom(path, DEEP, Modality="MR"), window="lung")


@pytest.mark.parametrize(("centre", "width"), [(100, 0), (90000, 100), ("", ""), (32768, 65536), (0, 40000)])
def test_a_useless_window_is_ignored(path, centre, width):
    assert np.array_equal(shown(write_dicom(path, DEEP, WindowCenter=centre, WindowWidth=width)), GREY)


@pytest.mark.parametrize(
    ("photometric", "shape"), [("MONOCHROME1", None), ("MONOCHROME1", "INVERSE"), ("MONOCHROME2", "INVERSE")]
)
def test_inversion_happens_once(path, photometric, shape):
    write_dicom(path, 4095 - DEEP, photometric=photometric, PresentationLUTShape=shape)
    assert np.array_equal(shown(path), GREY)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_a_voi_table_is_preferred_and_holds_its_ends(path, syntax):
    table = item(LUTDescriptor=[300, 100, 8])
    table.add_new("LUTData", "OW", np.r_[np.arange(256), [255] * 44].astype("<u2").tobytes())
    pixels = row(0, 100, 150, 399, 5000)
    write_dicom(path, pixels, syntax=syntax, VOILUTSequence=[table], WindowCenter=9, WindowWidth=9)
    assert shown(path).tolist() == [[0, 0, 50, 255, 255]]
    assert shown(path, window=(2500, 5000))[0, 3] == 20


def test_a_modality_table(path):
    table = item(LUTDescriptor=[3, 0, 16])
    table.add_new("LUTData", "US", [1000, 0, 200])
    assert shown(write_dicom(path, row(0, 1, 2), ModalityLUTSequence=[table])).tolist() == [[255, 0, 51]]


def ramp(first, count=4096, vr="US"):
    table = item()
    table.add_new("LUTDescriptor", vr, [count % 2**16, first, 12])
    table.add_new("LUTData", "OW", np.minimum(np.arange(count), 4095).astype("<u2").tobytes())
    return [table]


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
@pytest.mark.parametrize("signed", [False, True])
def test_a_voi_table_that_starts_below_zero(path, syntax, signed):
    pixels, tags = row(0, 1024, 2048), CT
    if signed:
        pixels, tags = row(-1024, 0, 1024, dtype=np.int16), {}
    write_dicom(path, pixels, syntax=syntax, VOILUTSequence=ramp(-1024, vr="SS"), **tags)
    assert shown(path).tolist() == [[0, 64, 128]]


def test_a_voi_table_as_long_as_the_type_is_kept_if_it_is_steep(path):
    assert shown(write_dicom(path, row(0, 1024, 2048), VOILUTSequence=ramp(0, 2**16))).tolist() == [
        [0, 64, 128]
    ]


@pytest.mark.parametrize(
    "tags",
    [
        {"SOPClassUID": uid.XRayAngiographicImageStorage, "ModalityLUTSequence": ramp(2000)},
        {"SOPClassUID": uid.XRayRadiofluoroscopicImageStorage, "RescaleSlope": 0.5, "RescaleIntercept": 0},
        {"Modality": "XA", "ModalityLUTSequence": ramp(2000)},
    ],
)
def test_angiograms_and_fluoroscopy_skip_the_modality_transform(path, tags):
    write_dicom(path, DEEP, WindowCenter=2040.5, WindowWidth=4081, **tags)
    assert np.array_equal(shown(path), GREY)


@pytest.mark.parametrize(
    "keyword",
    [
        *("ModalityLUTSequence", "VOILUTSequence", "BitsStored", "HighBit", "PixelRepresentation"),
        *("SamplesPerPixel", "PhotometricInterpretation", "PlanarConfiguration", "NumberOfFrames"),
        *("RescaleSlope", "PixelSpacing", "WindowWidth", "ShutterShape", "ImageType"),
    ],
)
def test_an_empty_tag_is_an_absent_one(path, keyword):
    table = item()
    table.add_new("LUTDescriptor", "US", None)
    table.add_new("LUTData", "US", None)
    for pixels, expected in ((DEEP, GREY), (np.dstack([GREY] * 3),) * 2):
        dataset = pydicom.dcmread(write_dicom(path, pixels))
        setattr(dataset, keyword, [table] if "LUT" in keyword else None)
        dataset.save_as(path)
        assert np.array_equal(shown(path), expected)


def test_commas_in_numbers(path):
    tags = {**CT, "RescaleIntercept": "-1024.00", "WindowCenter": "400.5", "WindowWidth": 900}
    data = write_dicom(path, DEEP, PixelSpacing=["0.75", "1.5"], **tags).read_bytes()
    odd = data.replace(b"-1024.00", b"-1024,00").replace(b"400.5", b"400,5")
    for spacing in (b"0,75\\1,5", b"0.75,1.5"):
        assert np.array_equal(shown(odd.replace(b"0.75\\1.5", spacing)), shown(data))


@pytest.mark.parametrize("shift", [0, 4])
def test_twelve_bits_at_the_top_of_a_word_or_only_said_to_be(path, shift):
    window = {"WindowCenter": 2041.5, "WindowWidth": 4081}
    assert np.array_equal(
        shown(write_dicom(path, DEEP + 1 << shift, BitsStored=12, HighBit=15, **window)), GREY
    )


def test_twelve_bit_colour_that_is_said_to_have_sixteen(path):
    assert np.array_equal(shown(write_dicom(path, np.dstack([DEEP] * 3)))[..., 0], GREY)


RECTANGLE = {
    f"Shutter{edge}Edge": place
    for edge, place in {
        "LeftVertical": 2,
        "RightVertical": 5,
        "UpperHorizontal": 2,
        "LowerHorizontal": 4,
    }.items()
}
CIRCLE = {"CenterOfCircularShutter": [3, 4], "RadiusOfCircularShutter": 1}


@pytest.mark.parametrize(
    ("tags", "rows"),
    [
        ({"ShutterShape": "RECTANGULAR", **RECTANGLE}, "...... .####. .####. .####. ......"),
        ({"ShutterShape": "CIRCULAR", **CIRCLE}, "...... ...#.. ..###. ...#.. ......"),
        (
            {
                "ShutterShape": ["POLYGONAL", "RECTANGULAR"],
                "VerticesOfThePolygonalShutter": [1, 1, 5, 5, 5, 1],
                **RECTANGLE,
            },
            "...... .#.... .##... .###.. ......",
        ),
        (
            {
                "SharedFunctionalGroupsSequence": [
                    item(FrameDisplayShutterSequence=[item(ShutterShape="CIRCULAR", **CIRCLE)])
                ]
            },
            "...... ...#.. ..###. ...#.. ......",
        ),
        ({"ShutterShape": "RECTANGULAR", **dict.fromkeys(RECTANGLE, 0)}, "###### " * 5),
        ({"ShutterShape": "CIRCULAR"}, "###### " * 5),
    ],
)
def test_what_a_shutter_covers_is_black(path, tags, rows):
    expected = [[sign == "#" for sign in line] for line in rows.split()]
    for shape, photometric in (((5, 6), "MONOCHROME1"), ((5, 6, 3), "RGB")):
        write_dicom(path, np.full(shape, 100, np.uint8), photometric=photometric, **tags)
        assert (shown(path).reshape(5, 6, -1)[..., 0] > 0).tolist() == expected


@pytest.mark.parametrize(("vr", "value"), [("SS", -2000), ("US", 63536)])
def test_padding_is_black_and_takes_no_share_of_the_range(path, vr, value):
    dataset = pydicom.dcmread(
        write_dicom(path, row(-2000, 0, 1000, dtype=np.int16), photometric="MONOCHROME1")
    )
    dataset.add_new("PixelPaddingValue", vr, value)
    dataset.save_as(path)
    assert shown(path).tolist() == [[0, 255, 0]]


@pytest.mark.parametrize(
    ("tags", "size"),
    [
        ({"PixelSpacing": [2, 1]}, (128, 192)),
        ({"ImagerPixelSpacing": [0.1, 0.2]}, (256, 96)),
        ({"PixelAspectRatio": [4, 3]}, (128, 128)),
        ({"PixelSpacing": [0, 0]}, (128, 96)),
    ],
)
def test_pixels_are_made_square(path, tags, size):
    assert read_image(write_dicom(path, **tags)).picture.size == size


def test_colour_as_rgb_ybr_jpeg_and_palette(path):
    colour = np.dstack([GREY, GREY // 2, 255 - GREY])
    assert np.array_equal(shown(write_dicom(path, colour)), colour)
    assert np.array_equal(shown(write_dicom(path, colour.astype(np.uint16) * 257)), colour)
    ybr = pydicom.pixels.convert_color_space(colour, "RGB", "YBR_FULL")
    assert np.abs(shown(write_dicom(path, ybr, photometric="YBR_FULL")) - colour).max() <= 2
    assert np.abs(shown(write_dicom(path, colour, syntax=uid.JPEGBaseline8Bit)) - colour).mean() < 3
    ramp, palette = np.arange(256, dtype="<u2"), {}
    for name, entries in {"Red": ramp, "Green": ramp // 2, "Blue": 255 - ramp}.items():
        palette[f"{name}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        palette[f"{name}PaletteColorLookupTableData"] = (entries * 257).tobytes()
    assert np.array_equal(shown(write_dicom(path, GREY, photometric="PALETTE COLOR", **palette)), colour)
    assert read_image(path).view.window is None
    with pytest.raises(ImageError, match="colour"):
        read_image(path, window=(1, 2))


def test_functional_groups_apply_to_their_own_frame(path):
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=[2, 1])],
        FrameVOILUTSequence=[item(WindowCenter=0, WindowWidth=200)],
    )
    frames = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=cosines)],
            PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=intercept)],
        )
        for cosines, intercept in ((AXIAL, -1024), (CORONAL, 0))
    ]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": frames}
    write_dicom(path, np.full((2, 4, 4), 500, np.uint16), Modality="CT", **groups)
    first, second = read_image(path, slice=0), read_image(path, slice=1)
    assert (first.header, second.header) == (Header("dicom", "ct", "axial"), Header("dicom", "ct", "coronal"))
    assert (first.picture.getextrema(), second.picture.getextrema()) == ((0, 0), (255, 255))
    assert first.picture.size == (4, 8)


def with_frame(path, frame, syntax):
    return write_compressed(path, frame, syntax, DEEP)


def test_a_compressed_frame_of_another_size_is_not_decoded(path):
    with pytest.raises(ImageError, match="size that its header states"):
        read_image(with_frame(path, encoded(phantom(200, 200), "JPEG"), uid.JPEGBaseline8Bit))


def test_video_is_refused_by_name(path):
    with pytest.raises(ImageError, match="cannot decode MPEG2"):
        read_image(with_frame(path, b"00", uid.MPEG2MPML))


@pytest.mark.skipif("pylibjpeg" in get_decoder(uid.JPEGExtended12Bit).available_plugins, reason="it decodes")
def test_twelve_bit_jpeg_names_the_package_that_it_needs():
    with pytest.raises(ImageError, match="pylibjpeg-libjpeg"):
        read_image(SHIPPED[0] / "JPGExtended.dcm")


def test_a_decoder_that_dies_costs_one_file(path):
    frame = lossless_jpeg(DEEP)
    with pytest.raises(ImageError, match="decoder failed"):
        read_image(with_frame(path, frame[:20] + bytes(40), uid.JPEGLosslessSV1))
    assert np.array_equal(shown(with_frame(path, frame, uid.JPEGLosslessSV1)), GREY)


def test_a_decoder_that_hangs_is_ended(path, monkeypatch):
    isolation.stop_children()
    started, popen = [], subprocess.Popen

    def sleeper(command, **options):
        started.append(popen([command[0], "-c", "import time; time.sleep(60)"], **options))
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", sleeper)
    monkeypatch.setattr(isolation, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(ImageError, match="decoder"):
        read_image(write_dicom(path, DEEP, syntax=uid.JPEGLosslessSV1))
    assert started[0].poll() is not None


@pytest.mark.filterwarnings("ignore")
def test_every_sound_image_that_pydicom_ships_is_shown():
    malformed = {"JPEG2000-embedded-sequence-delimiter", "MR_truncated", "no_meta"}
    malformed |= {"meta_missing_tsyntax", "nested_priv_SQ", "rtplan_truncated"}
    refusals, blank, count = {}, [], 0
    for file in (file for folder in SHIPPED for file in folder.glob("*.dcm")):
        try:
            darkest, lightest = read_image(file).picture.convert("L").getextrema()
        except ImageError as error:
            refusals[file.stem] = str(error)
            continue
        count += 1
        if lightest - darkest < 8:
            blank.append(file.name)
    unexplained = {
        name for name, text in refusals.items() if "no pixel data" not in text and "GPL" not in text
    }
    assert (unexplained - malformed, blank) == (set(), [])
    assert count >= 120
