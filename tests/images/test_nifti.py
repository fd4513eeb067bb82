import gzip
import itertools

import nibabel
import numpy as np
import pytest

from radvqa.errors import ImageError
from radvqa.images import AXES, WINDOWS, nifti, read_image
from tests.images.builders import phantom, shown, write_nifti

# Indices rise towards the patient's right, front and top.
RAS = np.random.default_rng(0).integers(0, 256, (5, 7, 9), dtype=np.uint8)
AFFINE = np.diag([2.0, 2, 2, 1])
# The patient's right is at the left, and the front at the top or the left.
MIDDLE = {
    "axial": RAS[::-1, ::-1, 4].T,
    "coronal": RAS[::-1, 3, ::-1].T,
    "sagittal": RAS[2, ::-1, ::-1].T,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "volume.nii"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_picture_does_not_depend_on_how_the_volume_is_stored(order):
    for flips in itertools.product((1, -1), repeat=3):
        data = nibabel.Nifti1Image(RAS, AFFINE).as_reoriented(np.column_stack([order, flips])).to_bytes()
        assert read_image(data).view.axis == "axial"
        for axis, expected in MIDDLE.items():
            scan = read_image(data, axis=axis)
            assert np.array_equal(scan.picture, expected)
            assert (scan.header.plane, scan.view.axis, scan.view.axes) == (axis, axis, AXES)


def test_gzip_version_two_big_endian_and_time_series():
    series = np.stack([RAS, 255 - RAS], axis=-1)
    assert read_image(nibabel.Nifti1Image(series, AFFINE).to_bytes()).view.volume_count == 2
    big_endian = nibabel.Nifti1Header(endianness=">")
    for data in (
        gzip.compress(nibabel.Nifti1Image(series, AFFINE).to_bytes()),
        nibabel.Nifti2Image(RAS, AFFINE).to_bytes(),
        nibabel.Nifti1Image(RAS.astype(np.float32), AFFINE, big_endian).to_bytes(),
    ):
        assert np.array_equal(read_image(data, window=(127.5, 255)).picture, MIDDLE["axial"])


def test_slices_are_numbered_as_stored(path):
    scan = read_image(write_nifti(path, RAS, AFFINE), slice=0)
    assert (scan.slice_index, scan.slice_count) == (0, 9)
    assert np.array_equal(scan.picture, RAS[::-1, ::-1, 0].T)
    with pytest.raises(ImageError, match="slices 0 to 4"):
        read_image(path, axis="sagittal", slice=5)


def test_thick_slices_are_shown_as_acquired_and_stretched_across(path):
    write_nifti(path, RAS, np.diag([4, 1, 1, 1]))
    assert read_image(path).header.plane == "sagittal"
    assert read_image(path, axis="axial").picture.size == (20, 7)


@pytest.mark.parametrize(("plane", "order"), [("coronal", [0, 2, 1]), ("sagittal", [1, 2, 0])])
@pytest.mark.parametrize(
    ("slices", "thickness", "fields"), [(12, 3, {"dim_info": 3 << 4}), (12, 3.3, {}), (6, 3, {})]
)
def test_a_slab_is_cut_as_acquired_and_a_stored_slice_as_it_was(
    path, plane, order, slices, thickness, fields
):
    volume = np.random.default_rng(0).integers(0, 256, (12, 12, slices), dtype=np.uint8)
    affine = nibabel.affines.from_matvec(np.eye(3)[:, order] * (3, 3, thickness))
    scan = read_image(write_nifti(path, volume, affine, **fields))
    assert (scan.header.plane, scan.slice_count, scan.view.layout, scan.view.turn) == (plane, slices, 2, None)
    stored, axial = read_image(path, slice=3, layout=1), read_image(path, slice=3, axis="axial")
    assert (stored.picture, stored.view.layout, axial.view.layout) == (axial.picture, 1, 1)


@pytest.mark.parametrize(
    "fields",
    [
        {"sform_code": 0, "pixdim": [1, -2, 2, 2, 1, 1, 1, 1]},
        {"sform_code": 0, "pixdim": [0.5, 2, 2, 2, 1, 1, 1, 1]},
        {"srow_x": 0, "srow_y": 0, "srow_z": 0},
        {"srow_x": np.nan},
    ],
)
def test_a_flawed_header_falls_back_on_its_qform(fields):
    image = nibabel.Nifti1Image(RAS, AFFINE)
    image.set_qform(AFFINE, 1)
    data = image.to_bytes()
    header = nibabel.Nifti1Header(data[:348])
    for name, value in fields.items():
        header[name] = value
    scan = read_image(header.binaryblock + data[348:])
    assert scan.header.plane == "axial"
    assert np.array_equal(scan.picture, MIDDLE["axial"])
    assert scan.view.layout == (1 if "pixdim" in fields else 2)


def test_a_cifti_file_is_no_picture(path):
    with pytest.raises(ImageError, match="CIFTI"):
        read_image(write_nifti(path, RAS, AFFINE, intent_code=3006))


def test_a_single_slice_is_never_shown_edge_on(path):
    assert read_image(write_nifti(path, RAS[:, :1], AFFINE)).header.plane == "coronal"
    assert read_image(write_nifti(path, RAS[..., 0], AFFINE)).picture.size == (5, 7)


def test_no_plane_is_stated_by_an_unset_placeholder_or_oblique_orientation(path):
    oblique = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(x=0.7))
    for affine in (oblique, np.eye(4), np.diag([-1, -1, 1, 1]), None):
        assert read_image(write_nifti(path, RAS, affine)).header.plane is None
    assert read_image(path).view.axes == ()
    with pytest.raises(ImageError, match="known orientation"):
        read_image(path, axis="coronal")


def test_scaled_ct_values_get_a_soft_tissue_window(path):
    stored = np.where(phantom() > 40, 532, 12).astype(np.int16)[..., None]
    scan = read_image(write_nifti(path, stored, AFFINE, scl_slope=2, scl_inter=-1024))
    assert (scan.view.hounsfield, scan.view.window) == (True, WINDOWS["soft-tissue"])
    assert scan.picture.getextrema() == (0, 128)
    assert not read_image(write_nifti(path, stored, AFFINE)).view.hounsfield


def test_the_files_display_range_is_its_window(path):
    assert read_image(write_nifti(path, RAS, AFFINE, cal_min=10, cal_max=110)).view.window == (60, 100)
    assert shown(write_nifti(path, RAS, AFFINE, cal_min=0, cal_max=32767)).max() > 200


def test_colour_and_complex_volumes(path):
    colour = np.zeros(RAS.shape, [("R", "u1"), ("G", "u1"), ("B", "u1")])
    colour["G"] = RAS
    assert np.array_equal(
        read_image(write_nifti(path, colour, AFFINE)).picture.getchannel("G"), MIDDLE["axial"]
    )
    assert np.array_equal(read_image(write_nifti(path, RAS * 1j, AFFINE)).picture, MIDDLE["axial"])


@pytest.mark.parametrize("checksummed_bytes", [0, 2**20])
def test_a_cut_volume_is_refused_even_if_the_chosen_slice_is_whole(monkeypatch, checksummed_bytes):
    monkeypatch.setattr(nifti, "_CHECKSUMMED_BYTES", checksummed_bytes)
    data = nibabel.Nifti1Image(RAS, AFFINE).to_bytes()
    for cut in (data[:-10], gzip.compress(data[:-10]), gzip.compress(data)[:-20]):
        with pytest.raises(ImageError, match="cut short"):
            read_image(cut, slice=0)
    assert read_image(gzip.compress(data[:400]) + gzip.compress(data[400:])).slice_count == 9


def test_half_of_a_pair_says_what_to_do(tmp_path):
    nibabel.save(nibabel.Nifti1Pair(RAS, AFFINE), tmp_path / "a.img")
    with pytest.raises(ImageError, match=r"one \.nii file"):
        read_image(tmp_path / "a.hdr")
