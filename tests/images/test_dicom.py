import io
import subprocess
from pathlib import Path

import data_store
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_modality_lut, apply_windowing, get_decoder

from radvqa.errors import ImageError
from radvqa.images import WINDOWS, Header, read_image
from radvqa.images.dicom import isolation
from tests.images.builders import AXIAL, CORONAL, encoded, item, lossless_jpeg, phantom, write_dicom
from tests.images.damage import SYNTAXES

GREY = phantom()
DEEP = GREY.astype(np.uint16) * 16
CT = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}
# Read in place: pydicom's own helpers download whatever they do not find.
SHIPPED = [Path(pydicom.__file__).parent / "data" / "test_files", Path(data_store.__file__).parent / "data"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "IM0001"


def shown(source, **options):
    return np.asarray(read_image(source, **options).picture).astype(int)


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


@pytest.mark.parametrize(("centre", "width"), [(100, 0), (90000, 100), ("", "")])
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


def with_frame(path, frame, syntax, **tags):
    dataset = pydicom.dcmread(write_dicom(path, DEEP, **tags))
    dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate([frame]), syntax
    dataset.save_as(path)
    return path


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
    malformed = {"JPEG2000-embedded-sequence-delimiter", "MR_truncated", "badVR", "no_meta"}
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
