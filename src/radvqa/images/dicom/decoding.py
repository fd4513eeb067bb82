"""One frame's stored values. Sizes are checked first, since decoders believe whatever a file claims."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame, parse_basic_offsets, parse_fragments
from pydicom.pixels.decoders.base import get_decoder

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.dicom import codestreams, isolation
from radvqa.images.dicom.colour import as_rgb
from radvqa.images.dicom.file import UNDEFINED_LENGTH, DicomFile, PixelElement
from radvqa.images.formats import CUT_SHORT

_COMPRESSED = (
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    *(uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K),
    uid.RLELossless,
)
# pydicom's plugin, what it decodes, and what to install for it.
_PLUGINS = {
    uid.JPEGExtended12Bit: ("pylibjpeg", "12-bit lossy JPEG", "pylibjpeg-libjpeg (GPL)"),
    uid.JPEGLossless: ("gdcm", "lossless JPEG", "python-gdcm"),
    uid.JPEGLSNearLossless: ("gdcm", "JPEG-LS", "python-gdcm"),
    uid.JPEG2000: ("pylibjpeg", "JPEG 2000", "pylibjpeg and pylibjpeg-openjpeg"),
}
_COLOUR_MODELS = ("RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT")
_GREY_MODELS = ("MONOCHROME1", "MONOCHROME2", "PALETTE COLOR")
# Some encoders pad a frame to whole blocks.
_BLOCK = 16
_MISMATCH = "the image is damaged: its compressed data does not have the size that its header states"


def check_pixels(file: DicomFile) -> None:
    """Refuse a file that is no image, too large, cut short, or of a kind that we cannot decode."""
    pixels, compressed = _pixel_element(file), file.syntax in _COMPRESSED
    limits.check_size(file.columns, file.rows, file.frames, file.samples * math.ceil(file.bits_allocated / 8))
    if not compressed and file.syntax not in uid.UncompressedTransferSyntaxes:
        known = file.syntax in uid.AllTransferSyntaxes
        raise ImageError(f"cannot decode {file.syntax.name if known else 'this unknown transfer syntax'}")
    models = {1: _GREY_MODELS, 3: _COLOUR_MODELS}.get(file.samples, ())
    if file.photometric not in (_GREY_MODELS + _COLOUR_MODELS if _describes_itself(file) else models):
        raise ImageError("its Photometric Interpretation is unsupported, or wrong for its samples")
    if compressed != (pixels.length == UNDEFINED_LENGTH):
        raise ImageError("the image is damaged: its transfer syntax does not match its pixel data")
    if compressed:
        whole = _has_every_fragment(file, pixels)
    else:
        samples = 2 if file.photometric == "YBR_FULL_422" else file.samples
        whole = _native_bytes(file, samples) <= min(pixels.length, file.size - pixels.start)
    if not whole:
        raise ImageError(CUT_SHORT)


def decode_frame(file: DicomFile, index: int) -> NDArray[Any]:
    """Greyscale or RGB. No other frame is decoded."""
    pixels, bits, ybr = _pixel_element(file), file.bits_stored, None
    file.stream.seek(pixels.start)
    if file.syntax not in _COMPRESSED:
        values = _native(file, pixels, index)
    else:
        tables = [file.attributes.values(f"ExtendedOffsetTable{part}") for part in ("", "Lengths")]
        offsets = (tables[0][0], tables[1][0]) if all(tables) else None
        data = get_frame(file.stream, index, number_of_frames=file.frames, extended_offsets=offsets)
        if _describes_itself(file):
            stream = codestreams.describe(data)
            values, bits, ybr = _decompressed(file, data, stream), stream.precision, stream.ybr
        else:
            values = isolation.decode(file.syntax, encapsulate([data]), _options(file, "pydicom"))
    return as_rgb(values, bits, ybr, file.photometric) if values.ndim == 3 else values


def _describes_itself(file: DicomFile) -> bool:
    return file.syntax in _COMPRESSED and file.syntax != uid.RLELossless


def _options(file: DicomFile, plugin: str = "") -> dict[str, Any]:
    """For one frame, with its colours left as they are stored."""
    return {
        "rows": file.rows,
        "columns": file.columns,
        "samples_per_pixel": file.samples,
        "photometric_interpretation": "RGB" if file.samples == 3 else "MONOCHROME2",
        "bits_allocated": file.bits_allocated,
        "bits_stored": file.bits_stored,
        "pixel_representation": int(file.attributes.number("PixelRepresentation") == 1),
        "planar_configuration": 0,
        "number_of_frames": 1,
        "decoding_plugin": plugin,
        "raw": True,
    }


def _native_bytes(file: DicomFile, samples: int) -> float:
    return file.frames * file.rows * file.columns * samples * file.bits_allocated / 8


def _native(file: DicomFile, pixels: PixelElement, index: int) -> NDArray[Any]:
    options: dict[str, Any] = _options(file) | {
        "number_of_frames": file.frames,
        "planar_configuration": int(file.attributes.number("PlanarConfiguration") == 1),
        "pixel_keyword": pixels.keyword,
        "pixel_vr": pixels.vr,
    }
    # A decompressor fills in the chrominance, and often leaves the tag as it was.
    if file.photometric == "YBR_FULL_422" and pixels.length < _native_bytes(file, 3):
        options["photometric_interpretation"] = "YBR_FULL_422"

    def decoded(bits: int) -> NDArray[Any]:
        file.stream.seek(pixels.start)
        options["bits_stored"] = bits
        return get_decoder(file.syntax).as_array(file.stream, index=index, **options)[0]

    # Old scanners put the values in a word's top bits. Newer files that say so seldom do.
    spare = int(file.attributes.number("HighBit") or 0) + 1 - file.bits_stored
    if 0 < spare <= file.bits_allocated - file.bits_stored:
        values = decoded(file.bits_stored + spare)
        if not (values % 2**spare).any():
            return np.asarray(values >> spare)
    return decoded(file.bits_stored)


def _decompressed(file: DicomFile, data: bytes, stream: codestreams.Codestream) -> NDArray[Any]:
    padded = 0 <= stream.rows - file.rows < _BLOCK and 0 <= stream.columns - file.columns < _BLOCK
    if not (padded or (stream.rows, stream.columns) == (file.columns, file.rows)) or stream.samples not in (
        1,
        3,
    ):
        raise ImageError(_MISMATCH)
    word = next(bits for bits in (8, 16, 32, 64) if stream.precision <= bits)
    limits.check_size(stream.columns, stream.rows, 1, stream.samples * word // 8)
    if stream.syntax == uid.JPEGBaseline8Bit:
        values = _baseline_jpeg(data)
    else:
        plugin, kind, packages = _PLUGINS[stream.syntax]
        if plugin not in get_decoder(stream.syntax).available_plugins:
            raise ImageError(f"{kind} needs a decoder that cannot be imported: install {packages}")
        if stream.syntax == uid.JPEGLSNearLossless and stream.precision in (6, 7):
            raise ImageError("cannot decode JPEG-LS of 6 or 7 bits a sample")
        options = _options(file, plugin) | {
            "rows": stream.rows,
            "columns": stream.columns,
            "samples_per_pixel": stream.samples,
            "photometric_interpretation": "RGB" if stream.samples == 3 else "MONOCHROME2",
            "bits_allocated": word,
            # Lossless JPEG often keeps a whole word, of which the tag says how much is the image.
            "bits_stored": stream.precision
            if word != file.bits_allocated
            else min(file.bits_stored, stream.precision),
        }
        decode = isolation.decode_in_child if plugin == "gdcm" else isolation.decode
        values = decode(stream.syntax, encapsulate([data]), options)
    if stream.samples == 3 and file.photometric in _GREY_MODELS and stream.ybr:
        values = values[..., 0]
    return values[: file.rows, : file.columns] if padded else values


def _baseline_jpeg(data: bytes) -> NDArray[np.uint8]:
    image = Image.open(io.BytesIO(data), formats=["JPEG"])
    # Told that the stream is in the output's own mode, libjpeg leaves the samples unconverted.
    image.tile = [tile._replace(args=(image.mode, image.mode)) for tile in image.tile]
    return np.asarray(image)


def _pixel_element(file: DicomFile) -> PixelElement:
    if file.sop_class == uid.MediaStorageDirectoryStorage:
        raise ImageError("a DICOMDIR is an index, not an image; give one of the files beside or below it")
    if file.pixels is None:
        raise ImageError("this DICOM file has no pixel data: it is a report or the like, or is cut short")
    return file.pixels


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
