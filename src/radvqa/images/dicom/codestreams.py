"""What a compressed frame says of itself. Where the DICOM tags say otherwise, the frame is right."""

import math
import struct
from dataclasses import dataclass

from pydicom import uid

from radvqa.errors import ImageError

_JPEG_SYNTAXES = {
    0xC0: uid.JPEGBaseline8Bit,
    0xC1: uid.JPEGExtended12Bit,
    0xC2: uid.JPEGExtended12Bit,  # progressive
    0xC3: uid.JPEGLossless,
    0xF7: uid.JPEGLSNearLossless,
}
_JPEG_2000_START = b"\xff\x4f\xff\x51"
_MOST_TILES = 4096


@dataclass(frozen=True)
class Codestream:
    """`ybr` says whether the decoded samples are luminance and chrominance, or is None if that is unsaid."""

    syntax: uid.UID
    rows: int
    columns: int
    samples: int
    precision: int
    ybr: bool | None = None


def describe(data: bytes) -> Codestream:
    return _jpeg(data) if data.startswith(b"\xff\xd8") else _jpeg_2000(data)


def _jpeg(data: bytes) -> Codestream:
    at, jfif, adobe = 2, False, None
    while data[at] == 0xFF and data[at + 1] not in _JPEG_SYNTAXES:
        end = at + (1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4]))
        marker, segment = data[at + 1], data[at + 4 : end]
        jfif |= marker == 0xE0 and segment.startswith(b"JFIF")
        if marker == 0xEE and segment.startswith(b"Adobe") and len(segment) >= 12:
            adobe = bool(segment[11])
        at = end
    syntax = _JPEG_SYNTAXES[data[at + 1]]
    precision, rows, columns, samples = struct.unpack_from(">BHHB", data, at + 4)
    components = data[at + 10 : at + 10 + 3 * samples]
    ybr = adobe
    if syntax == uid.JPEGExtended12Bit and precision == 8:
        syntax = uid.JPEGBaseline8Bit  # one decoder reads both
    if components[::3].upper() == b"RGB":
        ybr = bool(adobe)
    # Only chrominance is ever subsampled. Lossless encoders write JFIF without meaning it.
    elif len(set(components[1::3])) > 1 or (jfif and adobe is None and syntax == uid.JPEGBaseline8Bit):
        ybr = True
    return Codestream(syntax, rows, columns, samples, precision, ybr)


def _jpeg_2000(data: bytes) -> Codestream:
    start = data.index(_JPEG_2000_START)
    fields = struct.unpack_from(">8IHB", data, start + 8)
    right, bottom, left, top, tile_width, tile_height, _, _, samples, depth = fields
    # OpenJPEG sets memory aside for every tile.
    if math.ceil(right / tile_width) * math.ceil(bottom / tile_height) > _MOST_TILES:
        raise ImageError(f"too large: the limit is {_MOST_TILES:,} JPEG 2000 tiles")
    at = start + 2
    while data[at + 1] != 0x52:  # the coding style
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    # The decoder undoes the stream's own colour transform, and that of a JP2 file around it.
    ybr = False if data[at + 8] or b"colr\x01\0\0\0\0\0\x12" in data[:start] else None
    return Codestream(uid.JPEG2000, bottom - top, right - left, samples, (depth & 0x7F) + 1, ybr)
