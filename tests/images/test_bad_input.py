import errno
import gzip
import os
import struct
import subprocess
import sys
import threading
import tracemalloc
import warnings
import zlib

import nibabel
import numpy as np
import pytest
from pydicom import uid

from radvqa.errors import ImageError
from radvqa.images import limits, model_input, quiet, read_image
from radvqa.images.formats import naming_errors
from tests.images.builders import PATIENT_ID, encoded, phantom, write_dicom, write_nifti
from tests.images.damage import damaged, valid_files


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return valid_files(tmp_path_factory.mktemp("valid"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "is empty"),
        (b"name,age\n" * 50, "not a DICOM, NIfTI, JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a DICOM"),
        (gzip.compress(b"words"), "not a DICOM"),
        (encoded(phantom(900, 900), "JPEG")[:-300], "cut short"),
    ],
    ids=["missing", "empty", "text", "postscript", "gzip", "cut"],
)
def test_the_error_names_the_file_and_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "scan.jpg").write_bytes(content)
    with pytest.raises(ImageError, match=f"scan.jpg: .*{cause}"):
        read_image(tmp_path / "scan.jpg")


def test_a_failing_disk_is_not_called_a_damaged_image():
    for error, cause in (
        (OSError(errno.EIO, "x"), os.strerror(errno.EIO).lower()),
        (OSError("x"), "cut short"),
    ):
        with pytest.raises(ImageError, match=f"{cause}$"), naming_errors("scan"):
            raise error


def test_other_sources_that_are_no_image(tmp_path):
    with pytest.raises(ImageError, match="folder"):
        read_image(tmp_path)
    with pytest.raises(ImageError, match="got NoneType"):
        read_image(None)
    with pytest.raises(ImageError, match=r"^'up\\nload': the file is empty$"):
        read_image(b"", name="up\nload")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ImageError, match="not a regular file"):
        read_image(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"slice": 1}, "only slice 0"),
        ({"slice": -1}, "no slice -1"),
        ({"slice": 0.5}, "whole number"),
        ({"axis": "top"}, "one of axial"),
        ({"axis": "axial"}, "NIfTI volume"),
        ({"window": "lung"}, "Hounsfield"),
        ({"window": "lungs"}, "one of brain"),
        ({"window": (40, 0)}, "above 0"),
        ({"window": "nan,4"}, "finite"),
    ],
)
def test_options_that_cannot_be_honoured(options, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(encoded(phantom(), "JPEG"), **options)


@pytest.mark.filterwarnings("ignore")
def test_damaged_files_give_a_scan_or_one_line(files):
    for name, data in files.items():
        whole = read_image(data).picture
        for seed in range(8 if name == "lossless-jpeg dicom" else 40):
            broken = damaged(data, seed)
            try:
                scan = read_image(broken, name="upload")
            except ImageError as error:
                assert str(error).startswith("upload: ") and "\n" not in str(error)
                assert "zzsecret" not in str(error).lower()
                continue
            assert model_input(scan, 16).shape == (16, 16, 3)
            assert scan.picture == whole or not data.startswith(broken), (name, seed)


def test_nothing_from_a_header_is_printed_or_logged(tmp_path, files):
    data = write_dicom(
        tmp_path / "a", SpecificCharacterSet="ISO 2022 IR 6", NumberOfFrames="1".zfill(12)
    ).read_bytes()
    (tmp_path / "a").write_bytes(data.replace(b"ISO 2022 IR 6", PATIENT_ID.encode()))
    (tmp_path / "b").write_bytes(data.replace(b"1".zfill(12), PATIENT_ID.encode()[:12]))
    (tmp_path / "c").write_bytes(files["lzw tiff"].replace(files["lzw tiff"][2200:3000], bytes(800)))
    code = """if True:
        import logging, traceback, radvqa
        logging.basicConfig()
        for name in "abc":
            try:
                print(radvqa.read_image(name))
            except radvqa.RadvqaError:
                print(traceback.format_exc())"""
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == ""
    assert "Scan(" in result.stdout and "ZZSECRET" not in result.stdout


def test_other_threads_and_later_code_keep_their_warnings():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", quiet._ReadingWarning)  # pytest resets the filters
        with quiet.quietly():
            warnings.warn("reading", stacklevel=1)
            thread = threading.Thread(target=warnings.warn, args=["elsewhere"])
            thread.start()
            thread.join()
        warnings.warn("later", stacklevel=1)
    assert [str(warning.message) for warning in caught] == ["elsewhere", "later"]


def png_claiming(side):
    data = encoded(phantom(), "PNG")
    chunk = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


def nifti_claiming(*shape):
    header = nibabel.Nifti1Header()
    header.set_data_shape(shape)
    return gzip.compress(header.binaryblock + bytes(1000))


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_sizes_past_the_limits_are_refused_from_the_header(tmp_path):
    def refuse_all():
        for source in sources:
            with pytest.raises(ImageError, match=r"too large.*limit"):
                read_image(source)

    sources = [
        *map(png_claiming, (8000, 12000, 60000)),
        write_dicom(tmp_path / "a", Rows=60000, Columns=60000),
        write_dicom(tmp_path / "b", NumberOfFrames=10**9),
        write_dicom(tmp_path / "c", Rows=7000, Columns=7000, BitsAllocated=64),
        nifti_claiming(30000, 30000, 2),
        nifti_claiming(2000, 2000, 2000),
        np.broadcast_to(0.0, (10000, 10000)),
    ]
    read_image(write_nifti(tmp_path / "imports.nii", phantom()))
    assert peak_bytes(refuse_all) < 10 * 2**20


def test_inflating_stops_at_the_limit(tmp_path, monkeypatch):
    path = write_dicom(
        tmp_path / "a", np.zeros((2000, 2000), np.uint8), syntax=uid.DeflatedExplicitVRLittleEndian
    )
    monkeypatch.setattr(limits, "MAX_SLICE_BYTES", 2**20)
    with pytest.raises(ImageError, match="decompressed file"):
        read_image(path)


def test_one_slice_of_a_volume_takes_little_memory(tmp_path):
    volume = np.broadcast_to(phantom(128, 128).astype(np.int16), (500, 128, 128))
    dicom, nifti = (
        write_dicom(tmp_path / "a", volume),
        write_nifti(tmp_path / "a.nii.gz", volume.T, np.eye(4)),
    )
    for path, axis in ((dicom, None), (nifti, None), (nifti, "sagittal")):
        read_image(path)  # so that imports are not counted
        assert peak_bytes(lambda path=path, axis=axis: read_image(path, axis=axis)) < volume.nbytes / 4
