"""A DICOM file's header, parsed as far as the pixel data, and the attributes that apply to one frame."""

import io
import math
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from pydicom import Dataset, Sequence, uid
from pydicom.datadict import keyword_for_tag
from pydicom.filereader import read_dataset, read_partial, read_preamble
from pydicom.multival import MultiValue

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.formats import CUT_SHORT

UNDEFINED_LENGTH = 0xFFFFFFFF

_PIXEL_KEYWORDS = {0x7FE00010: "PixelData", 0x7FE00008: "FloatPixelData", 0x7FE00009: "DoubleFloatPixelData"}


@dataclass(frozen=True)
class PixelElement:
    keyword: str
    vr: str | None
    start: int
    length: int


class Attributes:
    """Looks a keyword up in several datasets in turn. An empty or malformed value counts as absent."""

    def __init__(self, *datasets: Dataset) -> None:
        self._datasets = datasets

    def values(self, keyword: str) -> list[Any]:
        for dataset in self._datasets:
            try:
                value = dataset.get(keyword)
            except Exception:  # pydicom parses a value on first use, and fails in many ways
                continue
            if value not in (None, "", b"", []):
                return list(value) if isinstance(value, MultiValue | Sequence | list) else [value]
        return []

    def private(self, group: int, creator: str, offset: int) -> Any:
        """A vendor's own element, or None."""
        for dataset in self._datasets:
            with suppress(Exception):
                return dataset.private_block(group, creator)[offset].value
        return None

    def items(self, keyword: str) -> list[Dataset]:
        return [value for value in self.values(keyword) if isinstance(value, Dataset)]

    def text(self, keyword: str) -> str:
        """As it is written, with a backslash between values. Empty for binary data and sequences."""
        values = (value for value in self.values(keyword) if not isinstance(value, Dataset | bytes))
        return "\\".join(str(value).strip() for value in values)

    def words(self, keyword: str) -> list[str]:
        return [str(value).strip().upper() for value in self.values(keyword)]

    def word(self, keyword: str) -> str:
        return next(iter(self.words(keyword)), "")

    def numbers(self, keyword: str) -> list[float]:
        try:
            numbers = [number for value in self.values(keyword) for number in _numbers_in(value)]
        except (TypeError, ValueError):
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def number(self, keyword: str) -> float | None:
        return next(iter(self.numbers(keyword)), None)


def _numbers_in(value: Any) -> list[float]:
    """pydicom leaves as text what it cannot parse: a decimal comma, or commas between values."""
    if not isinstance(value, str):
        return [float(value)]
    decimal_comma = value.count(",") == 1 and "." not in value
    parts = [value.replace(",", ".")] if decimal_comma else value.split(",")
    return [float(part) for part in parts if part.strip()]


class DicomFile:
    """`pixels` is None in a report, a DICOMDIR or any other object that is no image."""

    def __init__(self, stream: BinaryIO) -> None:
        read_preamble(stream, force=True)
        meta = read_dataset(stream, False, True, stop_when=lambda tag, vr, length: tag.group != 2)
        syntax = Attributes(meta).word("TransferSyntaxUID")
        if syntax == uid.DeflatedExplicitVRLittleEndian:
            stream = _inflated(stream)
        self.stream = stream
        self.size = stream.seek(0, io.SEEK_END)
        self.pixels: PixelElement | None = None
        stream.seek(0)
        self.dataset = read_partial(stream, self._stop_at_pixels, force=True)
        self.syntax = uid.UID(syntax) if syntax else self._guessed_syntax()
        self.attributes = Attributes(self.dataset, meta)
        self.frames = self._count("NumberOfFrames", 1)
        self.rows, self.columns = self._count("Rows"), self._count("Columns")
        self.bits_allocated = self._count("BitsAllocated")
        self.bits_stored = min(self._count("BitsStored", self.bits_allocated), self.bits_allocated)
        # Files from before DICOM 3 have neither of these.
        photometric = self.attributes.word("PhotometricInterpretation")
        self.samples = self._count("SamplesPerPixel", 3 if photometric.startswith(("RGB", "YBR")) else 1)
        self.photometric = photometric or ("RGB" if self.samples == 3 else "MONOCHROME2")
        self.sop_class = self.attributes.word("SOPClassUID") or self.attributes.word(
            "MediaStorageSOPClassUID"
        )

    def frame(self, index: int) -> Attributes:
        """An enhanced file states things for one frame or for all in functional groups, not at its top."""
        groups = (
            *self.attributes.items("PerFrameFunctionalGroupsSequence")[index : index + 1],
            *self.attributes.items("SharedFunctionalGroupsSequence"),
        )
        # By keyword, which leaves out the private groups where vendors keep stale copies.
        named = ((group, keyword_for_tag(tag)) for group in groups for tag in list(group.keys()))
        items = [item for group, keyword in named if keyword for item in Attributes(group).items(keyword)]
        return Attributes(*items, self.dataset)

    def _count(self, keyword: str, default: int = 0) -> int:
        return int(self.attributes.number(keyword) or default)

    def _stop_at_pixels(self, tag: int, vr: str | None, length: int) -> bool:
        if tag in _PIXEL_KEYWORDS:
            self.pixels = PixelElement(_PIXEL_KEYWORDS[tag], vr, self.stream.tell(), length)
            return True
        if length != UNDEFINED_LENGTH and self.stream.tell() + length > self.size:
            raise ImageError(CUT_SHORT)
        return False

    def _guessed_syntax(self) -> uid.UID:
        implicit, little_endian = self.dataset.original_encoding
        if implicit:
            return uid.ImplicitVRLittleEndian
        return uid.ExplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian


def _inflated(stream: BinaryIO) -> BinaryIO:
    """pydicom would inflate the file whatever its size."""
    inflater, inflated = zlib.decompressobj(-zlib.MAX_WBITS), io.BytesIO()
    while not inflater.eof:
        if not (chunk := stream.read(2**14)):
            raise ImageError(CUT_SHORT)
        inflated.write(inflater.decompress(chunk))
        limits.check_bytes(inflated.tell(), limits.MAX_SLICE_BYTES, "the decompressed file")
    return inflated
