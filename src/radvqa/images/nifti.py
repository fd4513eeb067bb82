"""One slice of a NIfTI volume, in radiological convention. The volume is never held in memory."""

import io
import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

import nibabel
import numpy as np
from nibabel.affines import voxel_sizes
from nibabel.spatialimages import HeaderDataError
from numpy.typing import NDArray

from radvqa.errors import ImageError
from radvqa.images import limits
from radvqa.images.formats import CUT_SHORT, nifti_version, unzipped
from radvqa.images.geometry import PLANES, plane_across
from radvqa.images.rendering import Request, Slice, render
from radvqa.images.scan import AXES, Header, Scan, View
from radvqa.images.windows import spanning

# Slices this much thicker than their pixels are wide show how a volume was acquired.
_THICK = 1.5
# Weaker signs: square pixels in slices a little thicker, or a square matrix with far fewer slices.
_THICKER = 1.05
_SLAB = 0.6
_CIFTI_INTENTS = range(3000, 3100)
# Up to this size, a .nii.gz is decompressed to its end, where the checksum is.
_CHECKSUMMED_BYTES = 32 * 2**20


class _Cut(NamedTuple):
    """The dimensions that run through, across and down a slice, and the steps that show the last two."""

    through: int
    across: int
    down: int
    steps: tuple[int, int]


def read_nifti(file: BinaryIO, request: Request) -> Scan:
    volume = _Volume(file)
    header, affine = volume.header, _stated_affine(volume.header, request.layout)
    through, across, down, steps = cut = _cut(volume, request.axis, request.layout)
    count = volume.shape[through]
    limits.check_size(volume.shape[across], volume.shape[down], count, volume.dtype.itemsize)
    index = request.index_among(count)

    stored = volume.slice(through, index)
    if across < down:
        stored = stored.swapaxes(0, 1)
    stored = stored[:: steps[1], :: steps[0]]

    plane, view = None, View(index, count, volume_count=volume.count)
    if affine is not None:
        view = replace(view, axis=PLANES[_patient_order(affine)[0].index(through)], axes=AXES)
        if not _is_placeholder(affine):
            plane = plane_across(np.cross(affine[:3, across], affine[:3, down]))
    # Layout 1 could not cut a volume by name if it knew no orientation.
    if cut != _cut(volume, request.axis, 1) or (request.axis and _stated_affine(header, 1) is None):
        view = replace(view, layout=2, turn=None)
    spacing = _spacing(header, affine)
    slope, intercept = header.get_slope_inter()
    low, high = float(header["cal_min"]), float(header["cal_max"])
    return render(
        Slice(
            stored,
            Header("nifti", plane=plane),
            view,
            aspect=float(spacing[down]) / (float(spacing[across]) or math.nan),
            rescale=None if (slope or 1, intercept or 0) == (1, 0) else lambda x: x * slope + intercept,
            window=spanning(low, high) if -math.inf < low < high < math.inf else None,
        ),
        request,
    )


def _cut(volume: "_Volume", axis: str | None, layout: int) -> _Cut:
    affine = _stated_affine(volume.header, layout)
    dimensions, signs = _patient_order(affine)
    if axis and affine is not None:
        through = dimensions[PLANES.index(axis)]
    else:
        through = _acquired_across(volume, _spacing(volume.header, affine), dimensions[2], layout)
    across, down = (dimension for dimension in dimensions if dimension != through)
    # Right, front and top are positive in NIfTI, and a radiologist sees each at the left or the top.
    return _Cut(through, across, down, (-signs[across], -signs[down]))


def _patient_order(affine: NDArray[np.float64] | None) -> tuple[list[int], list[int]]:
    """The dimensions that run to the right, front and top; and for each dimension, whether it rises so."""
    if affine is None:
        # As Analyze files were stored: the first index runs to the picture's right, and the second upwards.
        return [0, 1, 2], [-1, 1, 1]
    orientation = nibabel.io_orientation(affine).astype(int)
    return np.argsort(orientation[:, 0]).tolist(), orientation[:, 1].tolist()


def _stated_affine(header: Any, layout: int) -> NDArray[np.float64] | None:
    """The sform or else the qform, with voxel sizes mended as nibabel mends them."""
    header = header.copy()
    sizes = header["pixdim"]
    sizes[0], sizes[1:4] = -1 if sizes[0] < 0 else 1, np.abs(sizes[1:4])
    forms = [getattr(header, f"get_{form}") for form in ("sform", "qform") if header[f"{form}_code"] > 0]
    if layout > 1:
        sizes[sizes == 0] = 1
    for form in forms if layout > 1 else forms[:1]:
        with suppress(ValueError, HeaderDataError):  # a quaternion that is no rotation
            affine: NDArray[np.float64] = form()
            if np.isfinite(affine).all() and np.linalg.matrix_rank(affine[:3, :3]) == 3:
                return affine
    return None


def _is_placeholder(affine: NDArray[np.float64]) -> bool:
    """Scripts that know no orientation write the identity, and ITK writes it with two signs changed."""
    return bool(np.allclose(np.abs(affine), np.eye(4), atol=1e-6))


def _spacing(header: Any, affine: NDArray[np.float64] | None) -> NDArray[Any]:
    return np.asarray(np.abs(header["pixdim"][1:4]) if affine is None else voxel_sizes(affine))


def _acquired_across(volume: "_Volume", spacing: NDArray[Any], axial: int, layout: int) -> int:
    """The dimension along which the slices were stacked, by the surest sign that the file gives."""
    shape = volume.shape
    if 1 in shape:
        return shape.index(1) if shape[axial] > 1 else axial
    finest, middle, thickest = np.sort(spacing)
    if thickest > _THICK * middle:
        return int(spacing.argmax())
    if layout == 1:
        return axial
    if (stated := volume.header.get_dim_info()[2]) is not None:
        return int(stated)
    if math.isclose(finest, middle, rel_tol=1e-3) and thickest > _THICKER * middle:
        return int(spacing.argmax())
    fewest, more, most = sorted(shape)
    return shape.index(fewest) if more == most and fewest <= _SLAB * most else axial


class _Volume:
    """The first three dimensions of a file: of a time series, the first volume."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._stream = file, unzipped(file)
        kind: Any = nibabel.Nifti1Header if nifti_version(self._stream) == 1 else nibabel.Nifti2Header
        self.header = kind(self._stream.read(kind.sizeof_hdr), check=False)
        if int(self.header["intent_code"]) in _CIFTI_INTENTS:
            raise ImageError("this is a CIFTI file, which holds values on a surface and no picture")
        whole_shape = self.header.get_data_shape()
        self.shape = (*whole_shape, 1, 1)[:3]
        self.count = math.prod(whole_shape[3:])
        self.dtype = self.header.get_data_dtype()
        self._start = max(self.header.get_data_offset(), kind.single_vox_offset)
        self._end = self._start + math.prod(whole_shape) * self.dtype.itemsize
        limits.check_size(self.shape[0], self.shape[1], self.shape[2], self.dtype.itemsize)
        if self._stream is not file:
            limits.check_bytes(self._end, limits.MAX_DECOMPRESSED_BYTES, "the decompressed volume")
        elif file.seek(0, io.SEEK_END) < self._end:
            raise ImageError(CUT_SHORT)

    def slice(self, dimension: int, index: int) -> NDArray[Any]:
        if dimension == 2:
            values = self._layer(index)
        else:
            values = np.empty((self.shape[1 - dimension], self.shape[2]), self.dtype)
            for layer in range(self.shape[2]):
                values[:, layer] = (
                    self._layer(layer)[index] if dimension == 0 else self._layer(layer)[:, index]
                )
        if self._stream is not self._file:
            self._check_gzip_is_whole()
        if self.dtype.names:
            return np.stack([values[channel] for channel in "RGB"], axis=-1)
        return np.abs(values) if self.dtype.kind == "c" else values

    def _layer(self, index: int) -> NDArray[Any]:
        size = self.shape[0] * self.shape[1] * self.dtype.itemsize
        self._stream.seek(self._start + index * size)
        data = self._stream.read(size)
        if len(data) < size:
            raise ImageError(CUT_SHORT)
        return np.frombuffer(data, self.dtype).reshape(self.shape[:2], order="F")

    def _check_gzip_is_whole(self) -> None:
        """A whole gzip file ends in its decompressed length, which spares reading the rest of a large one."""
        position = self._file.tell()
        self._file.seek(-4, io.SEEK_END)
        length = int.from_bytes(self._file.read(4), "little")
        self._file.seek(position)
        if self._end <= _CHECKSUMMED_BYTES or length != self._end:
            if self._stream.seek(self._end) < self._end:
                raise ImageError(CUT_SHORT)
            self._stream.read(1)
