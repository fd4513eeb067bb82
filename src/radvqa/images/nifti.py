"""One slice of a NIfTI volume, in radiological convention. The volume is never held in memory."""

import io
import math
from typing import Any, BinaryIO

import nibabel
import numpy as np
from nibabel.affines import voxel_sizes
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
# Up to this size, a .nii.gz is decompressed to its end, where the checksum is.
_CHECKSUMMED_BYTES = 32 * 2**20


def read_nifti(file: BinaryIO, request: Request) -> Scan:
    volume = _Volume(file)
    header, affine = volume.header, _stated_affine(volume.header)
    spacing = np.abs(header["pixdim"][1:4]) if affine is None else voxel_sizes(affine)
    if affine is None:
        # As Analyze files were stored: the first index runs to the right, and the second upwards.
        dimensions, signs, cuts = [0, 1, 2], [-1, 1, 1], {}
    else:
        orientation = nibabel.io_orientation(affine)
        dimensions, signs = np.argsort(orientation[:, 0]).tolist(), orientation[:, 1].tolist()
        cuts = dict(zip(PLANES, dimensions, strict=True))
    through = cuts.get(request.axis or "", _default_dimension(volume.shape, spacing, dimensions[2]))
    across, down = (dimension for dimension in dimensions if dimension != through)
    count = volume.shape[through]
    limits.check_size(volume.shape[across], volume.shape[down], count, volume.dtype.itemsize)
    index = request.index_among(count)

    stored = volume.slice(through, index)
    if across < down:
        stored = stored.swapaxes(0, 1)
    # Right, front and top are positive in NIfTI, and a radiologist sees each at the left or the top.
    stored = stored[:: -int(signs[down]), :: -int(signs[across])]

    plane = None
    # An identity matrix is what a script writes when it knows no orientation.
    if affine is not None and not np.array_equal(affine, np.eye(4)):
        plane = plane_across(np.cross(affine[:3, across], affine[:3, down]))
    slope, intercept = header.get_slope_inter()
    low, high = float(header["cal_min"]), float(header["cal_max"])
    axis = PLANES[dimensions.index(through)] if cuts else None
    return render(
        Slice(
            stored,
            Header("nifti", plane=plane),
            View(index, count, axis=axis, axes=AXES if cuts else ()),
            aspect=float(spacing[down]) / (float(spacing[across]) or math.nan),
            rescale=None if (slope or 1, intercept or 0) == (1, 0) else lambda x: x * slope + intercept,
            window=spanning(low, high) if -math.inf < low < high < math.inf else None,
        ),
        request,
    )


def _stated_affine(header: Any) -> NDArray[np.float64] | None:
    if header["sform_code"] <= 0 and header["qform_code"] <= 0:
        return None
    if header["pixdim"][0] == 0:
        header["pixdim"][0] = 1  # as the standard says to take it
    affine: NDArray[np.float64] = header.get_best_affine()
    return affine if np.isfinite(affine).all() and np.linalg.matrix_rank(affine[:3, :3]) == 3 else None


def _default_dimension(shape: tuple[int, ...], spacing: NDArray[Any], axial: int) -> int:
    if 1 in shape and shape[axial] > 1:
        return shape.index(1)
    if 1 not in shape and spacing.max() > _THICK * np.median(spacing):
        return int(spacing.argmax())
    return axial


class _Volume:
    """The first three dimensions of a file: of a time series, the first volume."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._stream = file, unzipped(file)
        kind: Any = nibabel.Nifti1Header if nifti_version(self._stream) == 1 else nibabel.Nifti2Header
        self.header = kind(self._stream.read(kind.sizeof_hdr), check=False)
        whole_shape = self.header.get_data_shape()
        self.shape = (*whole_shape, 1, 1)[:3]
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
