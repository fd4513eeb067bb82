import argparse
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa.cli.image_options import add_image_options, read_with_options
from radvqa.images import as_scan, model_input, read_image
from tests.images.builders import encoded, phantom, write_dicom, write_picture_as_nifti
from tests.images.damage import valid_files


@given(rows=st.integers(64, 1100), columns=st.integers(64, 1100), seed=st.integers(0, 99))
def test_every_format_gives_nearly_the_same_input(tmp_path_factory, rows, columns, seed):
    folder, grey = tmp_path_factory.getbasetemp(), phantom(rows, columns, seed)
    deep = grey.astype(np.uint16) * 16
    expected = model_input(read_image(grey), 224).astype(int)
    for source in (
        encoded(grey, "JPEG", quality=95),
        encoded(deep, "PNG", compress_level=0),
        write_dicom(folder / "a.dcm", deep),
        write_dicom(folder / "b.dcm", 4095 - deep, photometric="MONOCHROME1"),
        write_picture_as_nifti(folder / "a.nii", deep),
    ):
        assert np.abs(model_input(read_image(source), 224) - expected).mean() < 0.5


@pytest.mark.parametrize("size", [224, 448])
def test_a_jpeg_gives_one_input_however_it_is_read(tmp_path, size):
    path = tmp_path / "a.jpg"
    path.write_bytes(encoded(phantom(1100, 1300), "JPEG"))
    expected, touched = model_input(read_image(path), size), read_image(path)
    assert touched.picture.size == (1300, 1100)
    for scan in (touched, read_image(path.read_bytes()), read_image(str(path), slice=0)):
        assert np.array_equal(model_input(scan, size), expected)


def test_the_whole_picture_is_squashed_and_antialiased():
    stripes = np.tile(np.array([0, 255], np.uint8), (100, 450))
    stripes[:, :45], stripes[:, -45:] = 0, 255
    pixels = model_input(read_image(stripes), 64)
    assert (pixels.shape, pixels.dtype) == ((64, 64, 3), np.uint8)
    assert (pixels[:, 0] == 0).all() and (pixels[:, -1] == 255).all()
    assert np.abs(pixels[:, 8:-8] - 127.5).max() < 3


def test_a_scan_can_key_a_weak_cache():
    scan = read_image(phantom())
    cache = weakref.WeakKeyDictionary({scan: 1})
    assert as_scan(scan) in cache and read_image(phantom()) not in cache
    del scan
    assert not cache


def test_threads_get_what_one_thread_gets(tmp_path):
    def pixels(data):
        return model_input(read_image(data), 32).tobytes()

    files = list(valid_files(tmp_path).values())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pixels, files * 4)) == list(map(pixels, files)) * 4


def test_a_jpeg_needs_neither_pydicom_nor_nibabel(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded(phantom(), "JPEG"))
    code = "import sys, radvqa; radvqa.read_image('a.jpg'); print({'pydicom', 'nibabel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "set()"


def test_command_line_options(tmp_path, capsys):
    parser = argparse.ArgumentParser()
    add_image_options(parser)
    path = write_picture_as_nifti(tmp_path / "a.nii", phantom())
    args = parser.parse_args(["--axis", "Coronal", "--slice", "3", "--window=-600,1500"])
    view = read_with_options(path, args).view
    assert (view.axis, view.slice_index, view.window) == ("coronal", 3, (-600, 1500))
    with pytest.raises(SystemExit):
        parser.parse_args(["--window", "lungs"])
    assert "one of brain" in capsys.readouterr().err
