"""DICOM's display pipeline: modality transform, then window or VOI table, then polarity; or colour."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from radvqa.images.dicom import facts
from radvqa.images.dicom.decoding import check_pixels, decode_frame
from radvqa.images.dicom.file import Attributes, DicomFile
from radvqa.images.rendering import Curve, Request, Slice, render
from radvqa.images.scan import Scan, View
from radvqa.images.windows import brightness, spanning

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")


def read_dicom(stream: BinaryIO, request: Request) -> Scan:
    file = DicomFile(stream)
    check_pixels(file)
    index = request.index_among(file.frames)
    frame, stored = file.frame(index), decode_frame(file, index)
    if frame.word("PhotometricInterpretation") == "PALETTE COLOR":
        stored = _palette_colours(stored, file.dataset)
    elif stored.ndim == 3 and stored.itemsize > 1:
        stored = (stored >> int(frame.number("BitsStored") or 16) - 8).astype(np.uint8)
    source = Slice(
        stored,
        facts.stated_header(frame),
        View(index, file.frames),
        may_identify=facts.may_identify(frame, file.sop_class),
        aspect=_aspect(frame),
    )
    if stored.ndim == 2:
        window, curve = _own_window(frame)
        source = replace(
            source,
            rescale=_rescale(frame),
            hounsfield=facts.is_hounsfield(frame),
            window=window,
            curve=curve,
            # The two say the same thing, and radiographs often have both.
            inverted=frame.word("PhotometricInterpretation") == "MONOCHROME1"
            or frame.word("PresentationLUTShape") == "INVERSE",
            padding=_padding(frame, stored),
        )
    return render(source, request)


def _aspect(frame: Attributes) -> float:
    spacings = (frame.numbers(keyword) for keyword in _SPACINGS)
    return next((pair[0] / pair[1] for pair in spacings if len(pair) == 2 and min(pair) > 0), 1.0)


def _palette_colours(stored: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    colours = apply_color_lut(np.arange(min(int(stored.max()) + 1, 2**16)), dataset)[:, :3]
    # Some files keep 8-bit colours in 16-bit entries.
    table: NDArray[np.uint8] = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    return np.asarray(table[stored])


def _rescale(frame: Attributes) -> Curve | None:
    if item := frame.item("ModalityLUTSequence"):
        first, table = _table(item)
        return _look_up(first, table)
    slope, intercept = frame.number("RescaleSlope") or 1, frame.number("RescaleIntercept") or 0
    return None if (slope, intercept) == (1, 0) else lambda values: values * slope + intercept


def _own_window(frame: Attributes) -> tuple[tuple[float, float] | None, Curve | None]:
    if item := frame.item("VOILUTSequence"):
        first, table = _table(item)
        # Tables often declare 16 bits and use 12.
        white = 2 ** max(8, int(table.max()).bit_length()) - 1
        return spanning(first, first + len(table) - 1), _look_up(first, table / white)
    centre, width = frame.number("WindowCenter"), frame.number("WindowWidth")
    if centre is None or width is None or width <= 0:
        return None, None
    function = frame.word("VOILUTFunction")
    if function == "SIGMOID":
        return (centre, width), lambda values: 1 / (1 + np.exp(-4 * (values - centre) / width))
    if function == "LINEAR_EXACT" or width <= 1:
        return (centre, width), None
    return (centre, width), lambda values: brightness(values, (centre - 0.5, width - 1))


def _table(item: Dataset) -> tuple[int, NDArray[np.float64]]:
    """The first value mapped, and the entries. pydicom's `apply_voi` wraps round on long 8-bit tables."""
    count, first, _ = item.LUTDescriptor
    count, entries = count % 2**16 or 2**16, item.LUTData
    if isinstance(entries, bytes):
        order = ">" if item.original_encoding[1] is False else "<"
        entries = np.frombuffer(entries, "u1" if len(entries) < 2 * count else f"{order}u2")
    return first, np.array(entries, np.float64, ndmin=1)[:count]


def _look_up(first: int, table: NDArray[np.float64]) -> Curve:
    return lambda values: np.interp(values, np.arange(first, first + len(table)), table)


def _padding(frame: Attributes, stored: NDArray[Any]) -> tuple[float, float] | None:
    ends = frame.numbers("PixelPaddingValue") + frame.numbers("PixelPaddingRangeLimit")
    if not ends:
        return None
    if stored.dtype.kind == "i":
        ends = [end - 2**16 if end >= 2**15 else end for end in ends]  # often written as unsigned
    low, high = min(ends), max(ends)
    # Padding lies outside the image's own range. A value inside it is a mistake, and would punch holes.
    return (low, high) if low <= stored.min() or high >= stored.max() else None
