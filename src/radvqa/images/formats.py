"""Opening a file, telling its format from its first bytes, and turning failures into one line."""

import errno
import gzip
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, cast

from radvqa.errors import ImageError
from radvqa.images.quiet import quietly
from radvqa.zips import open_binary

DAMAGED = "the image is damaged or cut short"
CUT_SHORT = "the file is cut short: it holds less than its header says"

# Old DICOM files have no preamble. They open with a low element of group 2 or 8, in either byte order.
_BARE_DICOM = re.compile(rb"[\x02\x08]\x00[\x00-\x20]\x00|\x00\x08\x00[\x00-\x20]")


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    name = name if name.isprintable() else repr(name)
    try:
        with quietly():
            yield
    except ImageError as error:
        raise ImageError(f"{name}: {error}") from None
    except ImportError as error:
        raise ImageError(f"{name}: reading it needs {error.name}, which cannot be imported") from None
    except MemoryError:
        raise ImageError(f"{name}: there is not enough memory to read it") from None
    except Exception as error:
        # Decoders raise every kind of error, and their messages can quote a header, patient's name included.
        # They also seek to wherever a damaged file tells them, which the system calls invalid.
        number = error.errno if isinstance(error, OSError) and error.errno != errno.EINVAL else None
        cause = os.strerror(number).lower() if number and number in errno.errorcode else DAMAGED
        raise ImageError(f"{name}: {cause}") from None


def open_file(path: Path) -> BinaryIO:
    try:
        if path.is_dir():
            raise ImageError("this is a folder, not an image file")
        if path.exists() and not path.is_file():
            raise ImageError("not a regular file")
        return open_binary(path)
    except OSError as error:
        raise ImageError(str(error.strerror).lower()) from None


def recognise(file: BinaryIO) -> Literal["dicom", "nifti", "raster"]:
    start = _first_bytes(file)
    if not start:
        raise ImageError("the file is empty")
    if start[128:132] == b"DICM" or _BARE_DICOM.match(start):
        return "dicom"
    return "nifti" if nifti_version(unzipped(file)) else "raster"


def nifti_version(file: BinaryIO) -> int | None:
    start = _first_bytes(file)
    if start[344:348] == b"ni1\0" or start[4:8] == b"ni2\0":
        raise ImageError("this is the header of a .hdr and .img pair; save the volume as one .nii file")
    return 1 if start[344:348] == b"n+1\0" else 2 if start[4:8] == b"n+2\0" else None


def unzipped(file: BinaryIO) -> BinaryIO:
    return cast(BinaryIO, gzip.GzipFile(fileobj=file)) if _first_bytes(file)[:2] == b"\x1f\x8b" else file


def _first_bytes(file: BinaryIO) -> bytes:
    file.seek(0)
    start = file.read(348)
    file.seek(0)
    return start
