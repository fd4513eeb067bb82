import hashlib
import io
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from radvqa import read_image, zips
from radvqa.errors import ImageError
from radvqa.files import file_hash


def packed(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_member_is_read_like_a_file():
    Image.new("L", (8, 4)).save(png := io.BytesIO(), "PNG")
    Path("folder.zip").mkdir()
    Path("folder.zip/a.ZIP").write_bytes(
        packed({"x.zip/1.png": png.getvalue(), "inner.zip": packed({"d\\2.png": png.getvalue()})})
    )
    for name in ("x.zip/1.png", "inner.zip/d/2.png"):
        path = Path("folder.zip/a.ZIP", name)
        assert zips.exists(path)
        assert read_image(path).picture.size == (8, 4)
        assert file_hash(path) == hashlib.sha256(png.getvalue()).hexdigest()
    assert not zips.exists(Path("folder.zip/a.ZIP/none.png"))


def test_no_member_names_a_file_outside():
    Path("a.zip").write_bytes(packed({"../up": b"1", "/root": b"2", "folder/": b""}))
    assert list(zips.members(Path("a.zip"))) == ["up", "root"]


def test_a_replaced_zip_file_is_read_anew():
    for content in (b"one", b"another"):
        Path("a.zip").write_bytes(packed({"file": content}))
        assert zips.open_binary("a.zip/file").read() == content


@pytest.mark.parametrize(
    ("offset", "value", "message"),
    [
        (8, 1, "needs a password"),
        (10, 9, "packed in a way"),
        (16, 0, "damaged or cut short"),
        (27, 0x7F, "over 512 megabytes"),
        (1, 0, "damaged or cut short"),
    ],
)
def test_what_cannot_be_unpacked_says_why(offset, value, message):
    content = bytearray(packed({"1.png": b"picture"}))
    content[content.index(b"PK\1\2") + offset] = value
    Path("a.zip").write_bytes(content)
    with pytest.raises(ImageError, match=message):
        read_image("a.zip/1.png")
