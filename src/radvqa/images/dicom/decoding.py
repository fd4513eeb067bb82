"""One frame's stored values. Sizes are checked first, since decoders believe whatever a file claims."""

import math
import struct
from typing import Any

from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame, parse_basic_offsets, parse_fragments
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.utils import as_pixel_options

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.dicom import isolation
from radvqa.images.dicom.file import UNDEFINED_LENGTH, DicomFile, PixelElement
from radvqa.images.formats import CUT_SHORT

# Left to itself, pydicom tries GDCM first for most of these.
_PLUGINS = {
    uid.JPEGBaseline8Bit: "pillow",
    uid.JPEGExtended12Bit: "pillow",
    uid.JPEGLossless: "gdcm",
    uid.JPEGLosslessSV1: "gdcm",
    uid.RLELossless: "pydicom",
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys((uid.JPEG2000Lossless, uid.JPEG2000), "pylibjpeg"),
    **dict.fromkeys((uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "pylibjpeg"),
}
_COLOUR_MODELS = ("RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT")
_GREY_MODELS = ("MONOCHROME1", "MONOCHROME2", "PALETTE COLOR")
_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2, 0xC3, 0xF7)
_MOST_TILES = 4096
_MISMATCH = "the image is damaged: its compressed data does not have the size that its header states"


def check_pixels(file: DicomFile) -> None:
    """Refuse a file that is no image, too large, cut short, or of a kind that we cannot decode."""
    pixels = _pixel_element(file)
    columns, rows, samples, bits = (
        int(file.attributes.number(keyword) or 0)
        for keyword in ("Columns", "Rows", "SamplesPerPixel", "BitsAllocated")
    )
    limits.check_size(columns, rows, file.frames, samples * math.ceil(bits / 8))
    model = file.attributes.word("PhotometricInterpretation")
    if file.syntax not in _PLUGINS and file.syntax not in uid.UncompressedTransferSyntaxes:
        known = file.syntax in uid.AllTransferSyntaxes
        raise ImageError(f"cannot decode {file.syntax.name if known else 'this unknown transfer syntax'}")
    if model not in {1: _GREY_MODELS, 3: _COLOUR_MODELS}.get(samples, ()):
        raise ImageError("its Photometric Interpretation is missing, unsupported or wrong for its samples")
    if (file.syntax in _PLUGINS) != (pixels.length == UNDEFINED_LENGTH):
        raise ImageError("the image is damaged: its transfer syntax does not match its pixel data")
    if file.syntax in _PLUGINS:
        whole = _has_every_fragment(file, pixels)
    else:
        needed = file.frames * rows * columns * (2 if model == "YBR_FULL_422" else samples) * bits / 8
        whole = needed <= min(pixels.length, file.size - pixels.start)
    if not whole:
        raise ImageError(CUT_SHORT)


def decode_frame(file: DicomFile, index: int) -> NDArray[Any]:
    """Greyscale or RGB. No other frame is decoded."""
    pixels = _pixel_element(file)
    options = as_pixel_options(
        file.dataset, number_of_frames=file.frames, pixel_keyword=pixels.keyword, pixel_vr=pixels.vr
    )
    options.setdefault("planar_configuration", 0)
    file.stream.seek(pixels.start)
    if file.syntax not in _PLUGINS:
        return get_decoder(file.syntax).as_array(file.stream, index=index, **options)[0]

    offsets = options.pop("extended_offsets", None)
    data = get_frame(file.stream, index, number_of_frames=file.frames, extended_offsets=offsets)
    if file.syntax != uid.RLELossless:
        size = _jpeg_2000_size(data) if file.syntax in uid.JPEG2000TransferSyntaxes else _jpeg_size(data)
        if size != (options["rows"], options["columns"], options["samples_per_pixel"]):
            raise ImageError(_MISMATCH)
    options |= {"number_of_frames": 1, "decoding_plugin": _plugin(file)}
    decode = isolation.decode_in_child if options["decoding_plugin"] == "gdcm" else isolation.decode
    return decode(file.syntax, encapsulate([data]), options)


def _pixel_element(file: DicomFile) -> PixelElement:
    if file.sop_class == uid.MediaStorageDirectoryStorage:
        raise ImageError("a DICOMDIR is an index, not an image; give one of the files beside or below it")
    if file.pixels is None:
        raise ImageError("this DICOM file has no pixel data: it is a report or the like, or is cut short")
    return file.pixels


def _plugin(file: DicomFile) -> str:
    if file.syntax != uid.JPEGExtended12Bit or file.attributes.number("BitsStored") == 8:
        return _PLUGINS[file.syntax]
    if "pylibjpeg" not in get_decoder(file.syntax).available_plugins:
        raise ImageError("12-bit lossy JPEG needs pylibjpeg-libjpeg (GPL): pip install pylibjpeg-libjpeg")
    return "pylibjpeg"


def _has_every_fragment(file: DicomFile, pixels: PixelElement) -> bool:
    file.stream.seek(pixels.start)
    parse_basic_offsets(file.stream)
    count, starts = parse_fragments(file.stream)
    if count < file.frames:
        return False
    file.stream.seek(starts[-1] + 4)
    end = starts[-1] + 8 + int.from_bytes(file.stream.read(4), "little")
    # Some writers leave out the delimiter that follows the last fragment, but not the codec's end marker.
    file.stream.seek(end - 3)
    return end + 8 <= file.size or (end <= file.size and b"\xff\xd9" in file.stream.read(3))


def _jpeg_size(data: bytes) -> tuple[int, ...] | None:
    """Rows, columns and samples, from the frame header of a JPEG or JPEG-LS stream."""
    at = 2
    while at + 10 <= len(data) and data[at] == 0xFF:
        if data[at + 1] in _JPEG_FRAME_MARKERS:
            return struct.unpack_from(">HHB", data, at + 5)
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    return None


def _jpeg_2000_size(data: bytes) -> tuple[int, ...] | None:
    """Rows, columns and samples, from the SIZ segment."""
    fields = struct.unpack_from(">8IH", data, data.index(b"\xff\x4f\xff\x51") + 8)
    right, bottom, left, top, tile_width, tile_height, _, _, samples = fields
    # OpenJPEG sets memory aside for every tile.
    if math.ceil(right / tile_width) * math.ceil(bottom / tile_height) > _MOST_TILES:
        raise ImageError(f"too large: the limit is {_MOST_TILES:,} JPEG 2000 tiles")
    return bottom - top, right - left, samples
