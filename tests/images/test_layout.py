import itertools

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid

from radvqa.errors import ImageError
from radvqa.images import Turn, read_image
from tests.images.builders import AXIAL, CORONAL, SAGITTAL, item, phantom, shown, write_dicom

GREY = phantom()
TURNS = [Turn(*steps) for steps in itertools.product((False, True), repeat=3)]
PRONE = [-1, 0, 0, 0, -1, 0]
MIRRORED_FRONT = [-1, 0, 0, 0, 0, -1]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "IM0001"


@pytest.mark.parametrize("cosines", [AXIAL, CORONAL, SAGITTAL, [1, 0, 0, 0, 0.94, -0.342]])
def test_a_slice_looks_the_same_however_it_is_stored(path, cosines):
    for transposed, x, y in itertools.product((False, True), (1, -1), (1, -1)):
        pixels, spacing = GREY[::y, ::x], [2, 1]
        directions = np.reshape(cosines, (2, 3)) * [[x], [y]]
        if transposed:
            pixels, spacing, directions = pixels.T, spacing[::-1], directions[::-1]
        tags = {"Modality": "MR", "ImageOrientationPatient": directions.ravel().tolist()}
        scan = read_image(write_dicom(path, pixels.copy(), **tags))
        assert np.array_equal(scan.picture, GREY)
        assert scan.view.layout == (1 if (transposed, x, y) == (False, 1, 1) else 2)
        assert np.array_equal(shown(path, layout=1), pixels)
        assert scan.view.turn.picture(read_image(path, layout=1).picture) == scan.picture
        assert shown(write_dicom(path, pixels.copy(), PixelSpacing=spacing, **tags)).shape == (192, 128)


@pytest.mark.parametrize("turn", TURNS)
def test_a_box_follows_its_pixels(turn):
    picture = Image.new("L", (16, 8))
    picture.paste(255, (2, 1, 6, 4))
    turned = turn.picture(picture)
    assert (np.array(turn.box((2 / 16, 1 / 8, 6 / 16, 4 / 8))) * (turned.size * 2)).tolist() == [
        *turned.getbbox()
    ]
    assert turn.inverse.picture(turned) == picture


@pytest.mark.parametrize(
    ("tags", "turn"),
    [
        (
            {
                "SharedFunctionalGroupsSequence": [
                    item(PlaneOrientationSequence=[item(ImageOrientationPatient=PRONE)])
                ]
            },
            Turn(False, True, True),
        ),
        (
            {
                "Modality": "NM",
                "ImageType": "RECON TOMO",
                "DetectorInformationSequence": [item(ImageOrientationPatient=PRONE)],
            },
            Turn(False, True, True),
        ),
        ({"Modality": "CT", "PatientOrientation": ["R", "P"]}, Turn(flip_x=True)),
        (
            {"Modality": "DX", "PatientOrientation": ["R", "F"], "BodyPartExamined": "CHEST"},
            Turn(flip_x=True),
        ),
        (
            {"Modality": "CT", "ImageType": "LOCALIZER", "ImageOrientationPatient": MIRRORED_FRONT},
            Turn(flip_x=True),
        ),
        ({"Modality": "CT", "PatientPosition": "HFP", "ImageOrientationPatient": AXIAL}, Turn()),
        ({"Modality": "MR", "ImageOrientationPatient": [0.68, -0.73, 0, 0, 0, -1]}, Turn()),
        ({"Modality": "DX", "PatientOrientation": ["R", "H"], "BodyPartExamined": "HAND"}, Turn()),
        ({"Modality": "DX", "PatientOrientation": ["A", "F"], "BodyPartExamined": "CHEST"}, Turn()),
        ({"Modality": "MG", "PatientOrientation": ["A", "R"]}, Turn()),
        ({"Modality": "MG", "ImageOrientationPatient": PRONE}, Turn()),
        ({"Modality": "US", "ImageOrientationPatient": PRONE}, Turn()),
        ({"Modality": "NM", "ImageType": "WHOLE BODY", "ImageOrientationPatient": MIRRORED_FRONT}, Turn()),
        ({"Modality": "CT", "ImageType": "SCREEN SAVE", "ImageOrientationPatient": PRONE}, Turn()),
    ],
)
def test_only_images_with_one_standard_way_up_are_turned(path, tags, turn):
    assert read_image(write_dicom(path, **tags)).view.turn == turn


def write_mosaic(path, counted_by, syntax=uid.ImplicitVRLittleEndian):
    """Seven slices of 20 by 16 in a grid of nine. Slice n has the value 40 + n."""
    grid = np.kron(np.array([[40, 41, 42], [43, 44, 45], [46, 0, 0]], np.uint8), np.ones((20, 16), np.uint8))
    tags = {"Modality": "MR", "ImageType": ["ORIGINAL", "PRIMARY", "M", "MOSAIC"]}
    dataset = pydicom.dcmread(write_dicom(path, grid, syntax=syntax, **tags))
    if counted_by == "tag":
        dataset.private_block(0x0019, "SIEMENS MR HEADER", create=True).add_new(0x0A, "US", 7)
    elif counted_by == "csa":
        field = b"SV10" + b"NumberOfImagesInMosaic".ljust(100, b"\0") + b"7       \0\0"
        dataset.private_block(0x0029, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", field)
    elif counted_by == "matrix":
        dataset.AcquisitionMatrix = [0, 20, 16, 0]
    dataset.save_as(path)
    return path


@pytest.mark.parametrize("counted_by", ["tag", "csa", "matrix"])
def test_a_mosaic_is_its_slices(path, counted_by):
    scan = read_image(write_mosaic(path, counted_by))
    assert (scan.slice_index, scan.slice_count, scan.view.layout, scan.view.turn) == (3, 7, 2, None)
    assert np.array_equal(shown(path, slice=5), np.full((20, 16), 45))
    assert shown(path, layout=1).shape == (60, 48)
    with pytest.raises(ImageError, match="slices 0 to 6"):
        read_image(path, slice=7)


def test_a_mosaic_that_cannot_be_split_says_so(path):
    with pytest.raises(ImageError, match="mosaic"):
        read_image(write_mosaic(path, None))


def test_a_layout_from_a_later_release_is_refused():
    with pytest.raises(ImageError, match="upgrade"):
        read_image(GREY, layout=3)
