"""DICOM's display pipeline: modality transform, then window or VOI table, then polarity; or colour."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pydicom import uid

from radvqa.images.dicom import facts, mosaic
from radvqa.images.dicom.decoding import check_pixels, decode_frame
from radvqa.images.dicom.exam import stated_exam
from radvqa.images.dicom.file import Attributes, DicomFile
from radvqa.images.dicom.identifying import may_identify
from radvqa.images.dicom.shutters import left_visible
from radvqa.images.dicom.tables import Table, first_table, palette_colours
from radvqa.images.rendering import Curve, Request, Slice, render
from radvqa.images.scan import Scan, View
from radvqa.images.turns import Turn
from radvqa.images.windows import brightness, spanning

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")
# Their modality transform leads back to X-ray intensity, for measuring. Their window is for stored values.
_SHOWN_AS_STORED = (
    uid.XRayAngiographicImageStorage,
    uid.XRayRadiofluoroscopicImageStorage,
    "1.2.840.10008.5.1.4.1.1.12.3",  # biplane angiography, retired
)


def read_dicom(stream: BinaryIO, request: Request) -> Scan:
    file = DicomFile(stream)
    check_pixels(file)
    number = request.index_among(file.frames) if file.frames > 1 else 0
    frame, stored = file.frame(number), decode_frame(file, number)
    header, aspect = facts.stated_header(frame), _aspect(frame)
    visible = left_visible(frame, stored.shape, aspect)

    turn = facts.standard_turn(frame, header) if request.layout > 1 else Turn()
    tiles = mosaic.count_tiles(frame, stored) if request.layout > 1 and file.frames == 1 else 1
    count = max(tiles, file.frames)
    view = View(request.index_among(count), count, layout=2 if turn else 1, turn=turn)
    if tiles > 1:
        view = replace(view, layout=2, turn=None)
        stored = mosaic.tile(stored, tiles, view.slice_index)
        visible = None if visible is None else mosaic.tile(visible, tiles, view.slice_index)

    source = Slice(
        stored, header, view, may_identify(file), stated_exam(frame), aspect, visible=visible, turn=turn
    )
    if stored.ndim == 3:
        source = replace(source, window=spanning(0, 2 ** min(file.bits_stored, 8 * stored.itemsize) - 1))
    elif file.photometric == "PALETTE COLOR":
        source = replace(source, stored=palette_colours(stored, file.dataset))
    else:
        rescale = None if file.sop_class in _SHOWN_AS_STORED else _rescale(frame, stored)
        window, curve = _own_window(frame, _can_be_negative(stored, rescale))
        source = replace(
            source,
            rescale=rescale,
            hounsfield=facts.is_hounsfield(frame),
            window=window,
            curve=curve,
            # The two say the same thing, and radiographs often have both.
            inverted=file.photometric == "MONOCHROME1" or frame.word("PresentationLUTShape") == "INVERSE",
            padding=_padding(frame, stored),
        )
    return render(source, request)


def _aspect(frame: Attributes) -> float:
    spacings = (frame.numbers(keyword) for keyword in _SPACINGS)
    return next((pair[0] / pair[1] for pair in spacings if len(pair) == 2 and min(pair) > 0), 1.0)


def _rescale(frame: Attributes, stored: NDArray[Any]) -> Curve | None:
    if table := first_table(frame.items("ModalityLUTSequence"), signed=stored.dtype.kind == "i"):
        # An angiogram keeps its table when an archive files it under another class.
        return None if frame.word("Modality") in ("XA", "RF") else table
    slope, intercept = frame.number("RescaleSlope") or 1, frame.number("RescaleIntercept") or 0
    return None if (slope, intercept) == (1, 0) else lambda values: values * slope + intercept


def _can_be_negative(stored: NDArray[Any], rescale: Curve | None) -> bool:
    if stored.dtype.kind == "f":
        return True
    ends = np.array([np.iinfo(stored.dtype).min, np.iinfo(stored.dtype).max], np.float64)
    return bool((rescale(ends) if rescale else ends).min() < 0)


def _own_window(frame: Attributes, signed: bool) -> tuple[tuple[float, float] | None, Curve | None]:
    if table := first_table(frame.items("VOILUTSequence"), signed):
        # Tables often declare 16 bits and use 12.
        white = 2 ** max(8, int(table.entries.max()).bit_length()) - 1
        return spanning(table.first, table.last), Table(table.first, table.entries / white)
    centre, width = frame.number("WindowCenter"), frame.number("WindowWidth")
    if centre is None or width is None or width <= 0:
        return None, None
    function = frame.word("VOILUTFunction")
    if function == "SIGMOID":
        return (centre, width), lambda values: 1 / (1 + np.exp(-4 * (values - centre) / width))
    if function == "LINEAR_EXACT" or width <= 1:
        return (centre, width), None
    return (centre, width), lambda values: brightness(values, (centre - 0.5, width - 1))


def _padding(frame: Attributes, stored: NDArray[Any]) -> tuple[float, float] | None:
    ends = frame.numbers("PixelPaddingValue") + frame.numbers("PixelPaddingRangeLimit")
    if not ends:
        return None
    if stored.dtype.kind == "i":
        ends = [end - 2**16 if end >= 2**15 else end for end in ends]  # often written as unsigned
    low, high = min(ends), max(ends)
    # Padding lies outside the image's own range. A value inside it is a mistake, and would punch holes.
    return (low, high) if low <= stored.min() or high >= stored.max() else None
